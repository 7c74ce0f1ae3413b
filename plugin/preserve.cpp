// Keeps a program behaving as its unoptimised replay will, and the same in every executor.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <llvm/IR/DebugInfoMetadata.h>

#include <optional>

#include "passes.h"

namespace fizz {
namespace {

// Optimised code generation takes about half a millisecond for a comparison or twenty instructions.
// This keeps it near one second.
constexpr size_t kComparisonWeight = 20, kMaxOptimisedWeight = 32000;
// Clearing larger locals would cost more than the rare read of one that is uninitialised.
constexpr uint64_t kMaxClearedBytes = 1024;

// The x87 rounds a result only when it leaves a register, which depends on code generation.
bool hasExcessPrecision(const Instruction &instruction) {
  Type *type = instruction.getType();
  return (type->isFloatTy() || type->isDoubleTy()) &&
         (isa<BinaryOperator>(instruction) || isa<IntrinsicInst>(instruction) ||
          (isa<CastInst>(instruction) && !isa<FPExtInst>(instruction)));
}

bool holdsParameter(const AllocaInst &local) {
  return any_of(local.users(), [](const User *user) {
    return isa<StoreInst>(user) && isa<Argument>(cast<StoreInst>(user)->getValueOperand());
  });
}

std::vector<AllocaInst *> localsOf(Function &function) {
  std::vector<AllocaInst *> locals;
  for (Instruction &instruction : instructions(function))
    if (auto *local = dyn_cast<AllocaInst>(&instruction)) locals.push_back(local);
  return locals;
}

// ASan also sees a constant index that is out of bounds.
bool mayFault(const Value *address, bool sanitized) {
  if (!sanitized) address = address->stripInBoundsConstantOffsets();
  return !isa<AllocaInst>(address) && !isa<GlobalVariable>(address);
}

// Hides a value from the optimiser, and keeps whatever computes it alive.
Value *opaque(IRBuilder<> &builder, Value *value) {
  BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  Value *cell = IRBuilder<>(&entry.front()).CreateAlloca(value->getType());
  builder.CreateStore(value, cell, true);
  return builder.CreateLoad(value->getType(), cell, true);
}

void pinDivision(Instruction &division) {
  const auto *constant = dyn_cast<ConstantInt>(division.getOperand(1));
  if (constant && !constant->isZero() && !constant->isMinusOne()) return;
  IRBuilder<> builder(&division);
  division.setOperand(1, opaque(builder, division.getOperand(1)));
  builder.SetInsertPoint(division.getNextNode());
  opaque(builder, &division);
}

// Such as strlen, which the optimiser drops when its result is unused.
bool readsThroughPointer(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && !isa<IntrinsicInst>(call) && !call->isMustTailCall() && call->onlyReadsMemory() &&
         !call->doesNotAccessMemory() && !call->getType()->isVoidTy();
}

void pin(Instruction &instruction) {
  IRBuilder<> builder(&instruction);
  bool sanitized = instruction.getFunction()->hasFnAttribute(Attribute::SanitizeAddress);
  if (auto *load = dyn_cast<LoadInst>(&instruction)) {
    if (mayFault(load->getPointerOperand(), sanitized)) load->setVolatile(true);
  } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
    if (mayFault(store->getPointerOperand(), sanitized)) store->setVolatile(true);
  } else if (auto *block = dyn_cast<MemIntrinsic>(&instruction)) {
    if (sanitized || mayFault(block->getRawDest(), false)) block->setVolatile(builder.getTrue());
  } else if (readsThroughPointer(instruction)) {
    builder.SetInsertPoint(instruction.getNextNode());
    opaque(builder, &instruction);
  } else if (instruction.isIntDivRem()) {
    pinDivision(instruction);
  } else if (instruction.isShift() && !isa<Constant>(instruction.getOperand(1))) {
    // The processor masks the count; the optimiser would call a large one undefined.
    unsigned width = instruction.getType()->getScalarSizeInBits();
    if (isPowerOf2_32(width))
      instruction.setOperand(1, builder.CreateAnd(instruction.getOperand(1), width - 1));
  } else if (isa<FPToSIInst>(instruction) || isa<FPToUIInst>(instruction)) {
    instruction.setOperand(0, opaque(builder, instruction.getOperand(0)));
  }
}

// What a task's locals hold until it sets them: zero, unless the search guesses otherwise.
struct Unset {
  Unset(IRBuilder<> &builder, Type *word)
      : pointer(loadFromRuntime(builder, "__fizz_unset_pointer", word)),
        number(loadFromRuntime(builder, "__fizz_unset_number", builder.getInt8Ty())) {}

