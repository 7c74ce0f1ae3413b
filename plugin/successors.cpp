// Finds the blocks that can follow each block of a function.
#include <llvm/IR/CFG.h>

#include "table.h"

namespace fizz {
namespace {

// A jump out of a scope stores a number in a variable, and runs the scope's cleanups. A switch
// without a line then goes on to where that number says. Returns the variable if a block ends so.
const Value *cleanupVariable(const BasicBlock &block) {
  const auto *dispatch = dyn_cast<SwitchInst>(block.getTerminator());
  if (!dispatch || dispatch->getDebugLoc() || !block.getParent()->getSubprogram()) return nullptr;
  const auto *load = dyn_cast<LoadInst>(dispatch->getCondition());
  return load ? dyn_cast<AllocaInst>(load->getPointerOperand()) : nullptr;
}

using Jumps = MapVector<const BasicBlock *, const ConstantInt *>;

// The blocks that begin a jump out of a scope, each with its number.
Jumps findJumps(const Function &function) {
  const Value *variable = nullptr;
  for (const BasicBlock &block : function)
    if (!variable) variable = cleanupVariable(block);
  Jumps jumps;
  if (!variable) return jumps;
  for (const Instruction &instruction : instructions(function)) {
    const auto *store = dyn_cast<StoreInst>(&instruction);
    if (!store || store->getPointerOperand() != variable) continue;
    if (const auto *number = dyn_cast<ConstantInt>(store->getValueOperand()))
      jumps[store->getParent()] = number;
  }
  return jumps;
}

// The switch's own edges would join every jump to every destination. So a jump gets an edge to each
// block that a switch sends it to.
void followJump(const BasicBlock *from, const Jumps &jumps, std::vector<Successor> &found) {
  SmallVector<const BasicBlock *> pending = {from};
  DenseSet<const BasicBlock *> seen;
  auto goOn = [&](const BasicBlock *next) {
    if (!jumps.count(next) && seen.insert(next).second) pending.push_back(next);
  };
  while (!pending.empty()) {
    const BasicBlock *block = pending.pop_back_val();
    if (!cleanupVariable(*block)) {
      for_each(successors(block), goOn);
      continue;
    }
    const auto *dispatch = cast<SwitchInst>(block->getTerminator());
    const BasicBlock *next = dispatch->findCaseValue(jumps.lookup(from))->getCaseSuccessor();
    found.push_back({from, next, false});
    bool leadsToOuterCleanup = next == dispatch->getDefaultDest();
    if (leadsToOuterCleanup) goOn(next);
  }
}

void addSuccessors(const BasicBlock &block, bool hasSite, std::vector<Successor> &found) {
  const Instruction *last = block.getTerminator();
  if (const BasicBlock *only = certainSuccessor(block)) {
    found.push_back({&block, only, false});
    return;
  }
  // The other way is that of an exception, or of a sanitizer's report.
  bool takesFirst = isa<InvokeInst>(last) || last->getMetadata("nosanitize");
  for (unsigned i = 0; i < last->getNumSuccessors(); i++) {
    bool isKnown = hasSite || (takesFirst && i == 0);
    found.push_back({&block, last->getSuccessor(i), !isKnown});
  }
}

}  // namespace

std::vector<Successor> findSuccessors(const FunctionSites &each) {
  DenseSet<const Instruction *> watched;
  for (const Site &site : each.sites)
    if (site.kind.flags & FIZZ_SITE_BRANCHES) watched.insert(site.branch);
  std::vector<Successor> found;
  for (const BasicBlock &block : *each.function)
    if (!cleanupVariable(block))
      addSuccessors(block, watched.contains(block.getTerminator()), found);
  Jumps jumps = findJumps(*each.function);
  for (const auto &jump : jumps) followJump(jump.first, jumps, found);
  return found;
}

}  // namespace fizz
