// Finds the hazards of a function: the lengths, sizes and offsets that an input may push too far,
// and the arithmetic behind them that may wrap. They only guide the search, so a wrong guess here
// costs time, but changes no result.
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include <optional>

#include "passes.h"
#include "values.h"

namespace fizz {
namespace {

// The bound where the object's size is unknown. As an int, anything above it is negative.
constexpr uint64_t kFarOut = INT32_MAX;
// Random mutation soon tries every value of a byte, and many are indices into tables in hot loops.
constexpr uint64_t kLargestByte = UINT8_MAX;
// How many casts, offsets and assignments a pointer is followed through. Few have more.
constexpr int kMostPointerLinks = 8;

// Which arguments of a function such as memcpy are its buffers and their length.
struct Transfer {
  unsigned buffer, otherBuffer, length;
};

std::optional<Transfer> transferOf(const CallBase &call) {
  if (isa<MemIntrinsic>(call)) return Transfer{0, isa<MemSetInst>(call) ? 0U : 1U, 2};
  const Function *callee = calleeOf(call);
  // Under _FORTIFY_SOURCE, clang calls a copy such as memcpy.inline.
  StringRef name = callee ? callee->getName().split('.').first : "";
  auto isAmong = [&](std::initializer_list<StringRef> names) { return is_contained(names, name); };
  if (isAmong({"memcpy", "memmove", "mempcpy", "memcmp", "bcmp"})) return Transfer{0, 1, 2};
  if (isAmong({"memset", "memchr", "strncpy", "strncat", "fread", "fwrite"}))
    return Transfer{0, 0, 2};
  if (isAmong({"bzero", "snprintf", "vsnprintf", "fgets"})) return Transfer{0, 0, 1};
  if (isAmong({"read", "pread", "write"})) return Transfer{1, 1, 2};
  return std::nullopt;
}

// Most programs have allocators of their own, and some call them through a variable.
bool looksLikeAllocation(const CallBase &call) {
  const Value *callee = call.getCalledOperand()->stripPointerCasts();
  if (isa<LoadInst>(callee)) callee = cast<LoadInst>(callee)->getPointerOperand();
  StringRef name = isa<GlobalValue>(callee) ? callee->getName() : "";
  return call.getType()->isPointerTy() &&
         (name.contains_insensitive("alloc") || hasPrefix(name, "_Zna") || hasPrefix(name, "_Znw"));
}

bool isWordOrLess(const Value *value) {
  return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() <= 64;
}

bool isWrittenThrough(const Value &pointer) {
  return any_of(pointer.users(), [&](const User *user) {
    if (isa<BitCastInst, GetElementPtrInst>(user)) return isWrittenThrough(*user);
    return isa<StoreInst>(user) && getLoadStorePointerOperand(user) == &pointer;
  });
}

// The object that a pointer points into.
struct Extent {
  Value *bytes = nullptr;   // null if the object is unknown
  Value *offset = nullptr;  // in bytes; null at the object's start
};

class HazardFinder {
 public:
  explicit HazardFinder(Function &function)
      : function(function), layout(function.getParent()->getDataLayout()) {}

  Hazards find() {
    for (Instruction &instruction : instructions(function)) {
      if (instruction.getMetadata("nosanitize")) continue;
      if (auto *call = dyn_cast<CallBase>(&instruction)) addCallOf(*call);
      if (auto *address = dyn_cast<GetElementPtrInst>(&instruction)) addOffset(*address);
      if (auto *local = dyn_cast<AllocaInst>(&instruction)) addSize(*local, local->getArraySize());
    }
    for (Instruction &instruction : instructions(function))
      if (auto *check = dyn_cast<ICmpInst>(&instruction); check && check->isRelational())
        for (Value *operand : check->operands()) addCheckOfSize(operand);
    return std::move(found);
  }

 private:
  // The outcome of a new site is `left > right` between unsigned numbers.
  Site &add(Instruction &at, Value *left, Value *right) {
    fizz_site kind = {FIZZ_HAZARD, FIZZ_GREATER, FIZZ_UNSIGNED, 0};
    return found[&at].emplace_back(Site{kind, &at, false, nullptr, left, right});
  }

  // Sites of 32 bits are the cheaper ones.
  Constant *number(uint64_t value) {
    unsigned width = value > UINT32_MAX ? 64 : 32;
    return ConstantInt::get(IntegerType::get(function.getContext(), width), value);
  }

  bool varies(Value *value) { return isWordOrLess(value) && values.mayBeInput(value); }

  bool mayExceed(Value *value, Value *bound) {
    auto *constant = dyn_cast<ConstantInt>(bound);
    return !constant || values.largest(value) > constant->getLimitedValue();
  }

  void addCallOf(CallBase &call) {
    if (auto transfer = transferOf(call); transfer && transfer->length < call.arg_size())
      addLength(call, *transfer);
    else if (looksLikeAllocation(call))
      for (Value *argument : call.args()) addSize(call, argument);
  }

