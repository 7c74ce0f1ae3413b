// Describes a module for the server, which reads it in server/target/program. Each property of the
// sites is one array, which keeps the table of a huge program quick to parse.
#include <llvm/ADT/MapVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

#include <cstdlib>
#include <map>
#include <set>

#include "functions.h"

namespace fizz {
namespace {

using Numbers = std::vector<int64_t>;
using Constants = std::set<int64_t>;

// Nodes are basic blocks, and node 0 stands for every indirect call.
class Graph {
 public:
  explicit Graph(ArrayRef<FunctionSites> functions) {
    for (const FunctionSites &each : functions)
      for (const BasicBlock &block : *each.function) nodes.try_emplace(&block, nodes.size() + 1);
    for (const FunctionSites &each : functions) {
      if (each.function->hasAddressTaken()) addEdge(0, node(&each.function->getEntryBlock()));
      for (const BasicBlock &block : *each.function) addBlock(block);
    }
  }

  int64_t node(const BasicBlock *block) const { return nodes.lookup(block); }
  size_t size() const { return nodes.size() + 1; }

  Numbers edges, returns;  // pairs: from, to

 private:
  void addEdge(int64_t from, int64_t to) { edges.insert(edges.end(), {from, to}); }

  void addBlock(const BasicBlock &block) {
    for (const BasicBlock *next : successors(&block)) addEdge(node(&block), node(next));
    for (const Instruction &instruction : block) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      if (!call || call->isInlineAsm()) continue;
      const Function *callee = calleeOf(*call);
      if (!callee) addEdge(node(&block), 0);
      if (!callee || !hasBody(*callee) || !node(&callee->getEntryBlock())) continue;
      addEdge(node(&block), node(&callee->getEntryBlock()));
      // Clang puts a function's only return last.
      if (isa<ReturnInst>(callee->back().getTerminator()))
        returns.insert(returns.end(), {node(&callee->back()), node(&block)});
    }
  }

  DenseMap<const BasicBlock *, int64_t> nodes;
};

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

// A file's name and the folder that it is relative to.
using File = std::pair<StringRef, StringRef>;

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

template <typename Range>
void writeTexts(json::OStream &out, StringRef key, const Range &texts) {
  out.attributeArray(key, [&] {
    for (const auto &each : texts) out.value(validText(each));
  });
}

// JSON's strings cannot hold every byte.
void writeBytes(json::OStream &out, StringRef key, const std::set<StringRef> &strings) {
  writeTexts(out, key, map_range(strings, encodeBase64<StringRef>));
}

template <typename Range>
void writeNumbers(json::OStream &out, StringRef key, const Range &numbers) {
  out.attributeArray(key, [&] {
    for (int64_t each : numbers) out.value(each);
  });
}

}  // namespace

std::string describe(const Module &module, ArrayRef<FunctionSites> functions, const Needs &needs,
                     size_t variables) {
  Graph graph(functions);
  MapVector<File, int64_t> files;
  Constants integers, doubles;
  Numbers counts, copies, kinds, fileNumbers, lines, columns, targets;
  std::vector<std::string> names, paths;
  std::vector<StringRef> spellings, sums;
  for (const FunctionSites &each : functions) {
    names.push_back(nameOf(*each.function));
    counts.push_back(static_cast<int64_t>(each.sites.size()));
    copies.push_back(each.copies);
    for (const Site &site : each.sites) {
      const fizz_site &kind = site.kind;
      kinds.push_back(kind.role | kind.flags << 8 | kind.operands << 16 | kind.predicate << 24);
      const DILocation *location = site.at->getDebugLoc();
      fileNumbers.push_back(files.insert({fileOf(*site.at), files.size()}).first->second);
      lines.push_back(location ? location->getLine() : 0);
      columns.push_back(location ? location->getColumn() : 0);
      for (unsigned successor : {1, 0})
        targets.push_back(
            graph.node(site.branch ? site.branch->getSuccessor(successor) : site.at->getParent()));
      addConstant(site.left, integers, doubles);
      addConstant(site.right, integers, doubles);
    }
  }

  std::vector<std::pair<const Function *, int64_t>> definitions;  // each with its file
  std::map<File, StringRef> checksums;
  for (const FunctionSites &each : functions) {
    const DISubprogram *source = each.function->getSubprogram();
    if (!source || !source->getFile() || isStandardLibrary(*each.function)) continue;
    File file = {source->getFilename(), source->getDirectory()};
    definitions.emplace_back(each.function, files.insert({file, files.size()}).first->second);
    auto checksum = source->getFile()->getChecksum();
    if (checksum && checksum->Kind == DIFile::CSK_MD5) checksums[file] = checksum->Value;
  }

  for (File file : make_first_range(files)) {
    sums.push_back(checksums[file]);
    spellings.push_back(file.first);
    paths.push_back(pathOf(file));
  }

  bool verifier = readsVerifierInput(module);
  Vocabulary vocabulary = verifier ? Vocabulary() : collectVocabulary(functions);

  std::string table;
  raw_string_ostream stream(table);
  json::OStream out(stream);
  out.object([&] {
    // The runtime orders modules by their tables, so what tells them apart comes first.
    writeTexts(out, "function_names", names);
    out.attribute("verifier", verifier);
    out.attribute("variables", static_cast<int64_t>(variables));
    out.attribute("needs", describeNeeds(needs));
    writeTexts(out, "sources", sourcesOf(module));
    writeTexts(out, "files", spellings);
    writeTexts(out, "paths", paths);
    writeTexts(out, "checksums", sums);
    out.attributeArray("definitions", [&] {
      for (auto [function, file] : definitions) writeDefinition(out, *function, file);
    });
    writeNumbers(out, "function_sites", counts);
    writeNumbers(out, "function_copies", copies);
    writeNumbers(out, "site_kinds", kinds);
    writeNumbers(out, "site_files", fileNumbers);
    writeNumbers(out, "site_lines", lines);
    writeNumbers(out, "site_columns", columns);
    writeNumbers(out, "site_targets", targets);
    writeNumbers(out, "integers", integers);
    writeNumbers(out, "doubles", doubles);
    writeBytes(out, "words", vocabulary.words);
    writeBytes(out, "formats", vocabulary.formats);
    out.attribute("nodes", static_cast<int64_t>(graph.size()));
    writeNumbers(out, "edges", graph.edges);
    writeNumbers(out, "returns", graph.returns);
  });
  return stream.str();
}

}  // namespace fizz
