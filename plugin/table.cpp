// Describes a module for the server, which reads it in server/target/program. Each property of the
// sites is one array, which keeps the table of a huge program quick to parse.
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <cstdlib>
#include <map>
#include <set>

#include "functions.h"

namespace fizz {
namespace {

using Constants = std::set<int64_t>;

void addConstant(const Value *value, Constants &integers, Constants &doubles) {
  if (const auto *integer = dyn_cast_or_null<ConstantInt>(value)) {
    if (integer->getBitWidth() <= 64) integers.insert(integer->getSExtValue());
  } else if (const auto *real = dyn_cast_or_null<ConstantFP>(value)) {
    APFloat number = real->getValueAPF();
    bool inexact = false;
    number.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &inexact);
    doubles.insert(number.bitcastToAPInt().getSExtValue());
  }
}

File fileOf(const Instruction &instruction) {
  if (const DILocation *location = instruction.getDebugLoc())
    return {location->getFilename(), location->getDirectory()};
  if (const DISubprogram *function = instruction.getFunction()->getSubprogram())
    return {function->getFilename(), function->getDirectory()};
  return {instruction.getModule()->getSourceFileName(), ""};
}

std::string pathOf(File file) {
  SmallString<256> path(sys::path::is_absolute(file.first) ? "" : file.second);
  sys::path::append(path, file.first);
  if (!sys::fs::make_absolute(path)) sys::path::remove_dots(path, true);
  return path.str().str();
}

// `fizz build` joins several sources into one module, and names them, one on a line.
std::vector<std::string> sourcesOf(const Module &module) {
  const char *joined = std::getenv("FIZZ_SOURCES");
  SmallVector<StringRef> names;
  StringRef(joined ? joined : module.getSourceFileName().c_str()).split(names, '\n');
  std::vector<std::string> paths;
  for (StringRef name : names) paths.push_back(pathOf({name, ""}));
  return paths;
}

std::string nameOf(const Function &function) {
  StringRef name = function.getName();
  name.consume_front("task.");
  // Joining the sources appends a number to the second of two static functions of one name.
  if (function.hasLocalLinkage()) name = name.split('.').first;
  return hasPrefix(name, "_Z") ? demangle(name.str()) : name.str();
}

// JSON's strings cannot hold every byte.
void writeBytes(json::OStream &out, StringRef key, const Strings &strings) {
  writeTexts(out, key, map_range(strings, encodeBase64<StringRef>));
}

// Adds a block's file, and the line and column of its first and of its last code. A block that has
// no place in the source gets zeros.
void addRange(const BasicBlock &block, Numbering<File> &files, Numbers &ranges) {
  const DIFile *file = nullptr;
  std::pair<unsigned, unsigned> first, last;
  for (const Instruction &instruction : block) {
    const DILocation *at = instruction.getDebugLoc();
    if (!at || !at->getLine() || isa<DbgInfoIntrinsic>(instruction)) continue;
    std::pair<unsigned, unsigned> place = {at->getLine(), at->getColumn()};
    if (!file) {
      file = at->getFile();
      first = last = place;
    } else if (at->getFile() == file) {
      first = std::min(first, place);
      last = std::max(last, place);
    }
  }
  int64_t number = file ? files.of({file->getFilename(), file->getDirectory()}) : 0;
  ranges.insert(ranges.end(), {number, first.first, first.second, last.first, last.second});
}

int64_t outcomeOf(const Assumption &each) { return 2 * each.site + each.outcome; }

// Writes the parts of the table that number its files and blocks.
class TableWriter {
 public:
  TableWriter(json::OStream &out, ArrayRef<FunctionSites> functions)
      : out(out), functions(functions) {
    // The blocks of a function have consecutive numbers, and its entry has the first.
    for (const FunctionSites &each : functions)
      for (const BasicBlock &block : *each.function) blocks.of(&block);
  }

  void writeFunctions() {
    std::vector<std::string> names;
    Numbers counts, copies;
    for (const FunctionSites &each : functions) {
      names.push_back(nameOf(*each.function));
      counts.push_back(static_cast<int64_t>(each.sites.size()));
      copies.push_back(each.copies);
    }
    writeTexts(out, "function_names", names);
    writeNumbers(out, "function_sites", counts);
    writeNumbers(out, "function_copies", copies);
  }