  void addSize(Instruction &at, Value *size) {
    if (!varies(size)) return;
    if (values.largest(size) > kLargestByte) add(at, withoutExtension(size), number(kFarOut));
    traceSize(size);
  }

  void addLength(CallBase &call, Transfer transfer) {
    Value *length = call.getArgOperand(transfer.length);
    if (!varies(length)) return;
    Extent extent = extentOf(call.getArgOperand(transfer.buffer), call);
    if (!extent.bytes) extent = extentOf(call.getArgOperand(transfer.otherBuffer), call);
    if (!extent.bytes) return addSize(call, length);
    traceSize(length);
    if (!extent.offset && !mayExceed(length, extent.bytes)) return;
    Site &site = add(call, withoutExtension(length), extent.bytes);
    site.size = extent.offset;
    if (extent.offset) site.formula = Formula::kRoom;
  }

  // An index into an array is a fault, and not found here. This is p[i] and p + i.
  void addOffset(GetElementPtrInst &address) {
    if (address.getNumIndices() != 1 || !isWordOrLess(address.getOperand(1))) return;
    Value *index = withoutExtension(address.getOperand(1));
    const Variable *variable = values.variableOf(index);
    bool appendsUnchecked =
        variable && variable->steps && !variable->compared && isWrittenThrough(address);
    if (!appendsUnchecked && !varies(index)) return;
    noteOffsetVariables(index);

    Extent extent = extentOf(address.getPointerOperand(), address);
    uint64_t each = sizeOf(address.getSourceElementType());
    if (extent.bytes && !extent.offset && each) {
      Site &site = add(address, index, extent.bytes);
      site.kind.predicate = FIZZ_GREATER_OR_EQUAL;
      site.formula = Formula::kElements;
      site.size = number(each);
    } else if (values.largest(address.getOperand(1)) > kLargestByte) {
      add(address, index, number(kFarOut));
    }
  }

  uint64_t sizeOf(Type *type) const { return layout.getTypeAllocSize(type).getKnownMinValue(); }

  // All of the result's values are computed before `use`.
  Extent extentOf(Value *pointer, Instruction &use, int depth = 0) {
    if (depth > kMostPointerLinks) return {};
    if (auto *cast = dyn_cast<BitCastOperator>(pointer))
      return extentOf(cast->getOperand(0), use, depth + 1);
    if (auto *address = dyn_cast<GEPOperator>(pointer)) return extentAt(*address, use, depth);
    if (auto *local = dyn_cast<AllocaInst>(pointer); local && !local->isArrayAllocation())
      return {number(sizeOf(local->getAllocatedType()))};
    if (auto *global = dyn_cast<GlobalVariable>(pointer); global && global->hasInitializer())
      return {number(sizeOf(global->getValueType()))};
    if (auto *call = dyn_cast<CallBase>(pointer); call && looksLikeAllocation(*call)) {
      auto sizes = to_vector<2>(make_filter_range(call->operand_values(), isWordOrLess));
      return {sizes.size() == 1 ? sizes[0] : nullptr};
    }
    const Variable *variable = values.variableOf(pointer);
    if (!variable || variable->stores.size() != 1) return {};
    if (!dominators) dominators.emplace(function);
    if (!dominators->dominates(variable->stores[0], &use)) return {};
    return extentOf(variable->stores[0]->getValueOperand(), use, depth + 1);
  }

  Extent extentAt(GEPOperator &address, Instruction &use, int depth) {
    Type *element = address.getSourceElementType();
    auto *array = dyn_cast<ArrayType>(element);
    Extent whole;
    // A last member of one element or none stands for an array of any length.
    if (array && array->getNumElements() > 1 && address.getNumIndices() == 2) {
      whole = {number(sizeOf(array))};
      element = array->getElementType();
    } else if (address.getNumIndices() == 1) {
      whole = extentOf(address.getPointerOperand(), use, depth + 1);
    }
    Value *index = address.getOperand(address.getNumIndices());
    if (isa<ConstantInt>(index) && cast<ConstantInt>(index)->isZero()) return whole;
    if (whole.offset || sizeOf(element) != 1 || !isWordOrLess(index)) return {};
    return {whole.bytes, withoutExtension(index)};
  }

  // Follows a size back to where it comes from, and adds a site wherever it may wrap on the way.
  void traceSize(Value *size) {
    SmallVector<Value *> pending = {size};
    while (!pending.empty()) {
      Value *value = pending.pop_back_val();
      const Variable *variable = values.variableOf(value);
      if (!varies(value) || !traced.insert(value).second) continue;
      if (variable) {
        sizeVariables.insert(variable);
        for (StoreInst *store : variable->stores) pending.push_back(store->getValueOperand());
      } else if (isa<CastInst, BinaryOperator>(value)) {
        addWrap(*cast<Instruction>(value));
        append_range(pending, cast<Instruction>(value)->operand_values());
      }
    }
  }