  Value *as(IRBuilder<> &builder, Type *type) const {
    if (type->isPointerTy()) return builder.CreateIntToPtr(pointer, type);
    if (type->isIntegerTy()) return builder.CreateSExtOrTrunc(number, type);
    if (type->isFloatingPointTy()) return builder.CreateSIToFP(number, type);
    return Constant::getNullValue(type);
  }

  Value *pointer, *number;
};

// Most locals are set in the block that reads them, before it does.
bool mayBeReadUnset(const AllocaInst &local) {
  SmallDenseMap<const BasicBlock *, const Instruction *> firstUses;
  for (const Use &use : local.uses()) {
    const auto *user = cast<Instruction>(use.getUser());
    bool sets = isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex() &&
                user->getOperand(0)->getType() == local.getAllocatedType();
    if (!sets && !isa<LoadInst>(user)) return true;
    const Instruction *&first = firstUses[user->getParent()];
    if (!first || user->comesBefore(first)) first = user;
  }
  if (isa_and_nonnull<StoreInst>(firstUses.lookup(local.getParent()))) return false;
  return any_of(firstUses, [](const auto &each) { return isa<LoadInst>(each.second); });
}

}  // namespace

// Without this, a run could leave the stack.
void checkVariableArrays(Function &function) {
  Module &module = *function.getParent();
  const DataLayout &layout = module.getDataLayout();
  for (AllocaInst *local : localsOf(function)) {
    if (local->isStaticAlloca()) continue;
    IRBuilder<> builder(local);
    Type *word = builder.getIntPtrTy(layout);
    Value *count = builder.CreateZExtOrTrunc(local->getArraySize(), word);
    Value *size = ConstantInt::get(word, layout.getTypeAllocSize(local->getAllocatedType()));
    builder.CreateCall(module.getOrInsertFunction("__fizz_check_alloca", builder.getVoidTy(), word),
                       builder.CreateMul(count, size));
  }
}

// Without this, a search's run could read what the run before it left on the stack. Clearing a
// scalar is free once it is in a register; only tasks pay for clearing more, and for the search's
// guesses. Unless `always`, the function also judges, and clears its locals only while a search
// runs it.
void zeroLocals(Function &function, bool task, bool always) {
  if (function.hasFnAttribute(Attribute::SanitizeMemory)) return;
  Module &module = *function.getParent();
  bool clearsAll = task && !function.hasFnAttribute(Attribute::SanitizeAddress);
  auto sizeOf = [&](const AllocaInst *local) {
    return module.getDataLayout().getTypeAllocSize(local->getAllocatedType());
  };
  std::vector<AllocaInst *> locals = localsOf(function);
  erase_if(locals, [&](const AllocaInst *local) {
    return !local->isStaticAlloca() || sizeOf(local) > kMaxClearedBytes ||
           local->isArrayAllocation() || holdsParameter(*local) || !mayBeReadUnset(*local) ||
           !(clearsAll || local->getAllocatedType()->isSingleValueType());
  });
  if (locals.empty()) return;
  IRBuilder<> builder(hoistAllocas(function));
  if (!always) {
    Value *flag = unsanitized(builder.CreateLoad(builder.getInt8Ty(), shortcutsFlag(module)));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNotNull(flag),
                                                     &*builder.GetInsertPoint(), false));
  }
  std::optional<Unset> unset;
  if (task) unset.emplace(builder, builder.getIntPtrTy(module.getDataLayout()));
  for (AllocaInst *local : locals) {
    Type *type = local->getAllocatedType();
    if (!type->isSingleValueType()) {
      builder.CreateMemSet(local, builder.getInt8(0), sizeOf(local), local->getAlign());
      continue;
    }
    Value *value = unset ? unset->as(builder, type) : Constant::getNullValue(type);
    unsanitized(builder.CreateStore(value, local));
  }
}

