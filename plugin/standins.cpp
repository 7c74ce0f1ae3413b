// Lets the runtime put a function of its own in the place of a call, to make an allocation fail or
// to skip a wait. Unless a search wants that, the call costs one more test and goes where it did.
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <optional>

#include "passes.h"

namespace fizz {
namespace {

// The allocators that redirects.cpp sends to the runtime are here for the modules in which it
// cannot.
constexpr std::pair<fizz_call, const char *> kKnownCalls[] = {
    {FIZZ_CALL_ALLOCATOR,
     "malloc calloc realloc strdup strndup wcsdup reallocarray aligned_alloc memalign valloc "
     "pvalloc _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t _ZnwjRKSt9nothrow_t _ZnajRKSt9nothrow_t "
     "_ZnwmSt11align_val_tRKSt9nothrow_t _ZnamSt11align_val_tRKSt9nothrow_t "
     "_ZnwjSt11align_val_tRKSt9nothrow_t _ZnajSt11align_val_tRKSt9nothrow_t"},
    {FIZZ_CALL_POSIX_MEMALIGN, "posix_memalign"},
    {FIZZ_CALL_ASPRINTF, "asprintf vasprintf __asprintf_chk __vasprintf_chk"},
    {FIZZ_CALL_SLEEP, "sleep"},
    {FIZZ_CALL_USLEEP, "usleep"},
    {FIZZ_CALL_NANOSLEEP, "nanosleep"},
    {FIZZ_CALL_CLOCK_NANOSLEEP, "clock_nanosleep"},
    {FIZZ_CALL_POLL, "poll"},
    {FIZZ_CALL_SELECT, "select"},
};

StringMap<fizz_call> knownCalls() {
  StringMap<fizz_call> calls;
  for (auto [call, names] : kKnownCalls) {
    SmallVector<StringRef> list;
    StringRef(names).split(list, ' ');
    for (StringRef name : list) calls[name] = call;
  }
  return calls;
}

bool isSize(const Type *type, const Module &module) {
  return type->isIntegerTy(module.getDataLayout().getPointerSizeInBits());
}

// That of malloc, calloc, realloc or strdup.
bool hasAllocatorsType(const CallBase &call) {
  const FunctionType *type = call.getFunctionType();
  const Module &module = *call.getModule();
  unsigned count = type->getNumParams();
  if (!type->getReturnType()->isPointerTy() || count < 1 || count > 2) return false;
  const Type *first = type->getParamType(0);
  return (first->isPointerTy() || isSize(first, module)) &&
         (count == 1 || isSize(type->getParamType(1), module));
}

// In a whole program, a pointer to malloc already leads to the runtime.
std::optional<fizz_call> classify(const CallBase &call, bool whole) {
  static const StringMap<fizz_call> known = knownCalls();
  if (call.isInlineAsm() || call.isMustTailCall()) return std::nullopt;
  const Function *callee = calleeOf(call);
  if (!callee && !whole && hasAllocatorsType(call)) return FIZZ_CALL_UNKNOWN;
  if (!callee || !callee->isDeclaration() || !known.count(callee->getName())) return std::nullopt;
  return known.lookup(callee->getName());
}

// A call of realloc for no bytes frees its block, so it must not fail.
Value *asksForNothing(IRBuilder<> &builder, CallBase &call) {
  Value *nothing = builder.getFalse();
  for (unsigned i = 0; i < call.getFunctionType()->getNumParams(); i++) {
    Value *argument = call.getArgOperand(i);
    if (isSize(argument->getType(), *call.getModule()))
      nothing = builder.CreateOr(builder.CreateIsNull(argument), nothing);
  }
  return builder.CreateZExt(nothing, builder.getInt32Ty());
}

void askRuntime(CallBase &call, fizz_call kind) {
  Module &module = *call.getModule();
  IRBuilder<> builder(&call);
  auto *flag =
      cast<GlobalVariable>(module.getOrInsertGlobal("__fizz_has_stand_ins", builder.getInt8Ty()));
  flag->setVisibility(GlobalValue::HiddenVisibility);
  Value *asks = builder.CreateIsNotNull(unsanitized(builder.CreateLoad(builder.getInt8Ty(), flag)));
  BasicBlock *before = call.getParent();
  MDNode *rarely = MDBuilder(module.getContext()).createBranchWeights(1, 2000);
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(asks, &call, false, rarely));

  Type *address = pointerTo(builder.getInt8Ty()), *number = builder.getInt32Ty();
  Value *callee = call.getCalledOperand();
  CallInst *answer = builder.CreateCall(
      module.getOrInsertFunction("__fizz_stand_in", address, address, number, number),
      {builder.CreatePointerCast(callee, address), builder.getInt32(kind),
       asksForNothing(builder, call)});
  answer->setDoesNotThrow();
  Value *standIn = builder.CreatePointerCast(answer, callee->getType());

  PHINode *chosen = IRBuilder<>(&call).CreatePHI(callee->getType(), 2);
  chosen->addIncoming(callee, before);
  chosen->addIncoming(standIn, answer->getParent());
  call.setCalledOperand(chosen);
}

}  // namespace

void allowStandIns(Module &module, bool whole) {
  for (Function &function : module) {
    std::vector<std::pair<CallBase *, fizz_call>> calls;
    for (Instruction &instruction : instructions(function)) {
      auto *call = dyn_cast<CallBase>(&instruction);
      std::optional<fizz_call> kind = call ? classify(*call, whole) : std::nullopt;
      if (kind) calls.emplace_back(call, *kind);
    }
    if (!calls.empty()) hoistAllocas(function);
    for (auto [call, kind] : reverse(calls)) askRuntime(*call, kind);
  }
}

}  // namespace fizz
