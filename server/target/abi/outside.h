// What is known of the functions and variables that a program takes from outside. The pass and the
// server both read this table. A symbol that it does not list may do anything.
#ifndef FIZZ_OUTSIDE_H
#define FIZZ_OUTSIDE_H

#include <stdint.h>

enum fizz_trait {
  // It keeps nothing between runs that the program could see, or the runtime restores what it
  // keeps.
  // Output is discarded. A variable is copied into the executable, where a reset restores it.
  FIZZ_STATELESS = 1 << 0,
  FIZZ_SUFFIXED = 1 << 1,  // the row also holds for each name with f or l after it
  FIZZ_SCANS = 1 << 2,     // its %m hands out blocks of the C library's heap
  FIZZ_READS_ENVIRONMENT = 1 << 3,
  FIZZ_VARIES = 1 << 4,  // its result differs between runs
  FIZZ_DRAWS_RANDOM = 1 << 5,
  FIZZ_SETS_FENV = 1 << 6,
  // A program that uses only the first of these two depends on nothing but its input.
  FIZZ_READS_INPUT = 1 << 7,
  FIZZ_OPENS_FILES = 1 << 8,
  // It leaves no state outside the program's variables and the heap.
  FIZZ_CONTAINED = 1 << 9,
  FIZZ_TAKES_LOCK = 1 << 10,
  FIZZ_STARTS_THREAD = 1 << 11,
  FIZZ_LOADS_LIBRARY = 1 << 12,
  FIZZ_CHECKS_UNDEFINED = 1 << 13,  // it is one of UBSan's
  FIZZ_WAITS = 1 << 14,             // a search can skip its wait
  // With it, a program could tell that a wait was skipped, or something could end a wait early.
  FIZZ_SEES_TIME = 1 << 15,
};

// The names are separated by spaces, and * stands for any text.
// A plain name counts before a pattern, and an earlier pattern before a later one.
struct fizz_outside {
  uint32_t traits;
  const char *names;
};

static const struct fizz_outside fizz_outside_table[] = {
    {FIZZ_STATELESS,
     "memcpy memmove memset memcmp memchr memrchr mempcpy bcmp bzero strlen strnlen strcmp "
     "strncmp strcasecmp strncasecmp strcoll strcpy strncpy stpcpy strcat strncat strchr "
     "strrchr strchrnul strstr strcasestr strspn strcspn strpbrk strsep strtok_r strerror atoi "
     "atol atoll atof strtol strtoul strtoll strtoull strtod strtof strtold abs labs llabs div "
     "ldiv qsort bsearch rand_r isalnum isalpha isblank iscntrl isdigit isgraph islower "
     "isprint ispunct isspace isupper isxdigit tolower toupper __ctype_b_loc "
     "__ctype_tolower_loc __ctype_toupper_loc htonl htons ntohl ntohs printf vprintf fprintf "
     "vfprintf puts fputs putchar putc fputc fwrite fflush perror sprintf snprintf vsprintf "
     "vsnprintf __errno_location ctime localtime gmtime mktime strftime difftime setjmp "
     "_setjmp longjmp _longjmp stdout stderr optarg optind opterr optopt __stack_chk_fail "
     "__isoc23_strtol __isoc23_strtoul __isoc23_strtoll __isoc23_strtoull __VERIFIER_* "
     "reach_error"},
    {FIZZ_STATELESS | FIZZ_SUFFIXED,
     "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 "
     "expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp llrint llround log "
     "log10 log1p log2 logb lrint lround modf nan nearbyint nextafter pow remainder remquo "
     "rint round scalbn sin sinh sqrt tan tanh tgamma trunc isinf isnan __fpclassify __isinf "
     "__isnan __finite __signbit"},
    {FIZZ_STATELESS | FIZZ_SCANS, "sscanf __isoc99_sscanf __isoc23_sscanf"},
    {FIZZ_STATELESS | FIZZ_READS_ENVIRONMENT, "getenv"},
    {FIZZ_STATELESS | FIZZ_VARIES, "time llvm.readcyclecounter llvm.x86.rd*"},
    {FIZZ_STATELESS, "llvm.*"},
    {FIZZ_STATELESS | FIZZ_DRAWS_RANDOM, "rand srand random srandom"},
    {FIZZ_STATELESS | FIZZ_SETS_FENV,
     "fegetround fesetround feclearexcept feraiseexcept fetestexcept fegetenv fesetenv"},
    {FIZZ_READS_INPUT,
     "stdin read pread pread64 fread fread_unlocked getc fgetc getchar getc_unlocked "
     "fgetc_unlocked getchar_unlocked __uflow ungetc fgets fgets_unlocked getline getdelim "
     "__read_chk __fread_chk __fgets_chk fseek fseeko fseeko64 ftell ftello ftello64 rewind "
     "lseek lseek64 feof ferror clearerr fileno isatty"},
    {FIZZ_READS_INPUT | FIZZ_SCANS,
     "scanf fscanf vscanf vfscanf __isoc99_scanf __isoc99_fscanf __isoc99_vscanf "
     "__isoc99_vfscanf __isoc23_scanf __isoc23_fscanf __isoc23_vscanf __isoc23_vfscanf"},
    {FIZZ_READS_INPUT | FIZZ_VARIES, "stat stat64 fstat fstat64 access"},
    {FIZZ_OPENS_FILES, "fopen fopen64 fdopen fclose open open64 close"},
    {FIZZ_CONTAINED,
     "_Znwm _Znam _Znwj _Znaj _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj "
     "__cxa_guard_acquire __cxa_guard_release __cxa_guard_abort __cxa_atexit "
     "__cxa_pure_virtual __dso_handle __gxx_personality_v0 _Unwind_Resume _ZSt9terminatev "
     "__cxa_begin_catch _ZTV* _ZTI* *__throw_*"},
    {FIZZ_TAKES_LOCK,
     "pthread_mutex_lock pthread_rwlock_rdlock pthread_rwlock_wrlock pthread_spin_lock "
     "mtx_lock sem_wait flock lockf _ZNSt3__15mutex4lockEv"},
    {FIZZ_STARTS_THREAD, "pthread_create thrd_create _ZNSt6thread15_M_start_thread*"},
    {FIZZ_LOADS_LIBRARY, "dlopen lt_dlopen lt_dlopenext g_module_open"},
    {FIZZ_CHECKS_UNDEFINED, "__ubsan_handle_*"},
    {FIZZ_WAITS, "sleep usleep nanosleep clock_nanosleep poll select"},
    {FIZZ_SEES_TIME,
     "*time* *Time* *clock* *Clock* *Tick* *alarm getrusage syscall *fork clone *spawn* popen "
     "system socket inotify_*"},
};

enum { FIZZ_OUTSIDE_ROWS = sizeof fizz_outside_table / sizeof *fizz_outside_table };

#endif