bool mayOptimise(const Module &module, bool task) {
  // The optimiser would drop reads of unset values and racing accesses.
  if (usesSanitizer(module, Attribute::SanitizeMemory) ||
      usesSanitizer(module, Attribute::SanitizeThread))
    return false;
  if (!task) return true;
  bool x87 = module.getDataLayout().getPointerSize() == 4;
  size_t weight = 0;
  for (const Function &function : module) {
    // Locals would be lost over a longjmp.
    if (function.hasFnAttribute(Attribute::ReturnsTwice) ||
        function.hasFnAttribute(Attribute::SanitizeAddress))
      return false;
    if (x87 && any_of(instructions(function), hasExcessPrecision)) return false;
    for (const Instruction &instruction : instructions(function))
      weight += isa<CmpInst>(instruction) ? kComparisonWeight : 1;
  }
  return weight <= kMaxOptimisedWeight;
}

void keepUnoptimised(Function &function) {
  for (auto excluded : {Attribute::AlwaysInline, Attribute::OptimizeForSize, Attribute::MinSize})
    function.removeFnAttr(excluded);
  function.addFnAttr(Attribute::NoInline);
  function.addFnAttr(Attribute::OptimizeNone);
}

// Defines what C leaves undefined as the unoptimised code happens to: overflow wraps, and a bad
// access or division traps even when its result is unused.
void pinBehaviour(Function &function, bool keepFrame) {
  function.addFnAttr(Attribute::NullPointerIsValid);
  function.removeFnAttr(Attribute::AlwaysInline);
  if (keepFrame) {
    keepUnoptimised(function);
  } else if (!function.hasOptNone()) {
    function.removeFnAttr(Attribute::NoInline);
  }
  std::vector<Instruction *> original;
  for (Instruction &instruction : instructions(function)) original.push_back(&instruction);
  for (Instruction *instruction : original) pin(*instruction);
  for (Instruction *instruction : original) instruction->dropPoisonGeneratingFlags();
}

// Two calls of abort are two findings, each with its line. The calls in a macro all have the place
// of its use, so those after the first get a discriminator.
void keepEndingsApart(Function &function) {
  DenseMap<std::pair<const DILocation *, const Value *>, unsigned> callsAt;
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallBase>(&instruction);
    if (!call || !call->doesNotReturn()) continue;
    call->addFnAttr(Attribute::NoMerge);
    const DILocation *at = call->getDebugLoc().get();
    if (!at) continue;
    const DILocation *place = DILocation::get(at->getContext(), at->getLine(), at->getColumn(),
                                              at->getScope()->getSubprogram());
    unsigned earlier = callsAt[{place, call->getCalledOperand()}]++;
    if (earlier) call->setDebugLoc(at->cloneWithDiscriminator(earlier));
  }
}

// The leak of a block from a function such as xmalloc belongs to that function's caller. Sanitizers
// find the caller by the frame pointer, and each call must keep its own line.
void keepAllocationsApart(Function &function) {
  bool omitsFramePointer = function.getFnAttribute("frame-pointer").getValueAsString() != "all";
  if (function.getReturnType()->isPointerTy() && omitsFramePointer)
    function.addFnAttr("frame-pointer", "non-leaf");
  if (!function.hasFnAttribute(Attribute::SanitizeAddress)) return;
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallBase>(&instruction);
    if (call && call->getType()->isPointerTy()) call->addFnAttr(Attribute::NoMerge);
  }
}

}  // namespace fizz
