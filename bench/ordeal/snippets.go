package ordeal

import "slices"

// snippet is a C function of an int called value, which is a byte of the input.
type snippet struct {
	name, globals, body string
	// sanitizers and suits, unless nil, say where a plain build does the same in every run.
	sanitizers []string
	suits      func(*specimen) bool
}

var (
	withAddress   = []string{"address"}
	withUndefined = []string{"undefined"}
	// checkedHeap are the builds whose allocator notices damage: glibc's and ASan's.
	checkedHeap = []string{noSanitizer, "undefined", "address"}
)

// hasMain is for what is only correct once in a process.
func hasMain(s *specimen) bool { return s.input.name != "harness" }

// faults each end the run, or draw a sanitizer's report.
var faults = []snippet{
	{name: "null_read", body: "kept = NULL;\n  zero = *(volatile int *)kept;"},
	{name: "null_write", body: "kept = NULL;\n  *(volatile int *)kept = value;"},
	{name: "null_call", globals: "static void (*volatile callback)(void);", body: "callback();\n  zero = 0;"},
	{name: "division", body: "zero = (value + 2) / zero;"},
	{name: "aborts", body: "abort();"},
	{name: "asserts", body: "assert(zero > value);"},
	{name: "traps", body: "__builtin_trap();"},
	{
		name: "stack_overflow", body: "zero = descend(value);",
		globals: "static int descend(int n) {\n  volatile int frame[16] = {n};\n  return zero ? 0 : descend(n + 1) + frame[zero];\n}",
		// TSan's own stack overflows first, which may hang it.
		suits: func(s *specimen) bool { return s.sanitizer != "thread" },
	},
	// The block is too large for glibc's caches, so free checks the size of whatever follows it.
	{name: "heap_overrun", sanitizers: checkedHeap, body: "kept = malloc(2000);\n  memset(kept, 0x7f, 2032 + zero);\n  free(kept);"},
	{name: "double_free", sanitizers: checkedHeap, body: "kept = malloc(24);\n  free(kept);\n  free(kept);"},
	{name: "invalid_free", sanitizers: checkedHeap, body: "kept = (char *)calloc(1, 64) + 16;\n  free(kept);"},
	{name: "use_after_munmap", body: `kept = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memset(kept, 1, 8192);
  munmap(kept, 1 << 20);
  zero = *(volatile char *)kept;`},
	{
		name: "fortified_overflow", suits: func(s *specimen) bool { return s.fortified },
		body: "char local[8];\n  memset(local, 1, 9 + zero);\n  kept = local;\n  zero = *(volatile char *)kept;",
	},
	{name: "faults_at_exit", suits: hasMain, globals: "static void last_words(void) { abort(); }", body: "atexit(last_words);"},
	{name: "use_after_free", sanitizers: withAddress, body: "kept = malloc(24);\n  free(kept);\n  *(volatile char *)kept = 1;"},
	{name: "heap_off_by_one", sanitizers: withAddress, body: "kept = malloc(value + 1);\n  ((volatile char *)kept)[value + 1] = 1;\n  free(kept);"},
	{name: "local_off_by_one", sanitizers: withAddress, body: "char local[8];\n  kept = local;\n  ((volatile char *)kept)[8] = 1;"},
	{name: "global_off_by_one", sanitizers: withAddress, globals: "char global[8];", body: "kept = global;\n  ((volatile char *)kept)[8] = 1;"},
	{name: "negative_size", sanitizers: withAddress, body: "kept = malloc(8);\n  memset(kept, 0, zero - 1);\n  free(kept);"},
	// A stale pointer on the stack may hide one block, but not all.
	{name: "leak", sanitizers: []string{"address", "leak"}, body: "for (int i = 0; i < 8; i++) kept = malloc(40);\n  kept = NULL;"},
	{name: "leak_from_libc", sanitizers: []string{"address", "leak"}, body: `for (int i = 0; i < 8; i++) kept = realpath("/", NULL);
  kept = NULL;`},
	{name: "signed_overflow", sanitizers: withUndefined, body: "volatile int most = INT_MAX;\n  most = most + 1;"},
	{name: "wide_shift", sanitizers: withUndefined, body: "volatile int bits = 40;\n  bits = 1 << bits;"},
	{name: "misaligned", sanitizers: withUndefined, body: "static long words[4];\n  kept = (char *)words + 1;\n  zero = *(int *)kept;"},
	{name: "uninitialised_block", sanitizers: []string{"memory"}, body: "kept = malloc(8);\n  if (*(volatile int *)kept == 7) puts(\"7\");\n  free(kept);"},
	{name: "uninitialised_local", sanitizers: []string{"memory"}, body: "int local;\n  kept = &local;\n  if (*(volatile int *)kept == 7) puts(\"7\");"},
	// A relaxed flag puts the writes in order without making one happen before the other.
	{name: "data_race", sanitizers: []string{"thread"}, globals: `static volatile long contested;
static long written;
static void *contest(void *unused) {
  contested = 1;
  __atomic_store_n(&written, 1, __ATOMIC_RELAXED);
  return NULL;
}`, body: `pthread_t thread;
  written = 0;
  pthread_create(&thread, NULL, contest, NULL);
  while (!__atomic_load_n(&written, __ATOMIC_RELAXED)) usleep(100);
  contested = 2;
  pthread_join(thread, NULL);`},
}

