// What can be told of a function's integers before it runs. The code is as clang wrote it, so each
// variable is still in memory.
#ifndef FIZZ_PLUGIN_VALUES_H
#define FIZZ_PLUGIN_VALUES_H

#include <llvm/ADT/DenseMap.h>

#include <map>

#include "common.h"

namespace fizz {

// A local variable whose address goes nowhere.
struct Variable {
  SmallVector<StoreInst *, 2> stores;  // but for those that step it
  bool steps = false;                  // as in i++ or i -= 4
  bool compared = false;
};

Value *withoutExtension(Value *value);

class Values {
 public:
  // Returns the variable that a value is loaded from, or null.
  const Variable *variableOf(Value *value);
  // Returns a bound on an integer that is read as unsigned.
  uint64_t largest(Value *value, int depth = 0);
  // Whether an integer comes from more than constants and the counters of loops.
  bool mayBeInput(Value *value, int depth = 0);

 private:
  uint64_t largestResult(Instruction &instruction, uint64_t any, int depth);

  std::map<const AllocaInst *, std::unique_ptr<Variable>> variables;
  DenseMap<const Value *, uint64_t> bounds;
  DenseMap<const Value *, bool> inputs;
};

}  // namespace fizz

#endif
