// Finds what a module needs from outside itself. The server decides from that how to reset it.
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/GlobPattern.h>

#include "passes.h"
#include "server/target/abi/outside.h"

namespace fizz {
namespace {

class OutsideTable {
 public:
  OutsideTable() {
    for (const fizz_outside &row : fizz_outside_table) {
      SmallVector<StringRef> list;
      StringRef(row.names).split(list, ' ');
      for (StringRef name : list) add(name, row.traits);
    }
  }

  uint32_t traitsOf(StringRef name) const {
    if (names.count(name)) return names.lookup(name);
    for (const auto &[pattern, traits] : patterns)
      if (pattern.match(name)) return traits;
    return 0;
  }

 private:
  void add(StringRef name, uint32_t traits) {
    if (name.contains('*')) {
      patterns.emplace_back(cantFail(GlobPattern::create(name)), traits);
      return;
    }
    names[name] = traits;
    if (traits & FIZZ_SUFFIXED) names[name.str() + "f"] = names[name.str() + "l"] = traits;
  }

  StringMap<uint32_t> names;
  std::vector<std::pair<GlobPattern, uint32_t>> patterns;
};

// The flag of enum fizz_module_flags that the use of a symbol with each trait sets.
constexpr std::pair<uint32_t, uint32_t> kFlagsOfTraits[] = {
    {FIZZ_DRAWS_RANDOM, FIZZ_USES_RAND}, {FIZZ_SETS_FENV, FIZZ_USES_FENV},
    {FIZZ_SCANS, FIZZ_USES_SCANF},       {FIZZ_READS_ENVIRONMENT, FIZZ_USES_ENVIRONMENT},
    {FIZZ_VARIES, FIZZ_USES_CLOCK},
};

void addUse(const GlobalValue &symbol, bool whole, Needs &needs) {
  static const OutsideTable table;
  uint32_t traits = table.traitsOf(symbol.getName());
  for (auto [trait, flag] : kFlagsOfTraits)
    if (traits & trait) needs.flags |= flag;
  // A weak variable that the module only takes the address of cannot do anything.
  bool inert = isa<GlobalVariable>(symbol) && symbol.hasExternalWeakLinkage();
  if (!(traits & FIZZ_STATELESS) && !inert && !isRedirected(symbol, whole))
    needs.outside.push_back(symbol.getName().str());
}

void addDefinition(const GlobalValue &symbol, Needs &needs) {
  needs.provides.push_back(symbol.getName().str());
  if (hasRedirect(symbol.getName())) needs.replaces.push_back(symbol.getName().str());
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

uint32_t flagsOfFunction(const Function &function) {
  if (isErrorFunction(&function)) return FIZZ_USES_ERROR;
  bool isMain = function.getName() == "main";
  if (!hasBody(function) || !(isMain || function.getName() == "LLVMFuzzerTestOneInput")) return 0;
  uint32_t flags = isExcluded(function) ? 0 : FIZZ_HAS_ENTRY;
  if (isMain && function.arg_size() > 1) flags |= FIZZ_USES_ARGUMENTS;
  if (isMain && function.arg_size() > 2) flags |= FIZZ_USES_ENVIRONMENT;
  return flags;
}

json::Array texts(const std::vector<std::string> &names) {
  json::Array array;
  for (const std::string &name : names)
    array.push_back(json::isUTF8(name) ? name : json::fixUTF8(name));
  return array;
}

}  // namespace

Needs findNeeds(const Module &module, bool whole) {
  Needs needs;
  for (const GlobalValue &symbol : module.global_values()) {
    if (symbol.isDeclarationForLinker() && !symbol.use_empty()) addUse(symbol, whole, needs);
    if (!symbol.isDeclarationForLinker() && !symbol.hasLocalLinkage()) addDefinition(symbol, needs);
  }
  for (const Function &function : module) needs.flags |= flagsOfFunction(function);
  if (hasAssembly(module, {"rdtsc", "rdrand", "rdseed"})) needs.flags |= FIZZ_USES_CLOCK;
  if (hasAssembly(module, {"stsw", "stenv"})) needs.flags |= FIZZ_USES_FENV;

  auto note = [&](bool holds, fizz_module_feature feature) {
    needs.features |= holds ? feature : 0;
  };
  note(module.getNamedGlobal("llvm.global_ctors"), FIZZ_CONSTRUCTOR);
  note(module.getNamedGlobal("llvm.global_dtors"), FIZZ_DESTRUCTOR);
  note(any_of(module.globals(), [](const auto &global) { return global.isThreadLocal(); }),
       FIZZ_THREAD_LOCAL);
  for (auto kind :
       {Attribute::SanitizeAddress, Attribute::SanitizeMemory, Attribute::SanitizeThread})
    note(usesSanitizer(module, kind), FIZZ_SANITIZER);
  note(hasAssembly(module, {"syscall", "sysenter", "int $"}), FIZZ_SYSTEM_CALL);
  note(mayBeInLibrary(module), FIZZ_SHARED_CODE);
  return needs;
}

json::Value describeNeeds(const Needs &needs) {
  return json::Object{{"outside", texts(needs.outside)},
                      {"provides", texts(needs.provides)},
                      {"replaces", texts(needs.replaces)},
                      {"features", needs.features}};
}

}  // namespace fizz
