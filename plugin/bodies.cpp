// Gives each function of a whole program a second body. The first stays as clang made it at -O0,
// and judges inputs. The second is optimised, and runs only while a search takes its shortcuts.
#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "passes.h"

namespace fizz {
namespace {

bool definesLabel(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && call->isInlineAsm() &&
         StringRef(cast<InlineAsm>(call->getCalledOperand())->getAsmString()).contains(':');
}

// Labels exist once, and another object's definition may replace a weak one.
bool mayCopy(const Function &function) {
  return !function.isInterposable() && none_of(instructions(function), definesLabel) &&
         none_of(function, [](const BasicBlock &block) { return block.hasAddressTaken(); });
}

// The copy shares the original's counters and contexts.
FunctionSites copyOf(const FunctionSites &original, Contexts &contexts) {
  ValueToValueMapTy copies;
  FunctionSites copy = original;
  copy.function = CloneFunction(original.function, copies);
  copy.function->setName(original.function->getName() + FIZZ_FAST_SUFFIX);
  copy.function->addFnAttr(kFastBody);
  copy.function->setComdat(nullptr);
  copy.function->setVisibility(GlobalValue::DefaultVisibility);
  copy.function->setLinkage(GlobalValue::InternalLinkage);
  auto move = [&](auto *&value) {
    Value *twin = value ? static_cast<Value *>(copies.lookup(value)) : nullptr;
    if (twin) value = cast<std::remove_reference_t<decltype(*value)>>(twin);
  };
  for (Site &site : copy.sites) {
    move(site.at);
    move(site.branch);
    for (Value **operand : {&site.condition, &site.left, &site.right, &site.size}) move(*operand);
  }
  for (Instruction &instruction : instructions(*original.function)) {
    auto *call = dyn_cast<CallBase>(&instruction);
    if (!call || !contexts.offsets.count(call)) continue;
    uint32_t offset = contexts.offsets.lookup(call);
    move(call);
    contexts.offsets[call] = offset;
  }
  return copy;
}

// A pointer to a function is always that of its plain body, so only calls change.
void callFastBodies(Function &function, const Bodies &bodies) {
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallBase>(&instruction);
    Function *fast = call ? bodies.lookup(calleeOf(*call)) : nullptr;
    if (!fast) continue;
    call->setCalledOperand(ConstantExpr::getPointerCast(fast, call->getCalledOperand()->getType()));
  }
}

// Machine code before the function's own, which leaves its frame and its arguments alone:
//   cmpb $0, __fizz_shortcuts
//   jne  FAST
void addJump(Function &plain, Function &fast) {
  constexpr uint8_t kCompare[] = {0x80, 0x3c, 0x25}, kZeroAndJump[] = {0x00, 0x0f, 0x85};
  constexpr uint64_t kJumpBytes = sizeof kCompare + sizeof kZeroAndJump + 2 * sizeof(uint32_t);
  Module &module = *plain.getParent();
  LLVMContext &context = module.getContext();
  Type *word = module.getDataLayout().getIntPtrType(context), *field = Type::getInt32Ty(context);
  auto addressOf = [&](Constant *symbol) { return ConstantExpr::getPtrToInt(symbol, word); };
  auto narrow = [&](Constant *value) { return ConstantExpr::getTruncOrBitCast(value, field); };

  // UBSan's check of function types has put a short jump over its own data there.
  SmallVector<Constant *> parts;
  uint64_t end = kJumpBytes;
  if (plain.hasPrologueData()) {
    parts.push_back(plain.getPrologueData());
    end += module.getDataLayout().getTypeAllocSize(parts[0]->getType());
  }
  Constant *distance = ConstantExpr::getSub(
      ConstantExpr::getSub(addressOf(&fast), addressOf(&plain)), ConstantInt::get(word, end));
  parts.append({ConstantDataArray::get(context, kCompare), narrow(addressOf(shortcutsFlag(module))),
                ConstantDataArray::get(context, kZeroAndJump), narrow(distance)});
  plain.setPrologueData(ConstantStruct::getAnon(context, parts, true));
}

}  // namespace

GlobalVariable *shortcutsFlag(Module &module) {
  return runtimeVariable(module, "__fizz_shortcuts", Type::getInt8Ty(module.getContext()));
}

std::vector<FunctionSites> addFastBodies(ArrayRef<FunctionSites> functions, Contexts &contexts,
                                         Bodies &bodies) {
  std::vector<FunctionSites> copies;
  for (const FunctionSites &each : functions) {
    if (!mayCopy(*each.function)) continue;
    copies.push_back(copyOf(each, contexts));
    bodies[each.function] = copies.back().function;
  }
  for (const FunctionSites &each : copies) callFastBodies(*each.function, bodies);
  return copies;
}

// A function that only other bodies call needs no jump, and its fast body may be inlined away.
void leadToFastBodies(const Bodies &bodies) {
  auto isCallFromPlainBody = [&](const Use &use) {
    auto *call = dyn_cast<CallBase>(use.getUser());
    return call && call->isCallee(&use) && bodies.count(call->getFunction());
  };
  std::vector<GlobalValue *> entered;
  for (auto [plain, fast] : bodies) {
    if (plain->hasLocalLinkage() && all_of(plain->uses(), isCallFromPlainBody)) continue;
    addJump(*plain, *fast);
    entered.push_back(fast);
  }
  // LLVM's call graph does not see the jumps, and the optimiser would skip all that lies behind
  // them.
  if (!entered.empty()) appendToCompilerUsed(*entered[0]->getParent(), entered);
}

}  // namespace fizz