  void writeDefinitions() {
    out.attributeArray("definitions", [&] {
      for (size_t number = 0; number < functions.size(); number++) {
        const Function &function = *functions[number].function;
        const DISubprogram *source = function.getSubprogram();
        if (!source || !source->getFile() || isStandardLibrary(function)) continue;
        File file = {source->getFilename(), source->getDirectory()};
        writeDefinition(out, function, static_cast<int64_t>(number), files.of(file));
        auto checksum = source->getFile()->getChecksum();
        if (checksum && checksum->Kind == DIFile::CSK_MD5) checksums[file] = checksum->Value;
      }
    });
  }

  void writeSites() {
    Numbers kinds, fileNumbers, lines, columns, blockNumbers, targets;
    Constants integers, doubles;
    for (const FunctionSites &each : functions) {
      for (const Site &site : each.sites) {
        const fizz_site &kind = site.kind;
        kinds.push_back(kind.role | kind.flags << 8 | kind.operands << 16 | kind.predicate << 24);
        const DILocation *location = site.at->getDebugLoc();
        fileNumbers.push_back(files.of(fileOf(*site.at)));
        lines.push_back(location ? location->getLine() : 0);
        columns.push_back(location ? location->getColumn() : 0);
        const BasicBlock *block = site.at->getParent();
        blockNumbers.push_back(blocks.of(block));
        for (unsigned successor : {1, 0})
          targets.push_back(blocks.of(site.branch ? site.branch->getSuccessor(successor) : block));
        if (kind.role == FIZZ_HAZARD) continue;
        addConstant(site.left, integers, doubles);
        addConstant(site.right, integers, doubles);
      }
    }
    writeNumbers(out, "site_kinds", kinds);
    writeNumbers(out, "site_files", fileNumbers);
    writeNumbers(out, "site_lines", lines);
    writeNumbers(out, "site_columns", columns);
    writeNumbers(out, "site_blocks", blockNumbers);
    writeNumbers(out, "site_targets", targets);
    writeNumbers(out, "site_operands", describeOperands(functions));
    writeNumbers(out, "site_decisions", findDecisions(functions));
    writeNumbers(out, "integers", integers);
    writeNumbers(out, "doubles", doubles);
  }

  void writeBlocks(const Module &module) {
    Numbers ranges;
    for (const BasicBlock *block : blocks.keys()) addRange(*block, files, ranges);
    writeNumbers(out, "block_ranges", ranges);
    writeNumbers(out, "course", describeCourse(functions, files));
    writeGraph(out, module, functions, blocks);
  }

  // This comes last, when the other parts have named all the files.
  void writeFiles() {
    std::vector<StringRef> spellings, sums;
    std::vector<std::string> paths;
    for (File file : files.keys()) {
      spellings.push_back(file.first);
      paths.push_back(pathOf(file));
      sums.push_back(checksums[file]);
    }
    writeTexts(out, "files", spellings);
    writeTexts(out, "paths", paths);
    writeTexts(out, "checksums", sums);
  }

 private:
  json::OStream &out;
  ArrayRef<FunctionSites> functions;
  BlockNumbers blocks;
  Numbering<File> files;
  std::map<File, StringRef> checksums;
};

}  // namespace

std::string describe(const Module &module, ArrayRef<FunctionSites> functions, const Needs &needs,
                     size_t variables, const Rehearsals &rehearsals) {
  bool verifier = readsVerifierInput(module);
  Vocabulary vocabulary = verifier ? Vocabulary() : collectVocabulary(functions);

  std::string table;
  raw_string_ostream stream(table);
  json::OStream out(stream);
  TableWriter writer(out, functions);
  out.object([&] {
    // The runtime orders modules by their tables, so what tells them apart comes first.
    writer.writeFunctions();
    out.attribute("verifier", verifier);
    out.attribute("variables", static_cast<int64_t>(variables));
    out.attribute("needs", describeNeeds(needs));
    writeTexts(out, "sources", sourcesOf(module));
    writer.writeSites();
    writer.writeDefinitions();
    writer.writeBlocks(module);
    writer.writeFiles();
    writeLoops(out, rehearsals.loops);
    writeNumbers(out, "assumptions", map_range(rehearsals.assumptions, outcomeOf));
    writeBytes(out, "words", vocabulary.words);
    writeBytes(out, "packed_words", vocabulary.packed);
    writeBytes(out, "formats", vocabulary.formats);
    std::set<std::string> options = collectOptions(module);
    writeBytes(out, "options", Strings(options.begin(), options.end()));
  });
  return stream.str();
}

}  // namespace fizz
