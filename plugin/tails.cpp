// Finds the calls that clang would turn into jumps. Deep in the stack they must stay as they are,
// with nothing after them, or a program that runs in constant stack would overflow it.
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IntrinsicInst.h>

#include "passes.h"

namespace fizz {
namespace {

// The way to a return is short, even through the cleanups of several scopes.
constexpr size_t kMostBlocks = 16;

// The pass comes before the optimiser, which will keep these in registers or drop them.
bool vanishes(const Instruction &instruction) {
  if (const Value *address = getLoadStorePointerOperand(&instruction))
    return isa<AllocaInst>(address->stripInBoundsConstantOffsets()) && !instruction.isVolatile();
  if (const auto *copy = dyn_cast<MemCpyInst>(&instruction))
    return isa<AllocaInst>(copy->getDest()) && isa<AllocaInst>(copy->getSource());
  if (isa<IntrinsicInst>(instruction))
    return instruction.isLifetimeStartOrEnd() || isa<DbgInfoIntrinsic>(instruction);
  // Clang also makes a loop of `return n * f(n - 1)`.
  return isa<CastInst>(instruction) || isa<PHINode>(instruction) ||
         isa<GetElementPtrInst>(instruction) || isa<ExtractValueInst>(instruction) ||
         instruction.isAssociative() || instruction.getOpcode() == Instruction::FAdd ||
         instruction.getOpcode() == Instruction::FMul;
}

// A jump through a scope's cleanups stores its number, and a switch after them picks the way on.
const BasicBlock *nextBlock(const BasicBlock &block, const ConstantInt *cleanupWay) {
  const auto *cleanup = dyn_cast<SwitchInst>(block.getTerminator());
  if (!cleanup) return block.getUniqueSuccessor();
  return cleanupWay ? cleanup->findCaseValue(cleanupWay)->getCaseSuccessor() : nullptr;
}

// Adds the call and all that follows it to `tail`, if that is nothing but a return.
void findTail(const CallInst &call, DenseSet<const Instruction *> &tail) {
  SmallVector<const Instruction *> passed{&call};
  const ConstantInt *cleanupWay = nullptr;
  const Instruction *next = call.getNextNode();
  for (size_t blocks = 0; blocks < kMostBlocks; blocks++) {
    for (; !next->isTerminator(); next = next->getNextNode()) {
      if (!vanishes(*next)) return;
      if (isa<StoreInst>(next) && isa<ConstantInt>(next->getOperand(0)))
        cleanupWay = cast<ConstantInt>(next->getOperand(0));
      passed.push_back(next);
    }
    if (isa<ReturnInst>(next)) return tail.insert(passed.begin(), passed.end());
    const BasicBlock *block = nextBlock(*next->getParent(), cleanupWay);
    if (!block) return;
    next = &block->front();
  }
}

bool isInCLibrary(const Function &callee) {
  static const TargetLibraryInfoImpl library(Triple(callee.getParent()->getTargetTriple()));
  LibFunc known{};
  return library.getLibFunc(callee, known);
}

// Only calls that may lead back to their caller can pile up.
bool mayRecur(const CallInst &call, SmallPtrSetImpl<const Function *> &seen) {
  const Function *callee = calleeOf(call);
  if (isa<IntrinsicInst>(call) || call.isInlineAsm() || isInputFunction(callee)) return false;
  if (!callee) return true;
  if (!hasBody(*callee)) return !isInCLibrary(*callee);
  if (!seen.insert(callee).second) return true;
  return any_of(instructions(*callee), [&](const Instruction &each) {
    DenseSet<const Instruction *> tail;
    if (isa<CallInst>(each)) findTail(cast<CallInst>(each), tail);
    return !tail.empty() && mayRecur(cast<CallInst>(each), seen);
  });
}

}  // namespace

// A variable that only holds such a call's Boolean on its way out is no site.
void findTailCalls(FunctionSites &each, Contexts &contexts) {
  DenseSet<const Instruction *> spared;
  for (const Instruction &instruction : instructions(*each.function)) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    if (!call) continue;
    DenseSet<const Instruction *> tail;
    findTail(*call, tail);
    SmallPtrSet<const Function *, 8> seen{each.function};
    if (tail.empty() || !mayRecur(*call, seen)) continue;
    // Clang makes a loop of a recursion, but not if its way to the return is shared with another
    // call.
    if (contexts.recursive.contains(calleeOf(*call)))
      contexts.offsets.erase(call);
    else
      contexts.tailCalls.insert(call);
    spared.insert(tail.begin(), tail.end());
  }
  erase_if(each.sites,
           [&](const Site &site) { return isa<TruncInst>(site.at) && spared.contains(site.at); });
}

}  // namespace fizz
