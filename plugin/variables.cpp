// Finds the small variables that hold the state of a state machine: integers that the program sets
// and then compares with constants. The runtime treats a new combination of them as progress.
#include <set>

#include "passes.h"

namespace fizz {
namespace {

// The runtime looks at all of them at every read.
constexpr size_t kMaxVariables = 256, kMaxCuts = 64;

struct Usage {
  bool escapes = false, holdsInput = false, onlyConstants = true, read = false;
  std::set<int64_t> constants;  // that are stored
  std::set<int32_t> cuts;       // where a comparison's outcome changes
  std::vector<StoreInst *> stores;
};

void addCuts(const Value *value, std::set<int32_t> &cuts) {
  for (const User *user : value->users()) {
    if (isa<SExtInst>(user) || isa<ZExtInst>(user)) addCuts(user, cuts);
    const auto *compare = dyn_cast<ICmpInst>(user);
    if (!compare) continue;
    bool onLeft = compare->getOperand(0) == value;
    const auto *constant = dyn_cast<ConstantInt>(compare->getOperand(onLeft ? 1 : 0));
    if (!constant || !constant->getValue().isSignedIntN(31)) continue;
    auto bound = static_cast<int32_t>(constant->getSExtValue());
    auto predicate = onLeft ? compare->getPredicate() : compare->getSwappedPredicate();
    bool boundIsBelow = ICmpInst::isGT(predicate) || ICmpInst::isLE(predicate);
    if (!boundIsBelow) cuts.insert(bound);
    if (boundIsBelow || compare->isEquality()) cuts.insert(bound + 1);
  }
}

bool isInput(const Value *value) {
  while (const auto *cast = dyn_cast<CastInst>(value)) value = cast->getOperand(0);
  const auto *call = dyn_cast<CallBase>(value);
  return call && isInputFunction(calleeOf(*call));
}

Usage usageOf(Value &variable) {
  Usage usage;
  for (User *user : variable.users()) {
    auto *store = dyn_cast<StoreInst>(user);
    if (isa<LoadInst>(user)) {
      usage.read = true;
      addCuts(user, usage.cuts);
    } else if (store && store->getPointerOperand() == &variable &&
               store->getValueOperand()->getType()->isIntegerTy()) {
      usage.stores.push_back(store);
      usage.holdsInput |= isInput(store->getValueOperand());
      if (const auto *constant = dyn_cast<ConstantInt>(store->getValueOperand()))
        usage.constants.insert(constant->getValue().getLimitedValue());
      else
        usage.onlyConstants = false;
    } else {
      usage.escapes = true;
    }
  }
  return usage;
}

bool isSmallInteger(const Type *type) {
  return type->isIntegerTy(8) || type->isIntegerTy(16) || type->isIntegerTy(32);
}

bool readsInput(const Function &function) {
  return any_of(instructions(function), [](const Instruction &each) { return isInput(&each); });
}

// A local lives where the runtime cannot find it, so its stores are repeated to a global.
GlobalVariable *mirror(AllocaInst &local, const Usage &usage) {
  GlobalVariable *global = addGlobal(
      *local.getModule(), Constant::getNullValue(local.getAllocatedType()), false, "mirror");
  for (StoreInst *store : usage.stores)
    unsanitized(IRBuilder<>(store).CreateStore(store->getValueOperand(), global));
  return global;
}

}  // namespace

std::vector<StateVariable> findStateVariables(Module &module) {
  std::vector<StateVariable> found;
  for (GlobalVariable &global : module.globals()) {
    if (global.isDeclaration() || global.isThreadLocal() || !isSmallInteger(global.getValueType()))
      continue;
    Usage usage = usageOf(global);
    if (usage.escapes || usage.holdsInput || usage.stores.empty() || !usage.read) continue;
    if (usage.onlyConstants)
      found.push_back({&global, {}});
    else if (!usage.cuts.empty() && usage.cuts.size() <= kMaxCuts)
      found.push_back({&global, {usage.cuts.begin(), usage.cuts.end()}});
  }
  for (Function &function : module) {
    if (!hasBody(function) || !readsInput(function)) continue;
    for (Instruction &instruction : function.getEntryBlock()) {
      auto *local = dyn_cast<AllocaInst>(&instruction);
      if (!local || !isSmallInteger(local->getAllocatedType())) continue;
      Usage usage = usageOf(*local);
      if (!usage.escapes && usage.onlyConstants && usage.constants.size() > 1 &&
          !usage.cuts.empty())
        found.push_back({mirror(*local, usage), {}});
    }
  }
  if (found.size() > kMaxVariables) found.resize(kMaxVariables);
  return found;
}

}  // namespace fizz
