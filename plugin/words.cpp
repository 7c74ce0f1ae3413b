// Collects the strings that a program may look for in its input with code that reports nothing.
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringExtras.h>

#include "passes.h"

namespace fizz {
namespace {

constexpr size_t kLongestWord = 32, kLongestFormat = 256, kMostStrings = 4096;
constexpr size_t kLongestPacked = 4096, kMostPacked = 8;

bool onlyReports(StringRef callee) {
  return any_of(ArrayRef<StringRef>{"printf", "puts", "perror", "__assert", "__throw_", "__ubsan"},
                [&](StringRef part) { return callee.contains(part); });
}

bool holdsOnlyNames(StringRef bytes) {
  return all_of(bytes, [](char c) { return isAlnum(c) || c == '_' || c == '-' || c == '\0'; });
}

// Follows constants through pointers and tables to their strings. The strings of a table stay
// together.
class StringFinder {
 public:
  StringFinder(Strings &found, size_t longest, Strings *packed)
      : found(&found), packed(packed), longest(longest) {}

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
    if (!string.contains('\0') && string.size() <= longest) {
      if (string.size() < bytes.size()) add(string);
      return;
    }
    if (!packed || !holdsOnlyNames(string)) return;
    // A table of keywords may be one array, with NULs between the words or with nothing.
    SmallVector<StringRef> pieces;
    string.split(pieces, '\0', -1, false);
    for (StringRef piece : pieces) {
      if (piece.size() <= longest)
        add(piece);
      else if (piece.size() <= kLongestPacked && packed->size() < kMostPacked)
        packed->insert(piece);
    }
  }

  void add(StringRef string) {
    if (found->size() < kMostStrings) found->insert(string);
  }

  Strings *found, *packed;
  size_t longest;
  SmallPtrSet<const Constant *, 32> seen;
};

}  // namespace

Vocabulary collectVocabulary(ArrayRef<FunctionSites> functions) {
  Vocabulary vocabulary;
  StringFinder words(vocabulary.words, kLongestWord, &vocabulary.packed);
  StringFinder formats(vocabulary.formats, kLongestFormat, nullptr);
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
