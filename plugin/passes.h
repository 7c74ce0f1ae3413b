// The steps of the pass. instrument.cpp puts them in order.
#ifndef FIZZ_PLUGIN_PASSES_H
#define FIZZ_PLUGIN_PASSES_H

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/JSON.h>

#include <optional>
#include <set>
#include <vector>

#include "common.h"

namespace fizz {

// What a site compares, if that is not simply its `left` and its `right`.
enum class Formula : uint8_t {
  kPlain,
  kRoom,         // left, and right - size
  kElements,     // left, and right / size
  kProduct,      // left * size, and right
  kBitsCleared,  // left, and left & ~right
  kBitsSet,      // left, and left | right
};

// One instruction to instrument.
struct Site {
  fizz_site kind;
  Instruction *at;
  bool after;  // whether it reports after `at` or before it
  // The outcome is `left predicate right` when `condition` is null, and true when both are.
  Value *condition = nullptr, *left = nullptr, *right = nullptr;
  Value *size = nullptr;  // of compared buffers, but null for whole strings; or for the formula
  BranchInst *branch = nullptr;
  bool leftIsObject = false;  // a std::string, which starts with the address of its characters
  Formula formula = Formula::kPlain;
};

struct FunctionSites {
  Function *function;
  std::vector<Site> sites;
  uint32_t copies = 1;
  bool compact = false;  // its code is not optimised, so a site is a call
  // Where its counters are; addDescriptor decides.
  GlobalVariable *descriptor = nullptr;
  uint64_t firstSlot = 0;
};

struct Contexts {
  DenseMap<const CallBase *, uint32_t> offsets;  // what each call adds to the context
  DenseMap<const Function *, uint32_t> counts;   // how many contexts a function has, roughly
  DenseSet<const Function *> recursive;
  DenseSet<const CallBase *> tailCalls;
};

struct StateVariable {
  GlobalVariable *global;
  std::vector<int32_t> cuts;
};

// A variable that one iteration of a loop hands to the next.
struct Carried {
  Value *address;
  Type *type;
  uint64_t offset;           // in the loop's state
  Constant *mask = nullptr;  // the bits that can matter; null for all
  std::vector<int32_t> cuts = {};
};

struct InputLoop {
  BasicBlock *head;
  std::vector<Carried> variables = {};
  uint64_t bytes = 0;
};

struct Assumption {
  BranchInst *branch;
  uint32_t site;
  bool outcome;  // with which the program goes on
};

// Where a search may rehearse: see trace.Rehearsal in the server.
struct Rehearsals {
  std::vector<InputLoop> loops;
  std::vector<Assumption> assumptions;
};

// What a module needs that a reset may not be able to undo.
struct Needs {
  std::vector<std::string> outside;   // the symbols that it uses, but for the stateless ones
  std::vector<std::string> provides;  // those that it defines for other modules
  std::vector<std::string> replaces;  // those among them that the runtime stands in for
  uint32_t features = 0;              // of enum fizz_module_feature
  uint32_t flags = 0;                 // of enum fizz_module_flags

