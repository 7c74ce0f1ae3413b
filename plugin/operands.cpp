// Finds out which operands of a site are constants, how wide they are, and whether they are signed.
//
// LLVM's integers have no sign, and nor has its test of equality. The sign shows in how a value is
// computed, in how its variable is used elsewhere, and in the variable's type if -g was given.
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>

#include "table.h"

namespace fizz {
namespace {

// The first three are those of program.Sign. A constant or a zero-extended value has kEither: it
// takes on the sign of what it is combined with.
enum class Sign : uint8_t { kUnknown, kSigned, kUnsigned, kEither };

// How many operators deep an expression is followed, which keeps a long one from being quadratic.
constexpr int kMaxSignDepth = 6;
// C does no arithmetic on narrower types, but for ++ and --.
constexpr unsigned kIntBits = 32;

// As in C's usual arithmetic conversions, for operands of one width.
Sign commonSign(Sign a, Sign b) {
  for (Sign strongest : {Sign::kUnsigned, Sign::kUnknown, Sign::kSigned})
    if (a == strongest || b == strongest) return strongest;
  return Sign::kEither;
}

Sign signOfType(const DIType *type) {
  // Typedefs, qualifiers and enumerations lead to a basic type.
  while (type && !isa<DIBasicType>(type)) {
    if (type->getTag() == dwarf::DW_TAG_pointer_type) return Sign::kUnknown;
    const auto *derived = dyn_cast<DIDerivedType>(type);
    const auto *composite = dyn_cast<DICompositeType>(type);
    if (!derived && !composite) return Sign::kUnknown;
    type = derived ? derived->getBaseType() : composite->getBaseType();
  }
  if (!type) return Sign::kUnknown;
  auto sign = cast<DIBasicType>(type)->getSignedness();
  if (!sign) return Sign::kUnknown;
  return *sign == DIBasicType::Signedness::Signed ? Sign::kSigned : Sign::kUnsigned;
}

Sign signOfResult(const CallBase &call) {
  const Function *callee = calleeOf(call);
  if (!isInputFunction(callee)) return Sign::kUnknown;
  StringRef type = callee->getName().drop_front(kInputPrefix.size());
  if (hasPrefix(type, "u") || type == "size_t") return Sign::kUnsigned;
  return type == "int" || hasPrefix(type, "long") ? Sign::kSigned : Sign::kUnknown;
}

bool cannotWrapSigned(const Instruction &instruction) {
  return isa<OverflowingBinaryOperator>(instruction) && instruction.hasNoSignedWrap();
}

// What an instruction takes its first operand to be.
Sign signOfOperator(const Instruction &instruction) {
  switch (instruction.getOpcode()) {
    case Instruction::SExt:
    case Instruction::SIToFP:
    case Instruction::SDiv:
    case Instruction::SRem:
    case Instruction::AShr:
      return Sign::kSigned;
    case Instruction::ZExt:
    case Instruction::UIToFP:
    case Instruction::UDiv:
    case Instruction::URem:
    case Instruction::LShr:
      return Sign::kUnsigned;
    case Instruction::ICmp:
      if (cast<ICmpInst>(instruction).isEquality()) return Sign::kUnknown;
      return cast<ICmpInst>(instruction).isSigned() ? Sign::kSigned : Sign::kUnsigned;
    default:
      return cannotWrapSigned(instruction) ? Sign::kSigned : Sign::kUnknown;
  }
}

// What one use of a loaded value says of its variable.
Sign signOfUse(const Use &use) {
  const auto &user = *cast<Instruction>(use.getUser());
  if (user.isShift() && use.getOperandNo() == 1) return Sign::kUnknown;
  Sign sign = signOfOperator(user);
  // A signed variable is converted without a trace when the other operand is an unsigned one.
  bool mayBeConverted = user.getNumOperands() == 2 && !user.isShift() &&
                        !isa<Constant>(user.getOperand(1 - use.getOperandNo()));
  return sign == Sign::kUnsigned && mayBeConverted ? Sign::kUnknown : sign;
}

// Casts can make the uses of a variable disagree, and then its sign is unknown.
Sign signFromUses(const Value &variable) {
  std::set<Sign> signs;
  for (const User *access : variable.users()) {
    if (isa<LoadInst>(access))
      for (const Use &use : access->uses()) signs.insert(signOfUse(use));
    const auto *store = dyn_cast<StoreInst>(access);
    const auto *call = store ? dyn_cast<CallBase>(store->getValueOperand()) : nullptr;
    if (call) signs.insert(signOfResult(*call));
  }
  signs.erase(Sign::kUnknown);
  return signs.size() == 1 ? *signs.begin() : Sign::kUnknown;
}

bool isNeverNegative(const Value *value) {
  const auto *constant = dyn_cast<ConstantInt>(value);
  return constant ? !constant->isNegative() : isa<ZExtInst>(value);
}

class SignFinder {
 public:
  explicit SignFinder(ArrayRef<FunctionSites> functions) {
    for (const FunctionSites &each : functions) {
      for (const Instruction &instruction : instructions(*each.function)) {
        marksSignedArithmetic |= cannotWrapSigned(instruction);
        addDeclarations(instruction);
      }
    }
  }

