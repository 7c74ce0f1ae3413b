// While the optimiser runs, a site is a marker: one call that touches none of the program's memory.
// So the optimiser sees the program's own blocks, and keeps values in registers across sites.
// Afterwards each marker becomes a counter and a rarely taken call of a hook.
#include <llvm/IR/MDBuilder.h>

#include "passes.h"

namespace fizz {
namespace {

// A marker's name is this and its hook's name. One that takes vectors ends in a dot and their size.
constexpr StringLiteral kMarkerPrefix = "fizz.marker.";

// The arguments of a marker. The hook takes the counter, and then those from kFrame on.
enum MarkerArgument { kCounters, kOffset, kOutcome, kFrame };

Function *declareMarker(Module &module, const std::string &hook, FunctionType *type) {
  std::string name = kMarkerPrefix.str() + hook;
  if (Function *known = module.getFunction(name)) return known;
  Function *marker = Function::Create(type, GlobalValue::ExternalLinkage, name, module);
  marker->setDoesNotThrow();
  marker->addFnAttr(Attribute::NoMerge);
  if (hook == kErrorHook) return marker;
  if (hook != kBuffersHook) marker->setOnlyAccessesInaccessibleMemory();
  marker->setDoesNotFreeMemory();
  return marker;
}

class Expander {
 public:
  explicit Expander(Module &module)
      : module(module),
        checksRaces(usesSanitizer(module, Attribute::SanitizeThread)),
        builder(module.getContext()),
        rarely(MDBuilder(module.getContext()).createBranchWeights(1, 2000)) {}

  void expand(CallInst &marker) {
    builder.SetInsertPoint(&marker);
    if (hookOf(marker) == kErrorHook)
      callHook(marker);
    else
      countAndCallHook(marker);
    marker.eraseFromParent();
  }

 private:
  static StringRef hookOf(const CallInst &marker) {
    return marker.getCalledFunction()->getName().drop_front(kMarkerPrefix.size()).split('.').first;
  }

  // In this order, a constant offset becomes part of the instruction that counts.
  Value *counterOf(CallInst &marker) {
    Value *offset = marker.getArgOperand(kOffset);
    Value *outcome = builder.CreateZExt(marker.getArgOperand(kOutcome), offset->getType());
    Value *first = builder.CreateGEP(builder.getInt8Ty(), marker.getArgOperand(kCounters), outcome);
    return builder.CreateGEP(builder.getInt8Ty(), first, offset);
  }

  void countAndCallHook(CallInst &marker) {
    Value *counter = counterOf(marker);
    Value *old = sharedByThreads(builder.CreateLoad(builder.getInt8Ty(), counter), checksRaces);
    Value *count = builder.CreateAdd(old, builder.getInt8(1));
    sharedByThreads(builder.CreateStore(count, counter), checksRaces);
    Value *hot = builder.CreateICmpSLT(count, builder.getInt8(0));

    BasicBlock *head = marker.getParent(), *tail = head->splitBasicBlock(&marker);
    BasicBlock *slow = BasicBlock::Create(module.getContext(), "", head->getParent());
    head->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(head);
    builder.CreateCondBr(hot, slow, tail, rarely);
    builder.SetInsertPoint(slow);
    callHook(marker);
    builder.CreateBr(tail);
  }

  // The hook takes a vector by its address. It leaves its register only on this rare path.
  Value *spill(Value *vector) {
    BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
    Value *cell = IRBuilder<>(&entry.front()).CreateAlloca(vector->getType());
    unsanitized(builder.CreateStore(vector, cell));
    return builder.CreatePointerCast(cell, pointerTo(builder.getInt8Ty()));
  }

  void callHook(CallInst &marker) {
    SmallVector<Value *> arguments = {counterOf(marker)};
    for (Value *argument : drop_begin(marker.args(), kFrame))
      arguments.push_back(argument->getType()->isVectorTy() ? spill(argument) : argument);
    SmallVector<Type *> types;
    for (Value *argument : arguments) types.push_back(argument->getType());
    auto *type = FunctionType::get(builder.getVoidTy(), types, false);
    auto *hook = cast<Function>(module.getOrInsertFunction(hookOf(marker), type).getCallee());
    hook->setVisibility(GlobalValue::HiddenVisibility);
    if (module.getDataLayout().getPointerSize() == 8)
      hook->setCallingConv(CallingConv::PreserveMost);
    CallInst *call = builder.CreateCall(hook, arguments);
    call->setCallingConv(hook->getCallingConv());
    call->setDoesNotThrow();
  }

  Module &module;
  bool checksRaces;
  IRBuilder<> builder;
  MDNode *rarely;
};

bool isMarker(const Function *function) {
  return function && hasPrefix(function->getName(), kMarkerPrefix);
}

}  // namespace

void addMarker(IRBuilder<> &builder, const Marker &marker) {
  SmallVector<Value *> arguments = {marker.counters, marker.offset, marker.outcome, marker.frame};
  arguments.append(marker.operands.begin(), marker.operands.end());
  SmallVector<Type *> types;
  for (Value *argument : arguments) types.push_back(argument->getType());
  auto *type = FunctionType::get(builder.getVoidTy(), types, false);
  Module &module = *builder.GetInsertBlock()->getModule();
  builder.CreateCall(declareMarker(module, marker.hook, type), arguments);
}

void expandMarkers(Module &module) {
  Expander expander(module);
  for (Function &function : module) {
    std::vector<CallInst *> markers;
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction);
          call && isMarker(call->getCalledFunction()))
        markers.push_back(call);
    // From the end, so that each split moves few instructions.
    for (CallInst *marker : reverse(markers)) expander.expand(*marker);
  }
  for (Function &function : make_early_inc_range(module))
    if (isMarker(&function)) function.eraseFromParent();
}

}  // namespace fizz
