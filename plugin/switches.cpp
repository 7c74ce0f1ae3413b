// Turns each switch into a chain of equality tests. LLVM's own lowering merges cases into ranges,
// which would hide both the cases and their values.
#include "passes.h"

namespace fizz {

static void lower(SwitchInst *instruction) {
  BasicBlock *original = instruction->getParent(), *fallback = instruction->getDefaultDest();
  IRBuilder<> builder(instruction);
  // A phi has one entry for each edge, so each new edge takes over one of the original's.
  auto moveEdge = [&](BasicBlock *to) {
    for (PHINode &phi : to->phis())
      phi.setIncomingBlock(phi.getBasicBlockIndex(original), builder.GetInsertBlock());
  };
  auto newBlock = [&] {
    return BasicBlock::Create(original->getContext(), "", original->getParent(),
                              builder.GetInsertBlock()->getNextNode());
  };
  BasicBlock *next = newBlock();
  builder.CreateBr(next);
  for (const auto &each : instruction->cases()) {
    builder.SetInsertPoint(next);
    next = newBlock();
    Value *matches = builder.CreateICmpEQ(instruction->getCondition(), each.getCaseValue());
    builder.CreateCondBr(matches, each.getCaseSuccessor(), next);
    moveEdge(each.getCaseSuccessor());
  }
  builder.SetInsertPoint(next);
  builder.CreateBr(fallback);
  moveEdge(fallback);
  instruction->eraseFromParent();
}

void lowerSwitches(Function &function) {
  std::vector<SwitchInst *> switches;
  for (BasicBlock &block : function)
    if (auto *instruction = dyn_cast<SwitchInst>(block.getTerminator()))
      switches.push_back(instruction);
  for (SwitchInst *instruction : switches) lower(instruction);
}

}  // namespace fizz
