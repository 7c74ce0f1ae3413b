// Collects the strings that a program may look for in its input with code that reports nothing.
#include <llvm/ADT/SmallPtrSet.h>

#include "passes.h"

namespace fizz {
namespace {

constexpr size_t kLongestWord = 32, kLongestFormat = 256, kMostStrings = 1024;

bool onlyReports(StringRef callee) {
  return any_of(ArrayRef<StringRef>{"printf", "puts", "perror", "__assert", "__throw_", "__ubsan"},
                [&](StringRef part) { return callee.contains(part); });
}

// Follows constants through pointers and tables to their strings.
class StringFinder {
 public:
  StringFinder(std::set<StringRef> &found, size_t longest) : found(&found), longest(longest) {}

  void searchFrom(const Value *start) {
    SmallVector<const Value *> pending{start};
    while (!pending.empty()) {
      const auto *constant = dyn_cast<Constant>(pending.pop_back_val());
      // C++'s type information has names that the program does not spell.
      if (!constant || isa<Function>(constant) || hasPrefix(constant->getName(), "_ZT")) continue;
      if (!seen.insert(constant).second) continue;
      if (const auto *array = dyn_cast<ConstantDataArray>(constant); array && array->isString())
        take(array->getAsString());
      pending.append(constant->value_op_begin(), constant->value_op_end());
    }
  }

 private:
  void take(StringRef bytes) {
    StringRef string = bytes.rtrim('\0');
    if (string.size() < bytes.size() && !string.contains('\0') && string.size() <= longest &&
        found->size() < kMostStrings)
      found->insert(string);
  }

  std::set<StringRef> *found;
  size_t longest;
  SmallPtrSet<const Constant *, 32> seen;
};

}  // namespace

Vocabulary collectVocabulary(ArrayRef<FunctionSites> functions) {
  Vocabulary vocabulary;
  StringFinder words(vocabulary.words, kLongestWord), formats(vocabulary.formats, kLongestFormat);
  for (const FunctionSites &each : functions) {
    for (const Instruction &instruction : instructions(*each.function)) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      const Function *callee = call ? calleeOf(*call) : nullptr;
      StringRef name = callee ? callee->getName() : "";
      if (onlyReports(name)) continue;
      for (const Value *operand : instruction.operand_values())
        (name.contains("scanf") ? formats : words).searchFrom(operand);
    }
  }
  return vocabulary;
}

}  // namespace fizz
