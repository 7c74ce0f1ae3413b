// Describes the definition of a function, as program.Function reads it.
#include "functions.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/xxhash.h>

namespace fizz {
namespace {

int64_t shortHash(StringRef text) { return static_cast<uint32_t>(xxHash64(text)); }

// Arguments of calls are left out, since __LINE__ is often among them.
void printShape(raw_ostream &out, const Instruction &instruction) {
  out << instruction.getOpcodeName();
  if (const auto *call = dyn_cast<CallBase>(&instruction)) {
    if (const Function *callee = calleeOf(*call)) out << callee->getName();
    return;
  }
  if (const auto *comparison = dyn_cast<CmpInst>(&instruction))
    out << CmpInst::getPredicateName(comparison->getPredicate());
  for (const Value *operand : instruction.operands())
    if (const auto *constant = dyn_cast<ConstantInt>(operand)) out << ' ' << constant->getValue();
}

}  // namespace

void writeDefinition(json::OStream &out, const Function &function, int64_t number, int64_t file) {
  const DISubprogram &source = *function.getSubprogram();
  unsigned first = source.getLine(), last = first;
  std::string shape;
  raw_string_ostream stream(shape);
  for (const Instruction &instruction : instructions(function)) {
    const DILocation *at = instruction.getDebugLoc();
    if (!at || at->getLine() < first || at->getFilename() != source.getFilename()) continue;
    last = std::max(last, at->getLine());
    if (isa<DbgInfoIntrinsic>(instruction)) continue;
    stream << '\n' << at->getLine() - first << ':' << at->getColumn();
    printShape(stream, instruction);
  }

  out.object([&] {
    out.attribute("function", number);
    out.attribute("name", validText(source.getName()));
    out.attribute("file", file);
    out.attribute("first", first);
    out.attribute("last", last);
    out.attribute("shape", shortHash(stream.str()));
    out.attributeArray("reports", [&] {
      for (const Report &report : findReports(function))
        out.value(json::Array{report.line, report.column, report.flags});
    });
  });
}

}  // namespace fizz