  void noteOffsetVariables(Value *offset) {
    auto *arithmetic = dyn_cast<BinaryOperator>(offset);
    if (const Variable *variable = values.variableOf(offset)) sizeVariables.insert(variable);
    if (!arithmetic) return;
    for (Value *operand : arithmetic->operands())
      if (const Variable *variable = values.variableOf(withoutExtension(operand)))
        sizeVariables.insert(variable);
  }

  // A check such as `offset + length > size` lets a bad length pass if its sum wraps.
  void addCheckOfSize(Value *operand) {
    operand = withoutExtension(operand);
    const Variable *variable = values.variableOf(operand);
    if (variable && variable->stores.size() == 1)
      operand = withoutExtension(variable->stores[0]->getValueOperand());
    auto *arithmetic = dyn_cast<BinaryOperator>(operand);
    auto isSize = [&](Value *value) {
      return varies(value) && sizeVariables.contains(values.variableOf(withoutExtension(value)));
    };
    if (arithmetic && any_of(arithmetic->operand_values(), isSize)) addWrap(*arithmetic);
  }

  void addWrap(Instruction &at) {
    if (found.count(&at) || !all_of(at.operand_values(), isWordOrLess)) return;
    if (isa<TruncInst>(at)) addTruncation(at);
    if (at.getOpcode() == Instruction::Add) addSum(at);
    if (at.getOpcode() == Instruction::Sub) addDifference(at);
    if (at.getOpcode() == Instruction::Mul || at.getOpcode() == Instruction::Shl) addProduct(at);
  }

  // Programs narrow a size_t to an int all the time, and no input is long enough for that to
  // matter.
  void addTruncation(Instruction &at) {
    unsigned width = at.getType()->getIntegerBitWidth();
    if (width < 32 && values.largest(at.getOperand(0)) > maxUIntN(width))
      add(at, at.getOperand(0), number(maxUIntN(width)));
  }

  // In `offset + length`, the second operand is the likelier to stand in the input as it is.
  static std::pair<Value *, Value *> variableFirst(Instruction &at) {
    Value *first = at.getOperand(0), *second = at.getOperand(1);
    return isa<Constant>(second) ? std::pair(first, second) : std::pair(second, first);
  }

  void addSum(Instruction &at) {
    auto [variable, other] = variableFirst(at);
    uint64_t most = maxUIntN(at.getType()->getIntegerBitWidth()) >> at.hasNoSignedWrap();
    bool subtracts = isa<ConstantInt>(other) && cast<ConstantInt>(other)->isNegative();
    if (subtracts ||
        (values.largest(other) <= most && values.largest(variable) <= most - values.largest(other)))
      return;
    Site &site = add(at, variable, ConstantInt::get(at.getType(), most));
    site.formula = Formula::kRoom;
    site.size = other;
    if (at.hasNoSignedWrap()) site.kind.operands = FIZZ_SIGNED;
  }

  // The size of a difference of pointers has a site of its own, and their addresses mean nothing.
  void addDifference(Instruction &at) {
    if (isa<PtrToIntOperator>(at.getOperand(0))) return;
    Site &site = add(at, at.getOperand(0), at.getOperand(1));
    site.kind.predicate = FIZZ_LESS;
    if (at.hasNoSignedWrap()) site.kind.operands = FIZZ_SIGNED;
  }

  // A signed product is at its most dangerous when it has wrapped all the way, and is small again.
  void addProduct(Instruction &at) {
    auto [variable, other] = variableFirst(at);
    unsigned width = at.getType()->getIntegerBitWidth();
    uint64_t factor = values.largest(other), most = maxUIntN(width);
    if (at.isShift() && (!isa<ConstantInt>(other) || factor >= width || other != at.getOperand(1)))
      return;
    if (at.isShift()) factor = uint64_t{1} << factor;
    if (!factor || values.largest(variable) <= most / factor) return;
    if (isa<ConstantInt>(other)) {
      add(at, variable, ConstantInt::get(at.getType(), most / factor));
    } else if (width <= layout.getPointerSizeInBits()) {
      Type *wide = IntegerType::get(at.getContext(), 2 * width);
      Site &site = add(at, variable, ConstantInt::get(wide, most));
      site.formula = Formula::kProduct;
      site.size = other;
      if (2 * width > 64) site.kind.operands = FIZZ_WIDE_UNSIGNED;
    }
  }

  Function &function;
  const DataLayout &layout;
  Values values;
  std::optional<DominatorTree> dominators;
  SmallPtrSet<const Value *, 16> traced;
  SmallPtrSet<const Variable *, 16> sizeVariables;  // those that go into a size or an offset
  Hazards found;
};

}  // namespace

Hazards findHazards(Function &function) { return HazardFinder(function).find(); }

}  // namespace fizz