  bool none() const { return outside.empty() && replaces.empty() && !features; }
};

// instrument.cpp
void instrumentModule(Module &module);
const char *instrumentProgram(Module &module);

// exclusions.cpp
void markExcluded(Module &module);
bool isStandardLibrary(const Function &function);

// program.cpp
void defineStubs(Module &module, StringRef names);
void warnOfUndeclaredInputs(const Module &module);
void protectNames(Module &module);
void guardIndirectCalls(Module &module);

// switches.cpp
constexpr const char *kCaseMark = "fizz.case";  // metadata on the test of a label
void lowerSwitches(Function &function);

// sites.cpp
std::vector<Site> collectSites(Function &function);
// Returns null if more than one block can follow, or none.
const BasicBlock *certainSuccessor(const BasicBlock &block);

// hazards.cpp
using Hazards = DenseMap<const Instruction *, SmallVector<Site, 1>>;
Hazards findHazards(Function &function);

// vectors.cpp
void inlineVectorComparisons(Module &module);
bool testsBitsOfVectors(Function &function);
// A xor counts only `withXors`. It is how a function that tests bits compares two vectors.
std::optional<Site> vectorComparison(Instruction &at, bool withXors);
// Each xor in `((a ^ b) | (c ^ d)) == 0` compares two words.
std::optional<Site> wordComparison(Instruction &at);

// contexts.cpp
Contexts numberContexts(Module &module, bool task);
void forgetSilentCalls(const std::vector<FunctionSites> &functions, Contexts &contexts);

// variables.cpp
std::vector<StateVariable> findStateVariables(Module &module);

// loops.cpp
std::vector<InputLoop> findInputLoops(Module &module, ArrayRef<StateVariable> known);
void addStateExchange(const InputLoop &loop, uint32_t number);

// assumptions.cpp
std::vector<Assumption> findAssumptions(ArrayRef<FunctionSites> functions);
void addLeniency(const Assumption &assumption);

// needs.cpp
Needs findNeeds(const Module &module, bool whole);
json::Value describeNeeds(const Needs &needs);

// redirects.cpp
bool hasRedirect(StringRef name);
bool isRedirected(const GlobalValue &symbol, bool whole);
void redirectToRuntime(Module &module, bool whole);

// standins.cpp
void allowStandIns(Module &module, bool whole);

// options.cpp
// Each is spelled as on a command line. One that takes a value ends in "=".
std::set<std::string> collectOptions(const Module &module);

// words.cpp
using Strings = SetVector<StringRef>;
struct Vocabulary {
  Strings words;
  Strings packed;   // long runs of letters, which may be words without a gap
  Strings formats;  // of scanf
};
Vocabulary collectVocabulary(ArrayRef<FunctionSites> functions);

// table.cpp
std::string describe(const Module &module, ArrayRef<FunctionSites> functions, const Needs &needs,
                     size_t variables, const Rehearsals &rehearsals);

// descriptor.cpp
void addDescriptor(Module &module, MutableArrayRef<FunctionSites> functions,
                   const std::vector<StateVariable> &variables, const Needs &needs,
                   const Rehearsals &rehearsals);
void addSharedDescriptor(FunctionSites &function);

// inject.cpp
void inject(Module &module, const std::vector<FunctionSites> &functions, const Contexts &contexts);

// markers.cpp
constexpr const char *kErrorHook = "__fizz_error", *kBuffersHook = "__fizz_hit_buffers";
// Stands for counting in counters[offset + outcome], and calling the hook if that slot is hot.
struct Marker {
  Value *counters, *offset, *outcome, *frame;
  std::string hook;
  std::vector<Value *> operands;
};
void addMarker(IRBuilder<> &builder, const Marker &marker);
void expandMarkers(Module &module);

// dispatch.cpp
void chooseDispatchedSwitches(std::vector<Site> &sites);
SwitchInst *restoreSwitch(ArrayRef<Site> sites);
Value *lookUpCaseSlot(IRBuilder<> &builder, SwitchInst &dispatch);
GlobalVariable *listLabels(SwitchInst &dispatch);

// tails.cpp
void findTailCalls(FunctionSites &each, Contexts &contexts);

// bodies.cpp
using Bodies = MapVector<Function *, Function *>;  // for each plain body, the fast one
GlobalVariable *shortcutsFlag(Module &module);
std::vector<FunctionSites> addFastBodies(ArrayRef<FunctionSites> functions, Contexts &contexts,
                                         Bodies &bodies);
void leadToFastBodies(const Bodies &bodies);

// split.cpp
constexpr const char *kFastBody = "fizz-fast";  // the attribute of a function that is optimised
void splitOffFastBodies(Module &module, StringRef path);

// preserve.cpp
void checkVariableArrays(Function &function);
void zeroLocals(Function &function, bool task, bool always);
bool mayOptimise(const Module &module, bool task);
void keepUnoptimised(Function &function);
void pinBehaviour(Function &function, bool keepFrame);
void keepEndingsApart(Function &function);
void keepAllocationsApart(Function &function);

}  // namespace fizz

#endif
