// The parts of a module's table, which table.cpp puts together and server/target/program reads.
#ifndef FIZZ_PLUGIN_TABLE_H
#define FIZZ_PLUGIN_TABLE_H

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/JSON.h>

#include "passes.h"

namespace fizz {

using Numbers = std::vector<int64_t>;

inline std::string validText(StringRef raw) {
  return json::isUTF8(raw) ? raw.str() : json::fixUTF8(raw);
}

template <typename Range>
void writeTexts(json::OStream &out, StringRef key, const Range &texts) {
  out.attributeArray(key, [&] {
    for (const auto &each : texts) out.value(validText(each));
  });
}

template <typename Range>
void writeNumbers(json::OStream &out, StringRef key, const Range &numbers) {
  out.attributeArray(key, [&] {
    for (int64_t each : numbers) out.value(each);
  });
}

// Numbers keys from 0, in the order in which they are first asked for.
template <typename Key>
class Numbering {
 public:
  int64_t of(Key key) { return numbers.insert({key, numbers.size()}).first->second; }
  auto keys() const { return make_first_range(numbers); }

 private:
  MapVector<Key, int64_t> numbers;
};

// A file's name and the folder that it is relative to.
using File = std::pair<StringRef, StringRef>;
using BlockNumbers = Numbering<const BasicBlock *>;

// Returns null for any other instruction, and for assembly and LLVM's intrinsics.
inline const CallBase *asCallOfFunction(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || call->isInlineAsm()) return nullptr;
  return call->getIntrinsicID() == Intrinsic::not_intrinsic ? call : nullptr;
}

// Returns null for a call through a pointer.
inline const GlobalValue *calledSymbol(const CallBase &call) {
  return dyn_cast<GlobalValue>(call.getCalledOperand()->stripPointerCasts());
}

// successors.cpp
struct Successor {
  const BasicBlock *from, *to;
  // Whether a run may or may not take the edge, with no site to tell.
  bool unwatched;
};
std::vector<Successor> findSuccessors(const FunctionSites &each);

// course.cpp
// The items of all blocks, packed as program.Course unpacks them. Calls are numbered as the graph
// lists them.
Numbers describeCourse(ArrayRef<FunctionSites> functions, Numbering<File> &files);

// graph.cpp
void writeGraph(json::OStream &out, const Module &module, ArrayRef<FunctionSites> functions,
                BlockNumbers &blocks);

// loops.cpp
void writeLoops(json::OStream &out, ArrayRef<InputLoop> loops);

// decisions.cpp
// For each site, the number of the decision that it is a condition of, from 1, or else 0.
Numbers findDecisions(ArrayRef<FunctionSites> functions);

// operands.cpp
// For each site, what is known of its operands, packed as program.Site unpacks it.
Numbers describeOperands(ArrayRef<FunctionSites> functions);

}  // namespace fizz

#endif
