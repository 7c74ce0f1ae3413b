// Moves the fast bodies into a module of their own. Code is generated for a module at one level,
// and only -O0 gives the plain bodies the frames that they have without fizz.
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "passes.h"

namespace fizz {
namespace {

bool isFast(const GlobalValue *symbol) {
  return isa<Function>(symbol) && cast<Function>(symbol)->hasFnAttribute(kFastBody);
}

void linkWithinProgram(GlobalValue &symbol) {
  symbol.setLinkage(GlobalValue::ExternalLinkage);
  symbol.setVisibility(GlobalValue::HiddenVisibility);
}

// A static keeps its name and its linkage, or one called `read` would replace the C library's.
void share(GlobalValue &local, GlobalValue &declaration) {
  GlobalAlias *alias =
      GlobalAlias::create(GlobalValue::ExternalLinkage, local.getName() + ".shared", &local);
  alias->setThreadLocalMode(local.getThreadLocalMode());
  linkWithinProgram(*alias);
  declaration.setName(alias->getName());
  linkWithinProgram(declaration);
}

}  // namespace

void splitOffFastBodies(Module &module, StringRef path) {
  for (Function &function : module)
    if (isFast(&function)) linkWithinProgram(function);
  ValueToValueMapTy copies;
  std::unique_ptr<Module> fast = CloneModule(module, copies, isFast);
  fast->setModuleInlineAsm("");
  for (Function &function : *fast) function.setPrologueData(nullptr);  // declarations keep theirs

  std::vector<GlobalValue *> symbols;
  for (GlobalValue &symbol : module.global_values()) symbols.push_back(&symbol);
  for (GlobalValue *symbol : symbols) {
    auto *copy = cast_or_null<GlobalValue>(static_cast<Value *>(copies.lookup(symbol)));
    if (!copy) continue;
    copy->removeDeadConstantUsers();
    if (isFast(symbol))
      cast<Function>(symbol)->deleteBody();
    else if (copy->use_empty())
      copy->eraseFromParent();
    else if (symbol->hasLocalLinkage())
      share(*symbol, *copy);
  }

  std::error_code error;
  raw_fd_ostream file(path, error);
  if (error) return module.getContext().emitError("cannot write " + path + ": " + error.message());
  WriteBitcodeToFile(*fast, file);
}

}  // namespace fizz