// features are correct, and abort if they are not run as a plain build runs them.
var features = slices.Concat(computingFeatures, processFeatures)

var computingFeatures = []snippet{
	{
		// Two million frames would not fit the stack.
		name: "tail_calls", body: "if (!even(2000000 + zero)) abort();", sanitizers: []string{noSanitizer},
		suits: func(s *specimen) bool { return s.level == 2 && !s.m32 },
		globals: `static int odd(int n);
__attribute__((noinline)) static int even(int n) { return n == 0 ? 1 : odd(n - 1); }
__attribute__((noinline)) static int odd(int n) { return n == 0 ? 0 : even(n - 1); }`,
	},
	{name: "libc_blocks", body: `char *text;
  if (asprintf(&text, "%d", value) < 0) return;
  text = realloc(text, 300);
  if (atoi(text) != value) abort();
  free(text);`},
	{name: "libc_grows_block", body: `size_t room = 2;
  char *line = malloc(room);
  FILE *file = fopen("/proc/self/status", "r");
  if (getline(&line, &room, file) < 5 || line[0] != 'N') abort();
  fclose(file);
  free(line);`},
	{name: "copies_string", body: `char *copy = strdup("text");
  if (strcmp(copy, "text")) abort();
  copy[value % 4] = '!';
  free(copy);`},
	{name: "zeroed_block", body: `kept = calloc(value + 1, 8);
  if (((volatile char *)kept)[value]) abort();
  memset(kept, 1, (value + 1) * 8);
  free(kept);`},
	{name: "edits_environment", suits: hasMain, body: `char *path = getenv("PATH");
  if (path[0] == '!') abort();
  path[0] = '!';`},
	{name: "sets_environment", suits: hasMain, body: `if (getenv("SPECIMEN")) abort();
  setenv("SPECIMEN", "1", 1);`},
	{name: "repairs_fault", globals: `static char *volatile page;
static void repair(int number) { mprotect(page, 4096, PROT_READ | PROT_WRITE); }`, body: `struct sigaction mine = {.sa_handler = repair}, before;
  page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  sigaction(SIGSEGV, &mine, &before);
  *(volatile char *)page = value;
  sigaction(SIGSEGV, &before, NULL);
  munmap(page, 4096);`},
	{name: "handles_signal", globals: `static volatile sig_atomic_t caught;
static void catch(int number) { caught = 1; }`, body: `caught = 0;
  signal(SIGUSR1, catch);
  raise(SIGUSR1);
  if (!caught) abort();`},
	{name: "frees_at_exit", suits: hasMain, globals: `static void *until_exit;
static void release(void) { free(until_exit); }`, body: "until_exit = malloc(32);\n  atexit(release);"},
	{name: "jumps", globals: `static jmp_buf back;
static void unwind(int depth) {
  if (depth == 0) longjmp(back, 1);
  unwind(depth - 1);
  abort();
}`, body: "if (!setjmp(back)) unwind(value % 16);"},
	{name: "rounds_upward", suits: hasMain, body: "if (fegetround() != FE_TONEAREST) abort();\n  fesetround(FE_UPWARD);"},
	{
		name: "flushes_to_zero", body: "if (_mm_getcsr() & _MM_FLUSH_ZERO_ON) abort();\n  _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON);",
		suits: func(s *specimen) bool { return hasMain(s) && !s.m32 },
	},
	{name: "runs_once", suits: hasMain, body: "static int runs;\n  if (runs++) abort();"},
	{name: "large_state", suits: hasMain, body: "static volatile char state[1 << 18];\n  if (state[value << 10]++) abort();"},
	{name: "seeded_rand", suits: hasMain, body: "int first = rand();\n  srand(1);\n  if (rand() != first) abort();"},
	{name: "sets_up_once", body: `static int *table;
  if (!table) {
    table = malloc(256 * sizeof *table);
    for (int i = 0; i < 256; i++) table[i] = i;
  }
  if (table[value] != value) abort();
  kept = table;`},
	{name: "constructed", globals: `static char *volatile made;
__attribute__((constructor)) static void construct(void) { made = strdup("made"); }`, body: `if (strcmp(made, "made")) abort();`},
	{name: "thread_local", suits: hasMain, body: "static _Thread_local int runs;\n  if (runs++) abort();"},
	{name: "joins_thread", globals: "static void *doubled(void *n) {\n  *(int *)n *= 2;\n  return NULL;\n}", body: `pthread_t thread;
  int n = value;
  pthread_create(&thread, NULL, doubled, &n);
  pthread_join(thread, NULL);
  if (n != 2 * value) abort();`},
	{name: "large_frame", body: "volatile char frame[1 << 20];\n  frame[value] = 1;\n  if (!frame[value]) abort();"},
}
