// Finds the instructions to instrument. Nothing is changed here.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

#include "passes.h"

namespace fizz {
namespace {

uint8_t predicateOf(CmpInst::Predicate predicate) {
  // Each unordered predicate is its ordered twin plus the bit of "unordered".
  if (CmpInst::isFPPredicate(predicate))
    predicate = static_cast<CmpInst::Predicate>(predicate & ~CmpInst::FCMP_UNO);
  switch (predicate) {
    case CmpInst::ICMP_EQ:
    case CmpInst::FCMP_OEQ:
      return FIZZ_EQUAL;
    case CmpInst::ICMP_SLT:
    case CmpInst::ICMP_ULT:
    case CmpInst::FCMP_OLT:
      return FIZZ_LESS;
    case CmpInst::ICMP_SLE:
    case CmpInst::ICMP_ULE:
    case CmpInst::FCMP_OLE:
      return FIZZ_LESS_OR_EQUAL;
    case CmpInst::ICMP_SGT:
    case CmpInst::ICMP_UGT:
    case CmpInst::FCMP_OGT:
      return FIZZ_GREATER;
    case CmpInst::ICMP_SGE:
    case CmpInst::ICMP_UGE:
    case CmpInst::FCMP_OGE:
      return FIZZ_GREATER_OR_EQUAL;
    default:
      return FIZZ_NOT_EQUAL;
  }
}

uint8_t operandsOf(Type *type, bool isUnsigned) {
  if (type->isPointerTy()) return FIZZ_UNSIGNED;
  if (type->isFloatTy()) return FIZZ_SINGLE;
  if (type->isDoubleTy()) return FIZZ_DOUBLE;
  if (type->isX86_FP80Ty()) return FIZZ_EXTENDED;
  if (!type->isIntegerTy() || type->getIntegerBitWidth() > 128) return FIZZ_NO_OPERANDS;
  if (type->getIntegerBitWidth() > 64) return isUnsigned ? FIZZ_WIDE_UNSIGNED : FIZZ_WIDE_SIGNED;
  return isUnsigned ? FIZZ_UNSIGNED : FIZZ_SIGNED;
}

Site comparison(CmpInst &compare) {
  Type *type = compare.getOperand(0)->getType();
  fizz_site kind = {FIZZ_CONDITION, predicateOf(compare.getPredicate()),
                    operandsOf(type, compare.isUnsigned()), 0};
  if (type->isPointerTy()) kind.flags |= FIZZ_SITE_POINTERS;
  if (compare.getMetadata(kCaseMark)) kind.flags |= FIZZ_SITE_CASE;
  if (kind.operands == FIZZ_NO_OPERANDS) kind.predicate = FIZZ_NOT_EQUAL;
  return {kind, &compare, true, &compare, compare.getOperand(0), compare.getOperand(1)};
}

Site withoutOperands(uint8_t role, Instruction &at, Value *condition) {
  return {{role, FIZZ_NOT_EQUAL, FIZZ_NO_OPERANDS, 0}, &at, condition == &at, condition};
}

Site fault(Instruction &at, uint8_t predicate, Value *value, uint64_t bound) {
  return {{FIZZ_FAULT, predicate, operandsOf(value->getType(), false), 0},
          &at,
          false,
          nullptr,
          value,
          ConstantInt::get(value->getType(), bound)};
}

bool isVariableInteger(const Value *value) {
  return !isa<Constant>(value) && value->getType()->isIntegerTy() &&
         value->getType()->getIntegerBitWidth() <= 128;
}

void addIndexFault(GetElementPtrInst &address, std::vector<Site> &sites) {
  auto *array = dyn_cast<ArrayType>(address.getSourceElementType());
  // A last member of one element or none stands for an array of any length.
  if (!array || array->getNumElements() <= 1 || address.getNumIndices() != 2) return;
  if (isVariableInteger(address.getOperand(2)))
    sites.push_back(
        fault(address, FIZZ_GREATER_OR_EQUAL, address.getOperand(2), array->getNumElements()));
}

// std::string::compare(const char *), whose code is in libstdc++.so.
constexpr StringLiteral kStringCompare =
    "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7compareEPKc";

void addBufferComparison(CallInst &call, std::vector<Site> &sites) {
  const Function *callee = calleeOf(call);
  if (!callee || !callee->isDeclarationForLinker()) return;
  enum Shape { kNone, kBytes, kString, kPrefix };
  Shape shape = StringSwitch<Shape>(callee->getName())
                    .Case("memcmp", kBytes)
                    .Case("bcmp", kBytes)
                    .Case("strcmp", kString)
                    .Case("strcasecmp", kString)
                    .Case("strcoll", kString)
                    .Case("strstr", kString)
                    .Case("strcasestr", kString)
                    .Case(kStringCompare, kString)
                    .Case("strncmp", kPrefix)
                    .Case("strncasecmp", kPrefix)
                    .Default(kNone);
  if (shape == kNone || call.arg_size() != (shape == kString ? 2U : 3U)) return;
  Value *left = call.getArgOperand(0), *right = call.getArgOperand(1);
  Value *size = shape == kString ? nullptr : call.getArgOperand(2);
  if (!left->getType()->isPointerTy() || !right->getType()->isPointerTy() ||
      !call.getType()->isIntOrPtrTy() || (size && !size->getType()->isIntegerTy()))
    return;
  uint8_t flags = shape == kBytes ? 0 : FIZZ_SITE_STRINGS;
  sites.push_back(
      {{FIZZ_CONDITION, FIZZ_EQUAL, FIZZ_BUFFERS, flags}, &call, true, nullptr, left, right, size});
  sites.back().leftIsObject = callee->getName() == kStringCompare;
}

void addCall(CallBase &call, std::vector<Site> &sites) {
  if (isErrorFunction(calleeOf(call))) sites.push_back(withoutOperands(FIZZ_ERROR, call, nullptr));
  auto *plain = dyn_cast<CallInst>(&call);
  if (!plain || plain->isMustTailCall() || isa<IntrinsicInst>(call)) return;
  if (call.getType()->isIntegerTy(1))
    sites.push_back(withoutOperands(FIZZ_CONDITION, call, &call));
  else
    addBufferComparison(*plain, sites);
}

void addBranch(BranchInst &branch, std::vector<Site> &sites) {
  if (!branch.isConditional() || isa<Constant>(branch.getCondition())) return;
  const auto *builtin = dyn_cast<IntrinsicInst>(branch.getCondition());
  if (builtin && builtin->getIntrinsicID() == Intrinsic::is_constant) return;
  bool followsItsCondition = !sites.empty() && sites.back().condition == branch.getCondition() &&
                             sites.back().at->getNextNode() == &branch;
  if (!followsItsCondition)
    sites.push_back(withoutOperands(FIZZ_BRANCH, branch, branch.getCondition()));
  sites.back().kind.flags |= FIZZ_SITE_BRANCHES;
  sites.back().branch = &branch;
}

void addInstruction(Instruction &instruction, std::vector<Site> &sites) {
  bool isBoolean = instruction.getType()->isIntegerTy(1);
  if (auto *compare = dyn_cast<CmpInst>(&instruction); compare && isBoolean)
    sites.push_back(comparison(*compare));
  else if (isa<TruncInst>(instruction) && isBoolean)
    sites.push_back(withoutOperands(FIZZ_CONDITION, instruction, &instruction));
  else if (auto *call = dyn_cast<CallBase>(&instruction))
    addCall(*call, sites);
  else if (auto *branch = dyn_cast<BranchInst>(&instruction))
    addBranch(*branch, sites);
  else if (auto *address = dyn_cast<GetElementPtrInst>(&instruction))
    addIndexFault(*address, sites);
  else if (instruction.isIntDivRem() && isVariableInteger(instruction.getOperand(1)))
    sites.push_back(fault(instruction, FIZZ_EQUAL, instruction.getOperand(1), 0));
}

// Such a loop passes no other site of its own, so nothing would count its iterations.
bool loopsUnconditionally(const BasicBlock *head) {
  DenseSet<const BasicBlock *> passed;
  const BasicBlock *block = head;
  while (block && passed.insert(block).second) block = certainSuccessor(*block);
  return block == head;
}

// Whether such a loop does nothing at all, as when a task stops with `STOP: goto STOP;`.
bool spins(const BasicBlock *head) {
  const BasicBlock *block = head;
  do {
    if (block->sizeWithoutDebug() > 1) return false;
    block = certainSuccessor(*block);
  } while (block != head);
  return true;
}

// The C++ library's branches are not the program's, but it compares the program's values.
void keepOnlyValues(std::vector<Site> &sites) {
  erase_if(sites, [](const Site &site) {
    return site.kind.role != FIZZ_CONDITION || site.kind.operands == FIZZ_NO_OPERANDS ||
           site.kind.flags & FIZZ_SITE_POINTERS;
  });
  for (Site &site : sites) site.kind.flags &= ~FIZZ_SITE_BRANCHES;
}

}  // namespace

// Clang keeps the constant condition of `do ... while (1)`.
const BasicBlock *certainSuccessor(const BasicBlock &block) {
  if (const auto *branch = dyn_cast<BranchInst>(block.getTerminator());
      branch && branch->isConditional())
    if (const auto *constant = dyn_cast<ConstantInt>(branch->getCondition()))
      return branch->getSuccessor(constant->isZero() ? 1 : 0);
  return block.getUniqueSuccessor();
}

std::vector<Site> collectSites(Function &function) {
  if (isExcluded(function)) return {};
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(function, backEdges);
  DenseMap<const BasicBlock *, uint8_t> endless;  // with their sites' flags
  for (auto [from, to] : backEdges)
    if (loopsUnconditionally(to)) endless[from] = spins(to) ? FIZZ_SITE_SPINS : 0;

  Hazards hazards = findHazards(function);
  bool comparesByXor = testsBitsOfVectors(function);
  std::vector<Site> sites;
  for (BasicBlock &block : function) {
    bool afterXor = false;
    for (Instruction &instruction : block) {
      if (instruction.getMetadata("nosanitize")) continue;
      append_range(sites, hazards.lookup(&instruction));
      if (auto site = vectorComparison(instruction, comparesByXor)) sites.push_back(*site);
      if (auto site = wordComparison(instruction)) sites.push_back(*site);
      size_t first = sites.size();
      addInstruction(instruction, sites);
      if (afterXor && sites.size() > first) sites.back().kind.flags |= FIZZ_SITE_XOR;
      // A xor of Booleans is a negation, which has no local minima.
      afterXor |=
          instruction.getOpcode() == Instruction::Xor && !instruction.getType()->isIntegerTy(1);
    }
    Instruction *last = block.getTerminator();
    if (!endless.count(&block)) continue;
    sites.push_back(withoutOperands(FIZZ_LOOP, *last, nullptr));
    sites.back().kind.flags = endless[&block];
  }
  if (isStandardLibrary(function)) keepOnlyValues(sites);
  return sites;
}

}  // namespace fizz
