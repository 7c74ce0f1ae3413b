// Finds the loops that read input, and the variables that one iteration hands to the next. At such
// a loop's head the runtime can save those variables, or replace them with ones saved earlier.
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/DemandedBits.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <map>

#include "table.h"

namespace fizz {
namespace {

// The search divides its time between the loops, so only the largest are kept.
constexpr size_t kMaxLoops = 4;
// A loop with fewer comparisons most likely fills an array.
constexpr size_t kLeastComparisons = 4;

// What some code does, with all the functions that it calls by name.
struct Effects {
  void add(const BasicBlock &block) {
    for (const Instruction &instruction : block) {
      comparisons += isa<CmpInst>(instruction);
      const auto *call = dyn_cast<CallBase>(&instruction);
      const Function *callee = call ? calleeOf(*call) : nullptr;
      if (callee && called.insert(callee).second) pending.push_back(callee);
    }
  }

  void addCallees() {
    while (!pending.empty())
      for (const BasicBlock &block : *pending.pop_back_val()) add(block);
  }

  bool readsInput() const { return any_of(called, isInputFunction); }

  bool allocates() const {
    return any_of(called, [](const Function *callee) {
      StringRef name = callee->getName();
      return name == "malloc" || name == "calloc" || name == "realloc" || name == "free";
    });
  }

  size_t comparisons = 0;
  DenseSet<const Function *> called;
  SmallVector<const Function *> pending;
};

// Whether a run from the head can load a local before it stores to it.
bool isLiveAt(const BasicBlock *head, const AllocaInst &local) {
  DenseMap<const BasicBlock *, const Instruction *> firstAccess;
  for (const User *user : local.users()) {
    const auto *access = cast<Instruction>(user);
    const Instruction *&first = firstAccess[access->getParent()];
    if (!first || access->comesBefore(first)) first = access;
  }
  SmallVector<const BasicBlock *> pending;
  for (auto [block, first] : firstAccess)
    if (isa<LoadInst>(first)) pending.push_back(block);
  DenseSet<const BasicBlock *> passed;
  while (!pending.empty()) {
    const BasicBlock *block = pending.pop_back_val();
    if (block == head) return true;
    for (const BasicBlock *before : predecessors(block))
      if (!firstAccess.count(before) && passed.insert(before).second) pending.push_back(before);
  }
  return false;
}

std::vector<AllocaInst *> fixedLocalsOf(Function &function) {
  std::vector<AllocaInst *> locals;
  for (Instruction &instruction : function.getEntryBlock()) {
    auto *local = dyn_cast<AllocaInst>(&instruction);
    if (local && local->isStaticAlloca() && !local->isArrayAllocation()) locals.push_back(local);
  }
  return locals;
}

// A comparison is a site, and so matters even if the program does not use its result.
void keepComparisons(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (!isa<CmpInst>(instruction)) continue;
    Value *nowhere = Constant::getNullValue(pointerTo(instruction.getType()));
    IRBuilder<>(instruction.getNextNode()).CreateStore(&instruction, nowhere, true);
  }
}

// Code that masks a value only where it needs to leaves noise in the other bits, which would make
// one state look like many. LLVM can tell which bits matter in a copy with its locals in registers.
void findUsedBits(InputLoop &loop) {
  ValueToValueMapTy copies;
  Function *copy = CloneFunction(loop.head->getParent(), copies);
  IRBuilder<> builder(&*cast<BasicBlock>(copies[loop.head])->getFirstInsertionPt());
  std::vector<std::pair<Carried *, Instruction *>> tracers;
  for (Carried &each : loop.variables) {
    auto *local = dyn_cast<AllocaInst>(each.address);
    if (!local || !each.type->isIntegerTy() || !isAllocaPromotable(local)) continue;
    Value *value = builder.CreateLoad(each.type, copies[local]);
    Instruction *tracer = builder.Insert(BinaryOperator::CreateNot(value));
    builder.CreateStore(builder.CreateNot(tracer), copies[local]);
    tracers.emplace_back(&each, tracer);
  }
  keepComparisons(*copy);
  std::vector<AllocaInst *> locals = fixedLocalsOf(*copy);
  erase_if(locals, std::not_fn(isAllocaPromotable));
  {
    DominatorTree dominators(*copy);
    PromoteMemToReg(locals, dominators);
    AssumptionCache assumptions(*copy);
    DemandedBits demanded(*copy, assumptions, dominators);
    for (auto [each, tracer] : tracers) {
      bool isUnused = demanded.isInstructionDead(tracer);
      each->mask = isUnused ? Constant::getNullValue(each->type)
                            : ConstantInt::get(each->type, demanded.getDemandedBits(tracer));
    }
  }
  copy->eraseFromParent();
}

bool mayChange(const GlobalVariable &global) {
  return !global.isDeclaration() && !global.isConstant() &&
         !hasPrefix(global.getName(), "__fizz_") && !hasPrefix(global.getName(), "llvm.") &&
         !all_of(global.users(), [](const User *user) { return isa<LoadInst>(user); });
}

void findVariables(InputLoop &loop, ArrayRef<StateVariable> known) {
  Module &module = *loop.head->getModule();
  auto add = [&](Value *address, Type *type) {
    loop.variables.push_back({address, type, loop.bytes});
    loop.bytes += module.getDataLayout().getTypeAllocSize(type);
  };
  for (AllocaInst *local : fixedLocalsOf(*loop.head->getParent()))
    if (!isAllocaPromotable(local) || isLiveAt(loop.head, *local))
      add(local, local->getAllocatedType());
  for (GlobalVariable &global : module.globals()) {
    if (!mayChange(global)) continue;
    add(&global, global.getValueType());
    for (const StateVariable &each : known)
      if (each.global == &global) loop.variables.back().cuts = each.cuts;
  }
}

// Writes each number in a variable as its offset, its size and its cuts.
void writeFields(json::OStream &out, const DataLayout &layout, const Carried &part) {
  if (auto *record = dyn_cast<StructType>(part.type)) {
    for (unsigned i = 0; i < record->getNumElements(); i++) {
      uint64_t offset = layout.getStructLayout(record)->getElementOffset(i);
      writeFields(out, layout, {nullptr, record->getElementType(i), part.offset + offset});
    }
  } else if (auto *array = dyn_cast<ArrayType>(part.type)) {
    uint64_t stride = layout.getTypeAllocSize(array->getElementType());
    for (uint64_t i = 0; stride && i < array->getNumElements(); i++)
      writeFields(out, layout, {nullptr, array->getElementType(), part.offset + i * stride});
  } else {
    uint64_t size = layout.getTypeAllocSize(part.type);
    out.object([&] {
      out.attribute("offset", static_cast<int64_t>(part.offset));
      out.attribute("size", static_cast<int64_t>(std::min<uint64_t>(size, sizeof(uint64_t))));
      writeNumbers(out, "cuts", part.cuts);
    });
  }
}

// Copies with a load and a store where it can, so that the optimiser keeps the local in a register.
void copyVariable(IRBuilder<> &builder, const Carried &each, Value *to, Value *from) {
  const DataLayout &layout = builder.GetInsertBlock()->getModule()->getDataLayout();
  if (!each.type->isIntOrPtrTy()) {
    builder.CreateMemCpy(to, Align(1), from, Align(1), layout.getTypeAllocSize(each.type));
    return;
  }
  Value *value = builder.CreateAlignedLoad(each.type, from, Align(1));
  builder.CreateAlignedStore(each.mask ? builder.CreateAnd(value, each.mask) : value, to, Align(1));
}

}  // namespace

