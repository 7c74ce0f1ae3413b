// Collects the command-line options that a program declares to getopt, getopt_long or argp.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>

#include "passes.h"

namespace fizz {
namespace {

using Options = std::set<std::string>;

// The text may be behind a variable, as in `static const char *letters = "ab:"`.
StringRef textOf(const Value *value) {
  const auto *load = dyn_cast<LoadInst>(value);
  const auto *variable = load ? dyn_cast<GlobalVariable>(load->getPointerOperand()) : nullptr;
  if (variable && variable->hasInitializer()) value = variable->getInitializer();
  const auto *array = dyn_cast<GlobalVariable>(getUnderlyingObject(value));
  if (!array || !array->hasInitializer()) return "";
  const auto *bytes = dyn_cast<ConstantDataArray>(array->getInitializer());
  return bytes && bytes->isString() ? bytes->getAsString().split('\0').first : "";
}

void add(Options &options, const Twine &name, bool takesValue) {
  options.insert((name + (takesValue ? "=" : "")).str());
}

// As in "ab:c::".
void addLetters(Options &options, StringRef letters) {
  for (size_t i = 0; i < letters.size(); i++)
    if (!StringRef(":;+-").contains(letters[i]))
      add(options, "-" + Twine(letters[i]), hasPrefix(letters.drop_front(i + 1), ":"));
}

bool isRowOf(const ConstantStruct &row, StringRef type, unsigned fields) {
  return row.getType()->hasName() && hasPrefix(row.getType()->getName(), type) &&
         row.getNumOperands() == fields;
}

void addRows(Options &options, const Constant &table) {
  constexpr unsigned kOptionFields = 4, kArgpFields = 6;
  const auto *row = dyn_cast<ConstantStruct>(&table);
  if (row && isRowOf(*row, "struct.option", kOptionFields)) {  // name, has_arg, flag, val
    StringRef name = textOf(row->getOperand(0));
    if (!name.empty()) add(options, "--" + name, !row->getOperand(1)->isNullValue());
  } else if (row && isRowOf(*row, "struct.argp_option", kArgpFields)) {  // name, key, arg, ...
    StringRef name = textOf(row->getOperand(0));
    if (!name.empty()) add(options, "--" + name, !row->getOperand(2)->isNullValue());
  } else if (isa<ConstantAggregate>(table)) {
    for (const Value *part : table.operand_values()) addRows(options, *cast<Constant>(part));
  }
}

}  // namespace

std::set<std::string> collectOptions(const Module &module) {
  constexpr unsigned kLettersArgument = 2;
  Options options;
  for (const GlobalVariable &global : module.globals())
    if (global.hasInitializer()) addRows(options, *global.getInitializer());
  for (const Function &function : module) {
    if (!function.getName().contains("getopt")) continue;
    for (const User *user : function.users()) {
      const auto *call = dyn_cast<CallBase>(user);
      if (call && call->arg_size() > kLettersArgument)
        addLetters(options, textOf(call->getArgOperand(kLettersArgument)));
    }
  }
  return options;
}

}  // namespace fizz
