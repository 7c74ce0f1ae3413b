// Describes the definition of a function, as program.Function reads it.
#include "functions.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/xxhash.h>

namespace fizz {
namespace {

int64_t shortHash(StringRef text) { return static_cast<uint32_t>(xxHash64(text)); }

// The same number in every module that can call the function.
int64_t symbolOf(const Function &function) {
  std::string scope = function.hasLocalLinkage() ? function.getParent()->getSourceFileName() : "";
  return shortHash((scope + " " + function.getName()).str());
}

std::set<int64_t> calleesOf(const Function &function) {
  std::set<int64_t> callees;
  for (const Instruction &instruction : instructions(function)) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    const Function *callee = call ? calleeOf(*call) : nullptr;
    if (callee && !callee->isIntrinsic() && !isStandardLibrary(*callee))
      callees.insert(symbolOf(*callee));
  }
  return callees;
}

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

void writeDefinition(json::OStream &out, const Function &function, int64_t file) {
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
    out.attribute("name", validText(source.getName()));
    out.attribute("file", file);
    out.attribute("first", first);
    out.attribute("last", last);
    out.attribute("shape", shortHash(stream.str()));
    out.attribute("symbol", symbolOf(function));
    out.attribute("callees", json::Array(calleesOf(function)));
    out.attributeArray("reports", [&] {
      for (const Report &report : findReports(function))
        out.value(json::Array{report.line, report.column, report.flags});
    });
  });
}

}  // namespace fizz
