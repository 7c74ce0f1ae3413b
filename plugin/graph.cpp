// Describes a module's control flow, and the symbols by which the server links it to other modules.
// program.graphTable explains each array.
#include <llvm/Support/xxhash.h>

#include "table.h"

namespace fizz {
namespace {

// How a definition competes with others of its name. program.binding has the same values.
enum Binding : uint8_t { kStrongBinding, kWeakBinding, kRepeatedBinding };

Binding bindingOf(const GlobalValue &symbol) {
  if (symbol.hasLinkOnceODRLinkage() || symbol.hasWeakODRLinkage()) return kRepeatedBinding;
  return symbol.isWeakForLinker() ? kWeakBinding : kStrongBinding;
}

// The same number in every module that can name the symbol.
int64_t hashOf(const GlobalValue &symbol) {
  std::string scope = symbol.hasLocalLinkage() ? symbol.getParent()->getSourceFileName() : "";
  return static_cast<int64_t>(xxHash64((scope + " " + symbol.getName()).str()));
}

// All pointers are alike, because C casts them freely and newer LLVMs do not tell them apart.
std::string spellType(Type *type) {
  if (type->isPointerTy()) return "p";
  if (type->isVoidTy()) return "v";
  if (type->isAggregateType()) return "a";
  std::string bits = std::to_string(type->getScalarSizeInBits());
  return (type->isFPOrFPVectorTy() ? "f" : "i") + bits;
}

// Any `...` is left out, because clang adds one to a call without a prototype.
std::string spellSignature(const FunctionType &type) {
  std::string signature = spellType(type.getReturnType());
  for (Type *parameter : type.params()) signature += spellType(parameter);
  return signature;
}

using SymbolList = SmallVector<const GlobalValue *>;

// Adds the functions, and aliases of them, whose addresses are part of a value.
void findAddresses(const Value *value, SymbolList &found) {
  if (const auto *symbol = dyn_cast<GlobalValue>(value)) {
    if (symbol->getValueType()->isFunctionTy()) found.push_back(symbol);
  } else if (isa<ConstantExpr>(value) || isa<ConstantAggregate>(value)) {
    for (const Value *part : cast<Constant>(value)->operands()) findAddresses(part, found);
  }
}

// Adds the aliases of a function, also those through casts and other aliases.
void findAliases(const Constant &of, SymbolList &found) {
  for (const User *user : of.users()) {
    const auto *alias = dyn_cast<GlobalAlias>(user);
    if (alias) found.push_back(alias);
    if (alias || isa<ConstantExpr>(user)) findAliases(*cast<Constant>(user), found);
  }
}

bool isEntryPoint(const Function &function) {
  StringRef name = function.getName();
  return name == "main" || name == "LLVMFuzzerTestOneInput" || name == "LLVMFuzzerInitialize";
}

// An inline function with sites has a table of its own, which leaves the variables to its module's.
bool isInlineFunctionsTable(ArrayRef<FunctionSites> functions) {
  return functions.size() == 1 && !functions[0].sites.empty() &&
         bindingOf(*functions[0].function) == kRepeatedBinding;
}

class GraphWriter {
 public:
  explicit GraphWriter(BlockNumbers &blocks) : blocks(blocks) {}

  void addFunction(const FunctionSites &each) {
    const Function &function = *each.function;
    auto number = static_cast<int64_t>(sizes.size());
    sizes.push_back(static_cast<int64_t>(function.size()));
    functionTypes.push_back(types.of(function.getFunctionType()));
    SymbolList names = {&function};
    findAliases(function, names);
    for (const GlobalValue *name : names)
      definitions.insert(definitions.end(), {symbols.of(name), number, bindingOf(*name)});
    if (isEntryPoint(function)) starts.push_back(symbols.of(&function));
    for (const BasicBlock &block : function) addBlock(block);
    for (const Successor &edge : findSuccessors(each)) {
      Numbers &list = edge.unwatched ? unwatchedEdges : edges;
      list.insert(list.end(), {blocks.of(edge.from), blocks.of(edge.to)});
    }
  }

  void addInitialiser(const GlobalVariable &variable) {
    bool listsConstructors = variable.getName() == "llvm.global_ctors";
    bool onlyForLLVM = hasPrefix(variable.getName(), "llvm.") && !listsConstructors;
    if (!variable.hasInitializer() || onlyForLLVM) return;
    SymbolList found;
    findAddresses(variable.getInitializer(), found);
    Numbers &list = listsConstructors ? starts : stored;
    for (const GlobalValue *symbol : found) list.push_back(symbols.of(symbol));
  }

  void write(json::OStream &out) const {
    Numbers hashes;
    for (const GlobalValue *symbol : symbols.keys()) hashes.push_back(hashOf(*symbol));
    std::vector<std::string> signatures;
    for (const FunctionType *type : types.keys()) signatures.push_back(spellSignature(*type));
    writeNumbers(out, "symbols", hashes);
    writeTexts(out, "types", signatures);
    writeNumbers(out, "function_blocks", sizes);
    writeNumbers(out, "function_types", functionTypes);
    writeNumbers(out, "definitions", definitions);
    writeNumbers(out, "edges", edges);
    writeNumbers(out, "unwatched_edges", unwatchedEdges);
    writeNumbers(out, "exits", exits);
    writeNumbers(out, "calls", calls);
    writeNumbers(out, "indirect_calls", indirectCalls);
    writeNumbers(out, "references", references);
    writeNumbers(out, "stored", stored);
    writeNumbers(out, "starts", starts);
  }

 private:
  void addBlock(const BasicBlock &block) {
    int64_t number = blocks.of(&block);
    if (isa<ReturnInst>(block.getTerminator())) exits.push_back(number);

    SymbolList taken;
    for (const Instruction &instruction : block) {
      if (const CallBase *made = asCallOfFunction(instruction)) addCallFrom(number, *made);
      const auto *call = dyn_cast<CallBase>(&instruction);
      for (const Use &operand : instruction.operands())
        if (!call || !call->isCallee(&operand)) findAddresses(operand, taken);
    }
    for (const GlobalValue *symbol : taken)
      references.insert(references.end(), {number, symbols.of(symbol)});
  }

  void addCallFrom(int64_t block, const CallBase &call) {
    const GlobalValue *callee = calledSymbol(call);
    if (callee)
      calls.insert(calls.end(), {block, symbols.of(callee)});
    else
      indirectCalls.insert(indirectCalls.end(), {block, types.of(call.getFunctionType())});
  }

  BlockNumbers &blocks;
  Numbering<const GlobalValue *> symbols;
  Numbering<const FunctionType *> types;
  Numbers sizes, functionTypes, definitions, edges, exits, calls, indirectCalls, references;
  Numbers unwatchedEdges, stored, starts;
};

}  // namespace

void writeGraph(json::OStream &out, const Module &module, ArrayRef<FunctionSites> functions,
                BlockNumbers &blocks) {
  GraphWriter graph(blocks);
  for (const FunctionSites &each : functions) graph.addFunction(each);
  if (!isInlineFunctionsTable(functions))
    for (const GlobalVariable &variable : module.globals()) graph.addInitialiser(variable);
  out.attributeObject("graph", [&] { graph.write(out); });
}

}  // namespace fizz
