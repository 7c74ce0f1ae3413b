// Rewrites the code: a marker or a probe for each site, and the context around each call.
// server/target/abi/module.h describes the scheme, and markers.cpp what becomes of a marker.
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "passes.h"

namespace fizz {
namespace {

class Injector {
 public:
  explicit Injector(Module &module)
      : module(module),
        checksRaces(usesSanitizer(module, Attribute::SanitizeThread)),
        builder(module.getContext()),
        bytePointer(pointerTo(builder.getInt8Ty())),
        word(module.getDataLayout().getIntPtrType(module.getContext())),
        rarely(MDBuilder(module.getContext()).createBranchWeights(1, 100)) {}

  void inject(const FunctionSites &each, const Contexts &contexts) {
    Function &function = *each.function;
    std::vector<CallBase *> calls;
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction); call && contexts.offsets.count(call))
        calls.push_back(call);
    if (calls.empty() && each.sites.empty()) return;

    // MemorySanitizer would take a probe's result for set, whatever it compared.
    compact = each.compact && !function.hasFnAttribute(Attribute::SanitizeMemory);
    builder.SetInsertPoint(hoistAllocas(function));
    frameVariable = locateFrame();
    frame = shared(builder.CreateLoad(builder.getInt32Ty(), frameVariable));
    counters = each.sites.empty() ? nullptr : locateCounters(each);
    for (CallBase *call : calls)
      if (contexts.tailCalls.contains(call)) jumpWhenDeep(*call);
    for (size_t i = 0; i < each.sites.size(); i++) {
      uint8_t flags = each.sites[i].kind.flags;
      if (!(flags & FIZZ_SITE_DISPATCHED)) injectSite(each.sites[i], 2 * i);
      if (flags & FIZZ_SITE_FIRST_CASE)
        injectSwitch(ArrayRef<Site>(each.sites).drop_front(i), 2 * i);
    }
    for (CallBase *call : calls) bracket(*call, contexts.offsets.lookup(call));
  }

 private:
  template <typename Access>
  Access *shared(Access *access) {
    return sharedByThreads(access, checksRaces);
  }

