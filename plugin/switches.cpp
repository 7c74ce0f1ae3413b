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
    if (auto *compare = dyn_cast<Instruction>(matches))
      compare->setMetadata(kCaseMark, MDNode::get(compare->getContext(), {}));
    builder.CreateCondBr(matches, each.getCaseSuccessor(), next);
    moveEdge(each.getCaseSuccessor());
  }
  builder.SetInsertPoint(next);
  builder.CreateBr(fallback);
  moveEdge(fallback);
  instruction->eraseFromParent();
}

// Clang routes a jump out of a scope through the scope's cleanups with a switch that has no line.
static bool leavesScope(const SwitchInst &instruction) {
  return instruction.getFunction()->getSubprogram() && !instruction.getDebugLoc();
}

void lowerSwitches(Function &function) {
  std::vector<SwitchInst *> switches;
  for (BasicBlock &block : function)
    if (auto *instruction = dyn_cast<SwitchInst>(block.getTerminator());
        instruction && !leavesScope(*instruction))
      switches.push_back(instruction);
  for (SwitchInst *instruction : switches) lower(instruction);
}

}  // namespace fizz
