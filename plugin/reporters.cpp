// Finds where a function only reports a fault that its caller found, as die(message) and
// check(condition, message) do. It reads the code as clang wrote it, before any optimisation.
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

#include <optional>

#include "functions.h"

namespace fizz {
namespace {

// The work grows with the square of a function's blocks, and one with more does more than report.
constexpr size_t kMaxReporterBlocks = 100;

using Blocks = SmallPtrSet<const BasicBlock *, 16>;

bool callsOneOf(const Value &value, const Regex &names) {
  const auto *call = dyn_cast<CallBase>(&value);
  return call && calleeOf(*call) && names.match(calleeOf(*call)->getName());
}

bool isOutput(const Instruction &instruction) {
  static const Regex names(
      "^(_*v?(f|d|sn)?printf(_chk)?|f?puts|f?putc|putchar|fwrite|fflush|perror|v?syslog|_ZNSolsE.*|"
      "_ZStlsI.*)$");
  return callsOneOf(instruction, names);
}

// Whether a run that ends on purpose within this call was ended by the call itself.
bool isEnding(const CallBase &call) {
  static const Regex names("^(raise|kill|pthread_kill|llvm.debugtrap)$");
  const Instruction *next = call.getNextNode();
  if (const auto *invoke = dyn_cast<InvokeInst>(&call)) next = &invoke->getNormalDest()->front();
  // UBSan takes the attribute away, and checks that the call does not return.
  if (isa_and_nonnull<BranchInst>(next) && next->getMetadata("nosanitize"))
    next = &next->getSuccessor(0)->front();
  return call.doesNotReturn() || call.isInlineAsm() || callsOneOf(call, names) ||
         isa_and_nonnull<UnreachableInst>(next);
}

bool isZero(const Value *value) {
  return isa<Constant>(value) && cast<Constant>(value)->isNullValue();
}

bool isSuccess(const Instruction &instruction) {
  static const Regex names("^(exit|_exit|_Exit|quick_exit)$");
  return isa<ReturnInst>(instruction) ||
         (callsOneOf(instruction, names) && isZero(instruction.getOperand(0)));
}

// What a local holds that is assigned once and whose address goes nowhere, or null.
const Value *onlyValueOf(const AllocaInst &local) {
  const Value *value = nullptr;
  for (const User *user : local.users()) {
    const auto *store = dyn_cast<StoreInst>(user);
    if (store && (value || store->getValueOperand() == &local)) return nullptr;
    if (store) value = store->getValueOperand();
    if (isa<CallBase>(user) && !isa<IntrinsicInst>(user)) return nullptr;
  }
  return value;
}

// The parameter that a value was loaded from, if that is a reference.
const Argument *referenceIn(const Value *value) {
  const auto *load = dyn_cast<LoadInst>(value);
  const auto *local = load ? dyn_cast<AllocaInst>(load->getPointerOperand()) : nullptr;
  const auto *parameter = local ? dyn_cast_or_null<Argument>(onlyValueOf(*local)) : nullptr;
  return parameter && parameter->getDereferenceableBytes() > 0 ? parameter : nullptr;
}

// Looks through conversions, negations, tests for zero, __builtin_expect, references and such
// locals.
const Value *originOf(const Value *value) {
  constexpr int kMaxSteps = 20;  // a local may be assigned to itself
  for (int i = 0; i < kMaxSteps && isa<Instruction>(value); i++) {
    const auto *step = cast<Instruction>(value);
    const auto *intrinsic = dyn_cast<IntrinsicInst>(step);
    const Value *next = nullptr;
    if (isa<CastInst>(step) || (isa<ICmpInst>(step) && isZero(step->getOperand(1))) ||
        (step->getOpcode() == Instruction::Xor && step->getType()->isIntegerTy(1)) ||
        (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::expect))
      next = step->getOperand(0);
    else if (isa<LoadInst>(step) && isa<AllocaInst>(step->getOperand(0)))
      next = onlyValueOf(*cast<AllocaInst>(step->getOperand(0)));
    else if (isa<LoadInst>(step))
      next = referenceIn(step->getOperand(0));
    if (!next) break;
    value = next;
  }
  return value;
}

bool isArgument(const Value *value) { return isa<Argument>(originOf(value)); }

bool isField(const Value *value) {
  const auto *load = dyn_cast<LoadInst>(originOf(value));
  const auto *field = load ? dyn_cast<GetElementPtrInst>(load->getPointerOperand()) : nullptr;
  return field && field->getSourceElementType()->isStructTy() &&
         isArgument(field->getPointerOperand());
}

// Such as a flag for dumping core.
bool isSetting(const Value *value) {
  static const Regex names("^(getenv|secure_getenv|isatty)$");
  value = originOf(value);
  const auto *load = dyn_cast<LoadInst>(value);
  return callsOneOf(*value, names) ||
         (load && isa<GlobalVariable>(load->getPointerOperand()->stripInBoundsConstantOffsets()));
}

// Whether a condition is such a value, or compares one with a constant.
bool tests(const Value *condition, function_ref<bool(const Value *)> isWanted) {
  const auto *comparison = dyn_cast<ICmpInst>(originOf(condition));
  if (!comparison) return isWanted(condition);
  return isWanted(comparison->getOperand(0)) && isa<Constant>(comparison->getOperand(1));
}

bool comparesArguments(const Value &value) {
  static const Regex names("^(strn?cmp|memcmp|bcmp)$");
  return callsOneOf(value, names) && all_of(cast<CallBase>(value).args(), isArgument);
}

// The truth of an argument, or a comparison of two, says nothing that the caller did not.
bool isCallersCondition(const Value *condition) {
  const auto *comparison = dyn_cast<CmpInst>(originOf(condition));
  if (comparison) return all_of(comparison->operands(), isArgument);
  return isArgument(condition) || comparesArguments(*originOf(condition));
}

// Null for a jump, a call that may throw, and a sanitizer's check.
const Value *conditionOf(const BasicBlock &block) {
  const Instruction *last = block.getTerminator();
  if (last->getNumSuccessors() < 2 || isa<InvokeInst>(last) || last->getMetadata("nosanitize"))
    return nullptr;
  return last->getOperand(0);
}

// Leaves out exceptions and the failures of a sanitizer's checks.
SmallVector<const BasicBlock *, 2> nextBlocks(const BasicBlock &block) {
  SmallVector<const BasicBlock *, 2> next(successors(&block));
  if (!conditionOf(block) && !next.empty()) next.resize(1);
  return next;
}

// Whether an instruction does more than keep locals, count or print.
bool isWork(const Instruction &instruction) {
  if (instruction.getMetadata("nosanitize") || isArgument(&instruction) ||
      comparesArguments(instruction))
    return false;
  if (isa<CallBase>(instruction))
    return isa<MemIntrinsic>(instruction) ||
           (!isa<IntrinsicInst>(instruction) && !isOutput(instruction));
  if (isa<BinaryOperator>(instruction))
    return !instruction.getType()->isIntegerTy(1) && any_of(instruction.operands(), isArgument);
  const Value *address = getLoadStorePointerOperand(&instruction);
  if (!address || isa<AllocaInst>(address)) return false;
  return !isa<GlobalVariable>(address) ||
         (isa<StoreInst>(instruction) && isArgument(instruction.getOperand(0)));
}

class Paths {
 public:
  explicit Paths(const Function &function) : function(function) {
    usual = reachedFromEntry([](const BasicBlock *) { return true; });
    succeeding = leadingTo([](const BasicBlock &block) { return any_of(block, isSuccess); });
  }