  Sign ofOperands(const Site &site) {
    const auto *comparison = dyn_cast<ICmpInst>(site.at);
    bool ordersOrDivides = comparison ? !comparison->isEquality() : site.at->isIntDivRem();
    if (ordersOrDivides) return signOfOperator(*site.at);
    if (isNeverNegative(site.left) && isNeverNegative(site.right)) return Sign::kUnsigned;
    Sign sign = commonSign(ofValue(site.left, 0), ofValue(site.right, 0));
    return sign == Sign::kEither ? Sign::kUnknown : sign;
  }

 private:
  void addDeclarations(const Instruction &instruction) {
    if (const auto *declaration = dyn_cast<DbgDeclareInst>(&instruction))
      declare(declaration->getAddress(), declaration->getVariable());
#if LLVM_VERSION_MAJOR >= 19
    for (const DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
      if (record.getType() == DbgVariableRecord::LocationType::Declare)
        declare(record.getAddress(), record.getVariable());
#endif
  }

  void declare(const Value *address, const DIVariable *variable) {
    Sign sign = signOfType(variable->getType());
    if (address && sign != Sign::kUnknown) variables[address] = sign;
  }

  Sign ofVariable(const Value *address) {
    const auto *global = dyn_cast<GlobalVariable>(address);
    if (!global && !isa<AllocaInst>(address)) return Sign::kUnknown;
    if (variables.count(address)) return variables[address];
    variables[address] = signFromUses(*address);
    SmallVector<DIGlobalVariableExpression *> declarations;
    if (global) global->getDebugInfo(declarations);
    for (const DIGlobalVariableExpression *each : declarations)
      declare(address, each->getVariable());
    return variables[address];
  }

  Sign ofArithmetic(const Instruction &instruction) const {
    if (cannotWrapSigned(instruction)) return Sign::kSigned;
    bool subtractsPointers = isa<PtrToIntOperator>(instruction.getOperand(0));
    bool isUnsigned = marksSignedArithmetic && !subtractsPointers &&
                      instruction.getType()->getScalarSizeInBits() >= kIntBits;
    return isUnsigned ? Sign::kUnsigned : Sign::kUnknown;
  }

  Sign ofValue(const Value *value, int depth) {
    if (isa<ConstantInt>(value) || isa<ZExtInst>(value)) return Sign::kEither;
    const auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || depth > kMaxSignDepth) return Sign::kUnknown;
    auto ofOperand = [&](unsigned i) { return ofValue(instruction->getOperand(i), depth + 1); };
    switch (instruction->getOpcode()) {
      case Instruction::Load:
        return ofVariable(instruction->getOperand(0));
      case Instruction::Call:
        return signOfResult(*cast<CallBase>(instruction));
      case Instruction::Add:
      case Instruction::Sub:
      case Instruction::Mul:
        return ofArithmetic(*instruction);
      case Instruction::And:
      case Instruction::Or:
      case Instruction::Xor:
        return commonSign(ofOperand(0), ofOperand(1));
      case Instruction::Shl:
        return ofOperand(0);
      default:
        return signOfOperator(*instruction);
    }
  }

  // Clang marks signed arithmetic as unable to wrap, unless it was given -fwrapv. Only where it
  // does so is arithmetic without the mark unsigned.
  bool marksSignedArithmetic = false;
  DenseMap<const Value *, Sign> variables;  // by address
};

// A buffer is constant if its contents are.
bool isConstantOperand(const Site &site, const Value *operand) {
  if (site.kind.operands != FIZZ_BUFFERS || !operand->getType()->isPointerTy())
    return isa<Constant>(operand);
  const auto *global = dyn_cast<GlobalVariable>(operand->stripInBoundsConstantOffsets());
  return global && global->isConstant();
}

// Whether the site checks an index into an array of constants.
bool indexesTable(const Site &site) {
  const auto *address = dyn_cast<GetElementPtrInst>(site.at);
  if (!address || site.kind.role != FIZZ_FAULT || site.left != address->idx_end()[-1]) return false;
  const Value *array = address->getPointerOperand()->stripInBoundsConstantOffsets();
  const auto *global = dyn_cast<GlobalVariable>(array);
  const auto *bound = dyn_cast<ConstantInt>(site.right);
  // A table for all the values of a byte, and perhaps EOF, only shows which bytes the input has.
  constexpr uint64_t kByteValues = 256;
  return global && global->isConstant() && bound && !bound->equalsInt(kByteValues) &&
         !bound->equalsInt(kByteValues + 1) && !bound->equalsInt(kByteValues / 2);
}

int64_t packOperands(const Site &site, SignFinder &signs) {
  if (site.kind.operands == FIZZ_NO_OPERANDS || site.kind.role == FIZZ_HAZARD) return 0;
  int64_t packed = 0;
  if (isConstantOperand(site, site.left)) packed |= 1;
  if (isConstantOperand(site, site.right)) packed |= 2;
  if (!site.left->getType()->isIntegerTy()) return packed;
  if (indexesTable(site)) packed |= 1 << 12;
  packed |= static_cast<int64_t>(signs.ofOperands(site)) << 2;
  return packed | site.left->getType()->getIntegerBitWidth() << 4;
}

}  // namespace

Numbers describeOperands(ArrayRef<FunctionSites> functions) {
  SignFinder signs(functions);
  Numbers packed;
  for (const FunctionSites &each : functions)
    for (const Site &site : each.sites) packed.push_back(packOperands(site, signs));
  return packed;
}

}  // namespace fizz