  // For what the runtime sets before the code runs: inlined functions can share one load.
  Value *loadFixed(Type *type, Value *address) {
    LoadInst *load = unsanitized(builder.CreateLoad(type, address));
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(module.getContext(), {}));
    return load;
  }

  Value *locateFrame() {
    if (!mayBeInLibrary(module))
      return runtimeVariable(module, "__fizz_frame", builder.getInt32Ty());
    Type *address = pointerTo(builder.getInt32Ty());
    GlobalVariable *variable = runtimeVariable(module, "__fizz_frame_address", address);
    variable->setVisibility(GlobalValue::HiddenVisibility);
    return loadFixed(address, variable);
  }

  Value *locateCounters(const FunctionSites &each) {
    Value *base = loadFixed(
        bytePointer, builder.CreateStructGEP(each.descriptor->getValueType(), each.descriptor, 0));
    Value *slot = builder.getInt32(each.firstSlot);
    if (each.copies > 1) {
      Value *copy = builder.CreateAnd(builder.CreateLShr(frame, FIZZ_DEPTH_BITS), each.copies - 1);
      slot =
          builder.CreateAdd(slot, builder.CreateMul(copy, builder.getInt32(2 * each.sites.size())));
    }
    return builder.CreateGEP(builder.getInt8Ty(), base, builder.CreateZExt(slot, word));
  }

  // Down to the depth that a finding shows, a tail call keeps its caller's frame and its context.
  // Below that a copy of it runs, with nothing around it.
  void jumpWhenDeep(CallBase &call) {
    constexpr uint32_t kShownDepth = 64;
    builder.SetInsertPoint(&call);
    Value *depth = builder.CreateAnd(frame, (1 << FIZZ_DEPTH_BITS) - 1);
    Instruction *deep = nullptr, *shallow = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateICmpUGE(depth, builder.getInt32(kShownDepth)),
                                  &call, &deep, &shallow, rarely);
    Instruction *rest = call.getNextNode();
    call.moveBefore(*shallow->getParent(), shallow->getIterator());
    builder.SetInsertPoint(deep);
    Instruction *jump = builder.Insert(call.clone());
    if (call.use_empty()) return;
    builder.SetInsertPoint(rest);
    PHINode *result = builder.CreatePHI(call.getType(), 2);
    call.replaceAllUsesWith(result);
    result->addIncoming(jump, deep->getParent());
    result->addIncoming(&call, shallow->getParent());
  }

  // The frame is restored from a local, so it survives longjmp and exceptions.
  void bracket(CallBase &call, uint32_t offset) {
    builder.SetInsertPoint(&call);
    Value *inner = builder.CreateAdd(frame, builder.getInt32(offset << FIZZ_DEPTH_BITS | 1));
    shared(builder.CreateStore(inner, frameVariable));
    auto restoreAt = [&](Instruction *before) {
      builder.SetInsertPoint(before);
      shared(builder.CreateStore(frame, frameVariable));
    };
    if (!call.isTerminator())
      restoreAt(call.getNextNode());
    else
      for (BasicBlock *next : successors(&call)) restoreAt(&*next->getFirstInsertionPt());
  }

  Value *outcomeOf(const Site &site) {
    if (site.condition) return site.condition;
    if (comparesVectors(site)) return allLanesEqual(site.left, site.right);
    if (site.kind.operands == FIZZ_BUFFERS)  // strstr returns a pointer, the others a difference
      return site.at->getType()->isPointerTy() ? builder.CreateIsNotNull(site.at)
                                               : builder.CreateIsNull(site.at);
    if (!site.left) return builder.getTrue();
    return builder.CreateICmp(testOf(site), site.left, site.right);
  }

  // The comparison of a fault or a hazard, which the program itself does not make.
  static CmpInst::Predicate testOf(const Site &site) {
    if (site.kind.predicate == FIZZ_EQUAL) return CmpInst::ICMP_EQ;
    auto test = CmpInst::ICMP_UGE;
    if (site.kind.predicate == FIZZ_GREATER) test = CmpInst::ICMP_UGT;
    if (site.kind.predicate == FIZZ_LESS) test = CmpInst::ICMP_ULT;
    return hasSign(site) ? ICmpInst::getSignedPredicate(test) : test;
  }

  static bool hasSign(const Site &site) {
    return site.kind.operands == FIZZ_SIGNED || site.kind.operands == FIZZ_WIDE_SIGNED;
  }

  // Words that are compared as bytes count too.
  static bool comparesVectors(const Site &site) {
    return site.kind.operands == FIZZ_BUFFERS && !site.left->getType()->isPointerTy();
  }

  // Programs often leave the lanes past the end of their data unset.
  Value *allLanesEqual(Value *left, Value *right) {
    Value *lanes = builder.CreateFreeze(builder.CreateICmpNE(left, right));
    unsigned count = cast<FixedVectorType>(lanes->getType())->getNumElements();
    return builder.CreateIsNull(builder.CreateBitCast(lanes, builder.getIntNTy(count)));
  }

  // Brings the operands of a hazard, or of a comparison of vectors, to one type.
  void convertOperands(Site &site) {
    if (comparesVectors(site)) {
      uint64_t bytes = site.left->getType()->getPrimitiveSizeInBits() / 8;
      for (Value **operand : {&site.left, &site.right})
        *operand =
            builder.CreateBitCast(*operand, FixedVectorType::get(builder.getInt8Ty(), bytes));
    } else if (site.kind.role == FIZZ_HAZARD) {
      unsigned width = 32;
      for (Value *operand : {site.left, site.right, site.size})
        if (operand) width = std::max(width, operand->getType()->getIntegerBitWidth());
      for (Value **operand : {&site.left, &site.right, &site.size})
        if (*operand) *operand = bitsOf(*operand, site, width);
    }
  }

  void applyFormula(Site &site) {
    switch (site.formula) {
      case Formula::kPlain:
        break;
      case Formula::kRoom:
        site.right = builder.CreateSub(site.right, site.size);
        break;
      case Formula::kElements:
        site.right = builder.CreateUDiv(site.right, site.size);
        break;
      case Formula::kProduct:
        site.left = builder.CreateMul(site.left, site.size);
        break;
      case Formula::kBitsCleared:
        site.right = builder.CreateAnd(site.left, builder.CreateNot(site.right));
        break;
      case Formula::kBitsSet:
        site.right = builder.CreateOr(site.left, site.right);
        break;
    }
  }

  void injectSite(Site site, uint64_t slot) {
    builder.SetInsertPoint(site.after ? site.at->getNextNode() : site.at);
    builder.SetCurrentDebugLocation(site.at->getDebugLoc());
    convertOperands(site);
    applyFormula(site);
    Value *offset = ConstantInt::get(word, slot);
    if (compact && fitsProbe(site))
      return callProbe(site, builder.CreateGEP(builder.getInt8Ty(), counters, offset));
    Marker marker = {counters, offset, outcomeOf(site), frame};
    describeOperands(site, marker);
    addMarker(builder, marker);
  }

  // The switch's cases are at the front of `sites`.
  void injectSwitch(ArrayRef<Site> sites, uint64_t slot) {
    SwitchInst *dispatch = restoreSwitch(sites);
    builder.SetInsertPoint(dispatch);
    Value *offset = builder.CreateZExt(lookUpCaseSlot(builder, *dispatch), word);
    Marker marker = {counters, builder.CreateAdd(offset, ConstantInt::get(word, slot)),
                     builder.getFalse(), frame, "__fizz_hit_case"};
    marker.operands = {builder.CreateSExt(dispatch->getCondition(), builder.getInt64Ty()),
                       builder.CreatePointerCast(listLabels(*dispatch), bytePointer)};
    addMarker(builder, marker);
  }

  bool fitsProbe(const Site &site) const {
    if (site.kind.operands == FIZZ_NO_OPERANDS) return site.kind.role != FIZZ_ERROR;
    return (site.kind.operands == FIZZ_SIGNED || site.kind.operands == FIZZ_UNSIGNED) &&
           module.getDataLayout().getTypeSizeInBits(site.left->getType()) <= 32;
  }

  // Unoptimised, the inline counter is five times the code of this call, and no faster. The probe
  // also does the comparison, so that no value has to be kept across it.
  void callProbe(const Site &site, Value *pair) {
    auto *compare = dyn_cast<ICmpInst>(site.at);
    auto predicate = testOf(site);
    Value *left = nullptr, *right = builder.getInt32(0);
    if (site.kind.operands == FIZZ_NO_OPERANDS) {
      compare = nullptr;
      predicate = CmpInst::ICMP_NE;
      left = builder.CreateZExt(outcomeOf(site), builder.getInt32Ty());
    } else {
      left = bitsOf(site.left, site, 32);
      right = bitsOf(site.right, site, 32);
    }
    if (compare) predicate = compare->getPredicate();
    CallInst *call =
        builder.CreateCall(module.getOrInsertFunction(
                               ("__fizz_probe_" + CmpInst::getPredicateName(predicate)).str(),
                               builder.getInt8Ty(), bytePointer, left->getType(), right->getType()),
                           {pair, left, right});
    call->setDoesNotThrow();
    if (word->getBitWidth() == 32)
      for (unsigned i = 0; i < call->arg_size(); i++) call->addParamAttr(i, Attribute::InReg);
    // A branch on a truncation can fall through, where one on a returned i1 always jumps.
    if (compare) compare->replaceAllUsesWith(builder.CreateTrunc(call, builder.getInt1Ty()));
  }

  Value *bitsOf(Value *value, const Site &site, unsigned width) {
    Type *type = value->getType();
    if (type->isPointerTy()) value = builder.CreatePtrToInt(value, word);
    if (type->isFloatingPointTy())
      value = builder.CreateBitCast(value, builder.getIntNTy(type->getScalarSizeInBits()));
    return builder.CreateIntCast(value, builder.getIntNTy(width), hasSign(site));
  }

  // Chooses the marker's hook, and gives it the operands that this takes.
  void describeOperands(const Site &site, Marker &marker) {
    if (site.kind.operands == FIZZ_NO_OPERANDS) {
      marker.hook = site.kind.role == FIZZ_ERROR ? kErrorHook : "__fizz_hit";
      return;
    }
    if (comparesVectors(site)) {
      unsigned bytes = cast<FixedVectorType>(site.left->getType())->getNumElements();
      marker.hook = std::string(kBuffersHook) + "." + std::to_string(bytes);
      marker.operands = {site.left, site.right, ConstantInt::get(word, bytes)};
      return;
    }
    if (site.kind.operands == FIZZ_BUFFERS) {
      Value *size =
          site.size ? builder.CreateZExtOrTrunc(site.size, word) : Constant::getAllOnesValue(word);
      Value *left = site.left;
      if (site.leftIsObject)
        left = unsanitized(builder.CreateLoad(
            bytePointer, builder.CreatePointerCast(left, pointerTo(bytePointer))));
      marker.hook = kBuffersHook;
      marker.operands = {builder.CreatePointerCast(left, bytePointer),
                         builder.CreatePointerCast(site.right, bytePointer), size};
      return;
    }
    uint64_t bits = module.getDataLayout().getTypeSizeInBits(site.left->getType());
    unsigned width = std::max<unsigned>(32, PowerOf2Ceil(bits));
    marker.hook = "__fizz_hit" + std::to_string(width);
    for (Value *operand : {site.left, site.right}) {
      Value *value = bitsOf(operand, site, width);
      if (width <= 64) {
        marker.operands.push_back(value);
        continue;
      }
      marker.operands.push_back(builder.CreateTrunc(value, builder.getInt64Ty()));
      marker.operands.push_back(
          builder.CreateTrunc(builder.CreateLShr(value, 64), builder.getInt64Ty()));
    }
  }

  Module &module;
  bool checksRaces;
  IRBuilder<> builder;
  PointerType *bytePointer;
  IntegerType *word;
  MDNode *rarely;
  bool compact = false;
  Value *frameVariable = nullptr;
  Value *frame = nullptr;     // the current function's
  Value *counters = nullptr;  // the current function's, for its context
};

}  // namespace

void inject(Module &module, const std::vector<FunctionSites> &functions, const Contexts &contexts) {
  Injector injector(module);
  for (const FunctionSites &each : functions) injector.inject(each, contexts);
}

}  // namespace fizz