  // The flags of a call's Report, or nothing if the function itself decides to make the call.
  std::optional<unsigned> judge(const CallBase &call) const {
    const BasicBlock *home = call.getParent();
    if (!usual.contains(home)) return std::nullopt;
    Blocks reaching = leadingTo([&](const BasicBlock &block) { return &block == home; });
    Blocks avoiding = leadingTo([](const BasicBlock &block) { return succ_empty(&block); }, home);
    auto prospect = [&](const BasicBlock *block) {
      return std::pair(reaching.contains(block), avoiding.contains(block));
    };

    unsigned flags = isEnding(call) ? Report::kEnds : 0;
    bool onSetting = false;
    Blocks undecided = reachedFromEntry([&](const BasicBlock *b) { return avoiding.contains(b); });
    for (const BasicBlock *block : undecided) {
      const Value *condition = conditionOf(*block);
      auto differs = [&](const BasicBlock *next) { return prospect(next) != prospect(block); };
      if (!condition || none_of(successors(block), differs)) continue;
      if (!succeeding.contains(block) && choosesHowToEnd(condition))
        flags |= Report::kChosen;
      else if (tests(condition, isSetting))
        onSetting = true;
      else if (!(flags & Report::kOnArgument) && isCallersChoice(condition, call))
        flags |= Report::kOnArgument;
      else
        return std::nullopt;
    }
    if (flags & Report::kOnArgument ? !onlyChecks(undecided) : onSetting) return std::nullopt;
    return forwards(call) ? flags | Report::kForwards : flags;
  }

