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

struct ModulePass : PassInfoMixin<ModulePass> {
  static PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*unused*/) {
    instrumentModule(module);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

struct ExpansionPass : PassInfoMixin<ExpansionPass> {
  static PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*unused*/) {
    expandMarkers(module);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

// Prints, after the stubs, whether the program is "optimised" or only "plain". The fast bodies of
// an optimised one go to the file that FIZZ_FAST_MODULE names.
struct ProgramPass : PassInfoMixin<ProgramPass> {
  explicit ProgramPass(PassBuilder &builder) : builder(&builder) {}
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
    const char *pipeline = instrumentProgram(module);
    analyses.invalidate(module, PreservedAnalyses::none());
    if (pipeline) {
      ModulePassManager optimiser;
      cantFail(builder->parsePassPipeline(optimiser, pipeline));
      optimiser.run(module, analyses);
      analyses.invalidate(module, PreservedAnalyses::none());
    }
    expandMarkers(module);
    const char *path = std::getenv("FIZZ_FAST_MODULE");
    if (pipeline && path) splitOffFastBodies(module, path);
    outs() << (pipeline ? "optimised\n" : "plain\n");
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }

 private:
  PassBuilder *builder;
};

void registerPasses(PassBuilder &builder) {
  builder.registerPipelineStartEPCallback(
      [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(ModulePass()); });
  // Later versions of LLVM pass one more argument.
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &passes, auto... /*unused*/) { passes.addPass(ExpansionPass()); });
  builder.registerPipelineParsingCallback([&builder](StringRef name, ModulePassManager &passes,
                                                     ArrayRef<PassBuilder::PipelineElement>) {
    if (name == "fizz") passes.addPass(ModulePass());
    if (name == "fizz") passes.addPass(ExpansionPass());
    if (name == "fizz-program") passes.addPass(ProgramPass(builder));
    return name == "fizz" || name == "fizz-program";
  });
}

}  // namespace
}  // namespace fizz

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "fizz", "1", fizz::registerPasses};
}
