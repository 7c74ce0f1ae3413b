// Finds the instructions that compare vectors, or the words of something wider. Each is a site like
// a call of memcmp, which is true if all the bytes are equal.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "passes.h"

namespace fizz {
namespace {

// From MMX to AVX-512, whose 64 bytes are also the most that the runtime reports of a buffer.
constexpr uint64_t kLeastVectorBits = 64, kMostVectorBits = 512;

bool isVectorOfBytes(const Value *value) {
  auto *type = dyn_cast<FixedVectorType>(value->getType());
  if (!type || type->getScalarSizeInBits() % 8) return false;
  uint64_t bits = type->getPrimitiveSizeInBits();  // 0 for pointers
  return bits >= kLeastVectorBits && bits <= kMostVectorBits;
}

Site comparisonOfBytes(Instruction &at) {
  fizz_site kind = {FIZZ_CONDITION, FIZZ_EQUAL, FIZZ_BUFFERS, 0};
  return {kind, &at, false, nullptr, at.getOperand(0), at.getOperand(1)};
}

StringRef intrinsicName(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call ? call->getCalledFunction()->getName() : "";
}

bool testsBits(const Instruction &instruction) {
  return intrinsicName(instruction).contains(".ptest");
}

// The functions of <immintrin.h> have no lines, and no code but their one operation.
bool isIntrinsicWrapper(const Function *function) {
  return function && hasBody(*function) && function->hasFnAttribute(Attribute::AlwaysInline) &&
         !function->getSubprogram() && hasPrefix(function->getName().ltrim("_ZL0123456789"), "mm");
}

bool callsWrapperThat(const Instruction &instruction, function_ref<bool(Instruction &)> does) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && isIntrinsicWrapper(calleeOf(*call)) &&
         any_of(instructions(*calleeOf(*call)), does);
}

bool isTestForZero(const User *user) {
  const auto *test = dyn_cast<ICmpInst>(user);
  const auto *bound = test ? dyn_cast<ConstantInt>(test->getOperand(1)) : nullptr;
  return bound && bound->isZero() && test->isEquality();
}

// Follows a value through casts, local variables and ors, of which there must be one.
bool isGatheredAndTested(const Value &value, bool gathered, SmallPtrSetImpl<const Value *> &seen) {
  return any_of(value.users(), [&](const User *user) {
    if (isTestForZero(user)) return gathered;
    bool gathers = cast<Instruction>(user)->getOpcode() == Instruction::Or;
    const Value *next = gathers || isa<CastInst, LoadInst>(user) ? user : nullptr;
    if (isa<StoreInst>(user) && user->getOperand(0) == &value)
      next = dyn_cast<AllocaInst>(user->getOperand(1));
    return next && seen.insert(next).second &&
           isGatheredAndTested(*next, gathered || gathers, seen);
  });
}

}  // namespace

// Tasks that model hardware are full of such code, and it compares nothing there.
std::optional<Site> wordComparison(Instruction &at) {
  bool isWord = at.getType()->isIntegerTy(32) || at.getType()->isIntegerTy(64);
  if (at.getOpcode() != Instruction::Xor || !isWord) return std::nullopt;
  const auto *mask = dyn_cast<ConstantInt>(at.getOperand(1));
  SmallPtrSet<const Value *, 8> seen;
  if ((mask && mask->isMinusOne()) || !isGatheredAndTested(at, false, seen) ||
      isTask(*at.getModule()))
    return std::nullopt;
  return comparisonOfBytes(at);
}

bool testsBitsOfVectors(Function &function) {
  return any_of(instructions(function), [](Instruction &each) {
    return testsBits(each) || callsWrapperThat(each, testsBits);
  });
}

std::optional<Site> vectorComparison(Instruction &at, bool withXors) {
  if (at.getNumOperands() < 2 || !isVectorOfBytes(at.getOperand(0))) return std::nullopt;
  Site site = comparisonOfBytes(at);
  StringRef name = intrinsicName(at);
  if (name.contains(".ptestz"))
    site.formula = Formula::kBitsCleared;
  else if (name.contains(".ptestc"))
    site.formula = Formula::kBitsSet;
  else if (name.contains(".pcmpestr"))
    site.right = at.getOperand(2);
  else if (!name.contains(".pcmpistr") && !(isa<CmpInst>(at) && cast<CmpInst>(at).isEquality()) &&
           !(withXors && at.getOpcode() == Instruction::Xor))
    return std::nullopt;
  return site;
}

// Otherwise all the calls of _mm_cmpeq_epi8 would share one site, which has no place in the source.
void inlineVectorComparisons(Module &module) {
  if (none_of(module, [](const Function &each) { return isIntrinsicWrapper(&each); })) return;
  SmallPtrSet<Function *, 8> inlined;
  for (Function &function : module) {
    if (isIntrinsicWrapper(&function) || isExcluded(function)) continue;
    bool withXors = testsBitsOfVectors(function);
    auto compares = [&](Instruction &each) { return vectorComparison(each, withXors).has_value(); };
    std::vector<CallInst *> calls;
    for (Instruction &instruction : instructions(function))
      if (callsWrapperThat(instruction, compares)) calls.push_back(cast<CallInst>(&instruction));
    for (CallInst *call : calls) {
      inlined.insert(calleeOf(*call));
      InlineFunctionInfo info;
      InlineFunction(*call, info);
    }
  }
  for (Function *wrapper : inlined)
    if (wrapper->use_empty()) wrapper->eraseFromParent();
}

}  // namespace fizz