std::vector<InputLoop> findInputLoops(Module &module, ArrayRef<StateVariable> known) {
  std::multimap<size_t, BasicBlock *, std::greater<>> heads;  // by their loops' comparisons
  for (Function &function : module) {
    if (!hasBody(function) || isExcluded(function)) continue;
    DominatorTree dominators(function);
    LoopInfo nest(dominators);
    for (Loop *loop : nest) {
      Effects effects;
      for (const BasicBlock *block : loop->blocks()) effects.add(*block);
      effects.addCallees();
      if (effects.readsInput() && !effects.allocates() && effects.comparisons >= kLeastComparisons)
        heads.emplace(effects.comparisons, loop->getHeader());
    }
  }

  std::vector<InputLoop> loops;
  for (BasicBlock *head : make_second_range(heads)) {
    if (loops.size() == kMaxLoops) break;
    InputLoop loop = {head};
    findVariables(loop, known);
    if (!loop.bytes || loop.bytes > FIZZ_MAX_LOOP_STATE) continue;
    findUsedBits(loop);
    loops.push_back(std::move(loop));
  }
  return loops;
}

void writeLoops(json::OStream &out, ArrayRef<InputLoop> loops) {
  out.attributeArray("loops", [&] {
    for (const InputLoop &loop : loops) {
      const DataLayout &layout = loop.head->getModule()->getDataLayout();
      out.object([&] {
        out.attribute("bytes", static_cast<int64_t>(loop.bytes));
        out.attributeArray("fields", [&] {
          for (const Carried &each : loop.variables) writeFields(out, layout, each);
        });
      });
    }
  });
}

// Begins the loop's head with:
//   if (__fizz_stepped_loop == number) {
//     state = variables;
//     __fizz_exchange_state(&state, sizeof state);
//     variables = state;
//   }
void addStateExchange(const InputLoop &loop, uint32_t number) {
  Module &module = *loop.head->getModule();
  IRBuilder<> builder(&*loop.head->getFirstInsertionPt());
  Type *byte = builder.getInt8Ty(), *word = builder.getInt32Ty();
  auto *stepped = cast<GlobalVariable>(module.getOrInsertGlobal("__fizz_stepped_loop", word));
  stepped->setDSOLocal(true);
  Value *isStepped =
      builder.CreateICmpEQ(builder.CreateLoad(word, stepped), builder.getInt32(number));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(isStepped, &*builder.GetInsertPoint(), false));

  Constant *zeros = Constant::getNullValue(ArrayType::get(byte, loop.bytes));
  Value *state =
      builder.CreatePointerCast(addGlobal(module, zeros, false, "loop_state"), pointerTo(byte));
  auto placeOf = [&](const Carried &each) {
    return builder.CreatePointerCast(builder.CreateConstGEP1_32(byte, state, each.offset),
                                     pointerTo(each.type));
  };
  for (const Carried &each : loop.variables)
    copyVariable(builder, each, placeOf(each), each.address);
  builder.CreateCall(module.getOrInsertFunction("__fizz_exchange_state", builder.getVoidTy(),
                                                state->getType(), word),
                     {state, builder.getInt32(loop.bytes)});
  for (const Carried &each : loop.variables)
    copyVariable(builder, each, each.address, placeOf(each));
}

}  // namespace fizz
