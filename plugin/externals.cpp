// Judges a module's use of the outside world, and sends to the runtime what it has to intercept.
#include <llvm/IR/InlineAsm.h>

#include "passes.h"

namespace fizz {
namespace {

constexpr std::pair<const char *, const char *> kRedirects[] = {
    {"exit", "__fizz_exit"},
    {"_exit", "__fizz_exit_at_once"},
    {"_Exit", "__fizz_exit_at_once"},
    {"abort", "__fizz_abort"},
    {"__assert_fail", "__fizz_assert_fail"},
    {"malloc", "__fizz_malloc"},
    {"calloc", "__fizz_calloc"},
    {"realloc", "__fizz_realloc"},
    {"free", "__fizz_free"},
    {"strdup", "__fizz_strdup"},
    {"strndup", "__fizz_strndup"},
};

// The runtime's handler of faults stays in front of the program's. No reset undoes these calls.
constexpr std::pair<const char *, const char *> kSignalRedirects[] = {
    {"sigaction", "__fizz_sigaction"},
    {"signal", "__fizz_signal"},
    {"__sysv_signal", "__fizz_sysv_signal"},
};

constexpr const char *kOperatorsNew[] = {"_Znwm", "_Znam", "_Znwj", "_Znaj"};

// These keep nothing from one run to the next that the program could see. Output is discarded.
// The variables among them are copied into the executable, where a reset restores them.
constexpr const char *kStateless =
    "memcpy memmove memset memcmp memchr memrchr mempcpy bcmp bzero strlen strnlen strcmp strncmp "
    "strcasecmp strncasecmp strcoll strcpy strncpy stpcpy strcat strncat strchr strrchr strchrnul "
    "strstr strcasestr strspn strcspn strpbrk strsep strtok_r strerror atoi atol atoll atof strtol "
    "strtoul strtoll strtoull strtod strtof strtold abs labs llabs div ldiv qsort bsearch rand_r "
    "isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper "
    "isxdigit tolower toupper __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc htonl htons "
    "ntohl ntohs printf vprintf fprintf vfprintf puts fputs putchar putc fputc fwrite fflush "
    "perror sprintf snprintf vsprintf vsnprintf sscanf __isoc99_sscanf __errno_location getenv "
    "time ctime localtime gmtime mktime strftime difftime setjmp _setjmp longjmp _longjmp stdout "
    "stderr optarg optind opterr optopt "
    "__stack_chk_fail __isoc23_sscanf __isoc23_strtol __isoc23_strtoul __isoc23_strtoll "
    "__isoc23_strtoull";

// Each also with the suffixes f and l.
constexpr const char *kMath =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 "
    "fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp llrint llround log log10 log1p "
    "log2 logb lrint lround modf nan nearbyint nextafter pow remainder remquo rint round scalbn "
    "sin sinh sqrt tan tanh tgamma trunc isinf isnan __fpclassify __isinf __isnan __finite "
    "__signbit";

constexpr const char *kRand = "rand srand random srandom";
constexpr const char *kFenv =
    "fegetround fesetround feclearexcept feraiseexcept fetestexcept fegetenv fesetenv";

constexpr const char *kClocks = "time stat stat64 fstat fstat64 llvm.readcyclecounter";

bool isListed(StringRef list, StringRef name) {
  for (auto parts = list.split(' '); !parts.first.empty(); parts = parts.second.split(' '))
    if (parts.first == name) return true;
  return false;
}

bool hasRedirect(StringRef name) {
  return any_of(kRedirects, [&](const auto &redirect) { return name == redirect.first; });
}

// Other modules may compare a function's address, so only a whole program has that redirected.
bool mayRedirect(const GlobalValue &symbol, bool whole) {
  const auto *function = dyn_cast<Function>(&symbol);
  return function && function->isDeclaration() &&
         (whole || !(function->hasAddressTaken() || function->hasExternalWeakLinkage()));
}

bool isRedirected(const GlobalValue &symbol, bool whole) {
  return hasRedirect(symbol.getName()) && mayRedirect(symbol, whole);
}

void redirect(Module &module, const char *from, const char *to, bool whole) {
  Function *function = module.getFunction(from);
  if (!function || !mayRedirect(*function, whole)) return;
  function->setName(to);
  // The linker must still look for the original, in the archives that come before the runtime.
  module.appendModuleInlineAsm(std::string(".globl ") + from);
}

bool isHarmless(const GlobalValue &symbol) {
  StringRef name = symbol.getName();
  // A weak symbol that the module only takes the address of cannot do anything.
  if (isa<GlobalVariable>(symbol) && symbol.hasExternalWeakLinkage()) return true;
  if (hasPrefix(name, "llvm.") || hasPrefix(name, "__VERIFIER_") || name == "reach_error")
    return true;
  bool suffixed = name.back() == 'f' || name.back() == 'l';
  return isListed(kStateless, name) || isListed(kMath, name) ||
         (suffixed && isListed(kMath, name.drop_back()));
}

bool hasAssembly(const Module &module, ArrayRef<StringRef> words) {
  auto mentionsOne = [&](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (!call || !call->isInlineAsm()) return false;
    StringRef text = cast<InlineAsm>(call->getCalledOperand())->getAsmString();
    return any_of(words, [&](StringRef word) { return text.contains(word); });
  };
  return any_of(module, [&](const Function &f) { return any_of(instructions(f), mentionsOne); });
}

// The flags of enum fizz_module_flags that the use of an outside symbol sets.
uint32_t flagsOfUse(StringRef name) {
  if (isListed(kRand, name)) return FIZZ_USES_RAND;
  if (isListed(kFenv, name)) return FIZZ_USES_FENV;
  if (name == "getenv") return FIZZ_USES_ENVIRONMENT;
  if (name.contains("scanf")) return FIZZ_USES_SCANF;
  bool varies = isListed(kClocks, name) || hasPrefix(name, "llvm.x86.rd");
  return varies ? FIZZ_USES_CLOCK : 0;
}

uint32_t flagsOfFunction(const Function &function) {
  if (isErrorFunction(&function)) return FIZZ_USES_ERROR;
  bool isMain = function.getName() == "main";
  if (!hasBody(function) || !(isMain || function.getName() == "LLVMFuzzerTestOneInput")) return 0;
  uint32_t flags = isExcluded(function) ? 0 : FIZZ_HAS_ENTRY;
  if (isMain && function.arg_size() > 1) flags |= FIZZ_USES_ARGUMENTS;
  if (isMain && function.arg_size() > 2) flags |= FIZZ_USES_ENVIRONMENT;
  return flags;
}

bool isSanitized(const Function &function) {
  return function.hasFnAttribute(Attribute::SanitizeAddress) ||
         function.hasFnAttribute(Attribute::SanitizeMemory) ||
         function.hasFnAttribute(Attribute::SanitizeThread);
}

// The C++ library's calls of malloc are not redirected, so the size is announced beforehand.
void chargeFor(Function &allocator) {
  for (User *user : allocator.users()) {
    auto *call = dyn_cast<CallBase>(user);
    if (!call || call->getCalledOperand() != &allocator || call->arg_size() != 1) continue;
    IRBuilder<> builder(call);
    Value *size = call->getArgOperand(0);
    FunctionCallee charge = allocator.getParent()->getOrInsertFunction(
        "__fizz_charge", builder.getVoidTy(), size->getType());
    builder.CreateCall(charge, size)->setDoesNotThrow();
  }
}

// A target runs in a scratch folder, where a relative name would lead nowhere.
void anchorNamesOf(Function &loader) {
  for (User *user : loader.users()) {
    auto *call = dyn_cast<CallBase>(user);
    if (!call || call->getCalledOperand() != &loader || call->arg_size() != 2) continue;
    Value *name = call->getArgOperand(0);
    FunctionCallee anchor = loader.getParent()->getOrInsertFunction(
        "__fizz_library_path", name->getType(), name->getType());
    CallInst *path = IRBuilder<>(call).CreateCall(anchor, name);
    path->setDoesNotThrow();
    call->setArgOperand(0, path);
  }
}

}  // namespace

ResetVerdict judgeReset(const Module &module, bool whole) {
  ResetVerdict verdict;
  auto need = [&](bool needed, const char *what) {
    if (needed) verdict.needs.emplace_back(what);
  };
  for (const GlobalValue &symbol : module.global_values()) {
    StringRef name = symbol.getName();
    if (!symbol.isDeclarationForLinker()) {
      if (symbol.hasLocalLinkage()) continue;
      verdict.provides.push_back(name.str());
      // The arena would take the place of the program's allocator in other modules.
      if (hasRedirect(name)) verdict.needs.push_back("its own " + name.str());
    } else if (!symbol.use_empty()) {
      verdict.flags |= flagsOfUse(name);
      bool restored = isListed(kRand, name) || isListed(kFenv, name);
      if (!restored && !isHarmless(symbol) && !isRedirected(symbol, whole))
        verdict.needs.push_back(name.str());
    }
  }
  for (const Function &function : module) verdict.flags |= flagsOfFunction(function);
  if (hasAssembly(module, {"rdtsc", "rdrand", "rdseed"})) verdict.flags |= FIZZ_USES_CLOCK;
  if (hasAssembly(module, {"stsw", "stenv"})) verdict.flags |= FIZZ_USES_FENV;
  need(module.getNamedGlobal("llvm.global_ctors"), "a constructor");
  need(module.getNamedGlobal("llvm.global_dtors"), "a destructor");
  need(any_of(module.globals(), [](const auto &global) { return global.isThreadLocal(); }),
       "a thread-local variable");
  need(any_of(module, isSanitized), "a sanitizer");
  need(hasAssembly(module, {"syscall", "sysenter", "int $"}), "inline assembly");
  // A reset covers the executable's data only.
  need(mayBeInLibrary(module), "code that may be in a shared library");
  return verdict;
}

void redirectToRuntime(Module &module, bool whole) {
  for (const char *name : kOperatorsNew)
    if (Function *function = module.getFunction(name)) chargeFor(*function);
  if (Function *loader = module.getFunction("dlopen"); loader && loader->isDeclaration())
    anchorNamesOf(*loader);
  for (auto [from, to] : kRedirects) redirect(module, from, to, whole);
  for (auto [from, to] : kSignalRedirects) redirect(module, from, to, whole);
}

}  // namespace fizz
