// Lists the lines, calls and sites of each block in the order in which they run. From that the
// server tells which lines ran, also in a block that a run left through a call.
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>

#include "table.h"

namespace fizz {
namespace {

// The low bits of an item. server/target/program/steps.go has the same values.
enum Item : uint8_t { kBlock, kFile, kLine, kCall, kIndirectCall, kSite };
constexpr int kItemBits = 3;

using Line = std::pair<const DIFile *, unsigned>;

bool marksLifetime(const Value *value) {
  const auto *instruction = dyn_cast<Instruction>(value);
  return instruction && instruction->isLifetimeStartOrEnd();
}

// Returns line 0 for an instruction that only tells the optimiser or a debugger about a variable.
Line lineOf(const Instruction &instruction) {
  const DILocation *at = instruction.getDebugLoc();
  bool castsForMark = isa<BitCastInst>(instruction) && all_of(instruction.users(), marksLifetime);
  if (!at || isa<DbgInfoIntrinsic>(instruction) || marksLifetime(&instruction) || castsForMark)
    return {};
  return {at->getFile(), at->getLine()};
}

// Clang gives the jump after a statement the place of that statement's end, though it also runs
// when the statement is skipped. So these count only on a line that has nothing else, as `break;`
// has.
bool onlyJoins(const Instruction &instruction) {
  const auto *branch = dyn_cast<BranchInst>(&instruction);
  return (branch && branch->isUnconditional()) || isa<PHINode, UnreachableInst>(instruction);
}

class CourseWriter {
 public:
  explicit CourseWriter(Numbering<File> &files) : files(files) {}

  void addFunction(const FunctionSites &each) {
    const Function &function = *each.function;
    hasLines = !isExcluded(function) && !isStandardLibrary(function);
    linesWithCode.clear();
    for (const Instruction &instruction : instructions(function))
      if (!onlyJoins(instruction)) linesWithCode.insert(lineOf(instruction));

    const Site *site = each.sites.data(), *end = site + each.sites.size();
    for (const BasicBlock &block : function) {
      add(kBlock, 0);
      line = 0;
      const DISubprogram *source = function.getSubprogram();
      if (source && block.isEntryBlock()) addLine({source->getFile(), source->getLine()});
      for (const Instruction &instruction : block) {
        Line place = lineOf(instruction);
        // Nothing may come between a condition and its branch, which are one site.
        bool endsSite = site != each.sites.data() && site[-1].branch == &instruction;
        bool isSpare = onlyJoins(instruction) && linesWithCode.contains(place);
        if (!endsSite && !isSpare) addLine(place);
        // The site of an error comes before its call, and any other has the call's result.
        for (; site != end && site->at == &instruction && site->kind.role == FIZZ_ERROR; site++)
          add(kSite, sites++);
        addCall(instruction);
        for (; site != end && site->at == &instruction; site++) add(kSite, sites++);
      }
    }
  }

  const Numbers &course() const { return items; }

 private:
  void add(Item kind, int64_t value) { items.push_back(value << kItemBits | kind); }

  void addLine(Line place) {
    if (!hasLines || !place.first || !place.second || place == Line(file, line)) return;
    if (place.first != file)
      add(kFile, files.of({place.first->getFilename(), place.first->getDirectory()}));
    std::tie(file, line) = place;
    add(kLine, line);
  }

  void addCall(const Instruction &instruction) {
    const CallBase *call = asCallOfFunction(instruction);
    if (!call) return;
    if (calledSymbol(*call))
      add(kCall, calls++);
    else
      add(kIndirectCall, indirectCalls++);
    line = 0;  // what follows the call on its line may not run
  }

  Numbering<File> &files;
  Numbers items;
  int64_t sites = 0, calls = 0, indirectCalls = 0;
  bool hasLines = false;
  DenseSet<Line> linesWithCode;
  // The last that were written.
  const DIFile *file = nullptr;
  unsigned line = 0;
};

}  // namespace

Numbers describeCourse(ArrayRef<FunctionSites> functions, Numbering<File> &files) {
  CourseWriter writer(files);
  for (const FunctionSites &each : functions) writer.addFunction(each);
  return writer.course();
}

}  // namespace fizz
