#include "values.h"

#include <llvm/IR/IntrinsicInst.h>

namespace fizz {
namespace {

// How many operators and assignments a value is followed through. Few expressions have more.
constexpr int kMostLinks = 12;

bool isStepOf(const AllocaInst &local, Value *value) {
  if (isa<TruncInst>(value)) value = cast<TruncInst>(value)->getOperand(0);
  auto *step = dyn_cast<BinaryOperator>(value);
  if (!step || !isa<Constant>(step->getOperand(1))) return false;
  return (step->getOpcode() == Instruction::Add || step->getOpcode() == Instruction::Sub) &&
         getLoadStorePointerOperand(withoutExtension(step->getOperand(0))) == &local;
}

bool isCompared(const Value &value) {
  return any_of(value.users(), [](const User *user) {
    return isa<ICmpInst>(user) || (isa<CastInst, BinaryOperator>(user) && isCompared(*user));
  });
}

// Up to LLVM 14, the marks take a cast of the address.
bool onlyMarksLifetime(const User *user) {
  if (isa<BitCastInst>(user)) return all_of(user->users(), onlyMarksLifetime);
  return cast<Instruction>(user)->isLifetimeStartOrEnd();
}

std::unique_ptr<Variable> describeVariable(AllocaInst &local) {
  auto variable = std::make_unique<Variable>();
  for (User *user : local.users()) {
    auto *store = dyn_cast<StoreInst>(user);
    Type *type = store ? store->getValueOperand()->getType() : user->getType();
    if (onlyMarksLifetime(user)) continue;
    if (getLoadStorePointerOperand(user) != &local || type != local.getAllocatedType())
      return nullptr;
    if (!store)
      variable->compared |= isCompared(*user);
    else if (isStepOf(local, store->getValueOperand()))
      variable->steps = true;
    else
      variable->stores.push_back(store);
  }
  return variable;
}

}  // namespace

Value *withoutExtension(Value *value) {
  while (isa<ZExtInst, SExtInst>(value)) value = cast<Instruction>(value)->getOperand(0);
  return value;
}

const Variable *Values::variableOf(Value *value) {
  auto *load = dyn_cast<LoadInst>(value);
  auto *local = load ? dyn_cast<AllocaInst>(load->getPointerOperand()) : nullptr;
  if (!local) return nullptr;
  auto [entry, isNew] = variables.try_emplace(local);
  if (isNew) entry->second = describeVariable(*local);
  return entry->second.get();
}

uint64_t Values::largest(Value *value, int depth) {
  unsigned width = value->getType()->getIntegerBitWidth();
  if (width > 64) return UINT64_MAX;
  if (auto *constant = dyn_cast<ConstantInt>(value)) return constant->getZExtValue();
  uint64_t any = maxUIntN(width);
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || depth > kMostLinks) return any;
  // A value that depends on itself finds this first entry.
  auto [known, isNew] = bounds.try_emplace(value, any);
  if (!isNew) return known->second;
  uint64_t bound = std::min(any, largestResult(*instruction, any, depth + 1));
  return bounds[value] = bound;
}

uint64_t Values::largestResult(Instruction &instruction, uint64_t any, int depth) {
  auto operand = [&](unsigned i) { return largest(instruction.getOperand(i), depth); };
  auto mayBeNegative = [&](unsigned i) {
    unsigned width = instruction.getOperand(i)->getType()->getIntegerBitWidth();
    return width > 64 || operand(i) > maxUIntN(width) / 2;
  };
  auto shift = [&] { return std::min<uint64_t>(operand(1), 63); };
  auto shifted = [&] {
    return operand(0) >> (isa<Constant>(instruction.getOperand(1)) ? shift() : 0);
  };
  switch (instruction.getOpcode()) {
    case Instruction::Trunc:
    case Instruction::ZExt:
      return operand(0);
    case Instruction::SExt:
      return mayBeNegative(0) ? any : operand(0);
    case Instruction::And:
      return std::min(operand(0), operand(1));
    case Instruction::Add:
    case Instruction::Or:
    case Instruction::Xor:
      return SaturatingAdd(operand(0), operand(1));
    case Instruction::Mul:
      return SaturatingMultiply(operand(0), operand(1));
    case Instruction::Shl:
      return SaturatingMultiply(operand(0), uint64_t{1} << shift());
    case Instruction::LShr:
      return shifted();
    case Instruction::AShr:
      return mayBeNegative(0) ? any : shifted();
    case Instruction::URem:
      return operand(1) - 1;
    case Instruction::SRem:
      return mayBeNegative(0) ? any : operand(1) - 1;
    default:
      break;
  }
  const Variable *variable = variableOf(&instruction);
  if (!variable || variable->steps) return any;
  uint64_t bound = 0;
  for (StoreInst *store : variable->stores)
    bound = std::max(bound, largest(store->getValueOperand(), depth));
  return bound;
}

bool Values::mayBeInput(Value *value, int depth) {
  if (isa<Constant>(value)) return false;
  const Variable *variable = variableOf(value);
  if (depth > kMostLinks || !(variable || isa<CastInst, BinaryOperator>(value))) return true;
  auto [known, isNew] = inputs.try_emplace(value, false);
  if (!isNew) return known->second;
  auto check = [&](Value *source) { return mayBeInput(source, depth + 1); };
  auto checkStore = [&](StoreInst *store) { return check(store->getValueOperand()); };
  bool result =
      variable ? !(variable->steps && variable->compared) && any_of(variable->stores, checkStore)
               : any_of(cast<Instruction>(value)->operands(), check);
  return inputs[value] = result;
}

}  // namespace fizz
