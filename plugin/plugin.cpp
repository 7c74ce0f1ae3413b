// The plugin's two passes. `fizz` instruments one module, and runs by itself under
// clang -fpass-plugin. `fizz-program` is for `fizz build`, whose module is the whole program.
#include <llvm/Passes/PassBuilder.h>
#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include <cstdlib>

#include "passes.h"

namespace fizz {
namespace {

// Each copy of a function's counters is scanned after every run, so big functions get few.
constexpr uint32_t kMaxCopies = 32, kMaxCopiedSites = 128;

// Little is gained beyond this, and none of these passes exploits undefined behaviour.
constexpr const char *kOptimisation =
    "globaldce,function(sroa,simplifycfg),cgscc(inline),globaldce,"
    "function(early-cse,simplifycfg)";

uint32_t copiesFor(size_t sites, uint32_t contexts) {
  uint32_t copies = 1;
  while (copies < contexts && copies < kMaxCopies && sites * copies * 2 <= kMaxCopiedSites)
    copies *= 2;
  return copies;
}

// Who optimises the module afterwards.
enum class Optimiser { kNobody, kFizz, kClang };

void instrument(Module &module, Optimiser optimiser) {
  ResetVerdict verdict = judgeReset(module);
  for (Function &function : module)
    if (hasBody(function)) lowerSwitches(function);
  std::vector<StateVariable> variables = findStateVariables(module);
  Contexts contexts = numberContexts(module);

  std::vector<FunctionSites> functions;
  for (Function &function : module) {
    if (!hasBody(function)) continue;
    std::vector<Site> sites = collectSites(function);
    uint32_t copies = copiesFor(sites.size(), contexts.counts.lookup(&function));
    functions.push_back({&function, std::move(sites), copies});
  }
  std::string table = describe(module, functions, verdict, variables.size());

  for (FunctionSites &each : functions) {
    if (optimiser == Optimiser::kFizz)
      pinBehaviour(*each.function, contexts.recursive.count(each.function));
    tameStack(*each.function);
  }
  GlobalVariable *descriptor = addDescriptor(module, functions, variables, table, verdict.flags);
  inject(module, functions, contexts, descriptor, optimiser == Optimiser::kNobody);
  redirectToRuntime(module);
}

struct ModulePass : PassInfoMixin<ModulePass> {
  static PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*unused*/) {
    if (module.getNamedGlobal("__fizz_module")) return PreservedAnalyses::all();
    // Clang marks the functions so at -O0.
    bool plain = any_of(module, [](const Function &function) { return function.hasOptNone(); });
    instrument(module, plain ? Optimiser::kNobody : Optimiser::kClang);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

// Prints whether the module should be compiled "optimised" or "plain".
struct ProgramPass : PassInfoMixin<ProgramPass> {
  explicit ProgramPass(PassBuilder &builder) {
    cantFail(builder.parsePassPipeline(optimiser, kOptimisation));
  }
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
    if (const char *stubs = std::getenv("FIZZ_STUBS")) defineStubs(module, stubs);
    bool task = readsVerifierInput(module);
    if (task) protectNames(module);
    bool selfContained = judgeReset(module).needs.empty();
    bool optimising = mayOptimise(module);
    instrument(module, optimising ? Optimiser::kFizz : Optimiser::kNobody);
    if (task && selfContained) guardIndirectCalls(module);
    analyses.invalidate(module, PreservedAnalyses::none());
    if (optimising) optimiser.run(module, analyses);
    outs() << (optimising ? "optimised\n" : "plain\n");
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }

 private:
  ModulePassManager optimiser;
};

void registerPasses(PassBuilder &builder) {
  builder.registerPipelineStartEPCallback(
      [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(ModulePass()); });
  builder.registerPipelineParsingCallback([&builder](StringRef name, ModulePassManager &passes,
                                                     ArrayRef<PassBuilder::PipelineElement>) {
    if (name == "fizz") passes.addPass(ModulePass());
    if (name == "fizz-program") passes.addPass(ProgramPass(builder));
    return name == "fizz" || name == "fizz-program";
  });
}

}  // namespace
}  // namespace fizz

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "fizz", "1", fizz::registerPasses};
}