 private:
  Blocks reachedFromEntry(function_ref<bool(const BasicBlock *)> mayEnter) const {
    Blocks reached;
    SmallVector<const BasicBlock *> pending = {&function.getEntryBlock()};
    while (!pending.empty()) {
      const BasicBlock *block = pending.pop_back_val();
      if (mayEnter(block) && reached.insert(block).second) pending.append(nextBlocks(*block));
    }
    return reached;
  }

  Blocks leadingTo(function_ref<bool(const BasicBlock &)> isGoal,
                   const BasicBlock *without = nullptr) const {
    Blocks leading;
    SmallVector<const BasicBlock *> pending;
    for (const BasicBlock *block : usual)
      if (isGoal(*block)) pending.push_back(block);
    while (!pending.empty()) {
      const BasicBlock *block = pending.pop_back_val();
      if (block == without || !leading.insert(block).second) continue;
      for (const BasicBlock *before : predecessors(block))
        if (is_contained(nextBlocks(*before), block)) pending.push_back(before);
    }
    return leading;
  }

  static bool choosesHowToEnd(const Value *condition) {
    return tests(condition, isSetting) || tests(condition, isArgument) || isField(condition);
  }

  // In C++ a message is often a temporary, whose destructor prints it.
  bool isDestructor() const {
    static const Regex names("^_Z.*D[012]Ev$");
    return names.match(function.getName());
  }

  bool printsMessage() const {
    auto isMessage = [](const Value *v) { return v->getType()->isPointerTy() && isArgument(v); };
    return function.isVarArg() || any_of(instructions(function), [&](const Instruction &each) {
             return isOutput(each) && any_of(each.operands(), isMessage);
           });
  }

  // Only a function that logs may compare with a constant, which is then a severity.
  bool isCallersChoice(const Value *condition, const CallBase &call) const {
    static const Regex assertion("^__assert_fail$");
    if (isCallersCondition(condition)) return true;
    if (callsOneOf(call, assertion)) return false;
    if (isDestructor()) return tests(condition, isField);
    return printsMessage() && tests(condition, isArgument);
  }

  // Whether the function has one check, and nothing else to do if that passes.
  bool onlyChecks(const Blocks &undecided) const {
    bool formats = function.isVarArg() || isDestructor();
    auto fails = [&](const BasicBlock *block) { return !succeeding.contains(block); };
    int checks = 0;
    for (const BasicBlock *block : undecided) {
      if (fails(block)) continue;
      if (!formats && any_of(*block, isWork)) return false;
      checks += any_of(nextBlocks(*block), fails);
    }
    return checks <= 1;
  }

  bool forwards(const CallBase &call) const {
    auto isGiven = [](const Value *value) {
      return isa<Constant>(value) || isCallersCondition(value);
    };
    return all_of(call.args(), isGiven) && none_of(usual, [&](const BasicBlock *block) {
             return any_of(*block, [&](const Instruction &i) { return &i != &call && isWork(i); });
           });
  }

  const Function &function;
  Blocks usual;       // reached without an exception
  Blocks succeeding;  // from which it can still return, or exit with status 0
};

// A function that reports has no result worth looking at.
bool mayReport(const CallBase &call) {
  bool ignored = all_of(call.users(), [](const User *user) { return isa<ReturnInst>(user); });
  return call.getDebugLoc() && !call.getMetadata("nosanitize") &&
         (isEnding(call) || (ignored && !isa<IntrinsicInst>(call) && !isOutput(call)));
}

}  // namespace

std::vector<Report> findReports(const Function &function) {
  if (function.size() > kMaxReporterBlocks) return {};
  // All the calls of a macro have one place.
  MapVector<std::pair<unsigned, unsigned>, SmallVector<const CallBase *, 1>> places;
  for (const Instruction &instruction : instructions(function)) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (call && mayReport(*call))
      places[{call->getDebugLoc().getLine(), call->getDebugLoc().getCol()}].push_back(call);
  }

  Paths paths(function);
  std::vector<Report> reports;
  for (auto &[place, calls] : places) {
    if (any_of(calls, [](const CallBase *call) { return isEnding(*call); }))
      erase_if(calls, [](const CallBase *call) { return !isEnding(*call); });
    std::optional<unsigned> flags = paths.judge(*calls.front());
    auto agrees = [&](const CallBase *call) { return paths.judge(*call) == flags; };
    if (flags && all_of(drop_begin(calls), agrees))
      reports.push_back({place.first, place.second, *flags});
  }
  return reports;
}

}  // namespace fizz
