// Finds the conditions that do nothing but end the program, as in `if (!valid) abort();`. A lenient
// run goes on past them, and so shows all that an input fails, and not only the first.
#include "passes.h"

namespace fizz {
namespace {

bool onlyEnds(const BasicBlock &block) {
  const auto *call = dyn_cast<CallInst>(&*block.instructionsWithoutDebug().begin());
  const Function *callee = call ? calleeOf(*call) : nullptr;
  return callee && callee->isDeclaration() &&
         (callee->getName() == "abort" || callee->getName() == "exit");
}

}  // namespace

std::vector<Assumption> findAssumptions(ArrayRef<FunctionSites> functions) {
  std::vector<Assumption> found;
  uint32_t number = 0;
  for (const FunctionSites &each : functions) {
    for (const Site &site : each.sites) {
      uint32_t own = number++;
      if (site.kind.role != FIZZ_CONDITION || !site.branch) continue;
      for (bool outcome : {false, true}) {
        BasicBlock *onward = site.branch->getSuccessor(outcome ? 0 : 1);
        BasicBlock *end = site.branch->getSuccessor(outcome ? 1 : 0);
        if (onlyEnds(*end) && !onlyEnds(*onward) && !isa<PHINode>(onward->front()))
          found.push_back({site.branch, own, outcome});
      }
    }
  }
  return found;
}

// Only the way to the end changes, so an assumption that holds costs no more than before.
void addLeniency(const Assumption &assumption) {
  BranchInst &branch = *assumption.branch;
  unsigned failing = assumption.outcome ? 1 : 0;
  BasicBlock *onward = branch.getSuccessor(1 - failing), *end = branch.getSuccessor(failing);
  IRBuilder<> builder(BasicBlock::Create(branch.getContext(), "", branch.getFunction(), end));
  builder.SetCurrentDebugLocation(branch.getDebugLoc());
  Value *lenient = builder.CreateCall(
      branch.getModule()->getOrInsertFunction("__fizz_is_lenient", builder.getInt32Ty()));
  builder.CreateCondBr(builder.CreateIsNotNull(lenient), onward, end);
  branch.setSuccessor(failing, builder.GetInsertBlock());
}

}  // namespace fizz
