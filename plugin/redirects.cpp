// Sends to the runtime the calls that it has to intercept.
#include <llvm/Transforms/Utils/Local.h>

#include "passes.h"

namespace fizz {
namespace {

constexpr std::pair<const char *, const char *> kRedirects[] = {
    {"exit", "__fizz_exit"},
    {"_exit", "__fizz_exit_at_once"},
    {"_Exit", "__fizz_exit_at_once"},
    {"abort", "__fizz_abort"},
    {"__assert_fail", "__fizz_assert_fail"},
    {"malloc", "__fizz_malloc"},
    {"calloc", "__fizz_calloc"},
    {"realloc", "__fizz_realloc"},
    {"free", "__fizz_free"},
    {"strdup", "__fizz_strdup"},
    {"strndup", "__fizz_strndup"},
};

// The runtime's handler of faults stays in front of the program's, and needs a stack in each
// thread. No reset undoes these calls.
constexpr std::pair<const char *, const char *> kSignalRedirects[] = {
    {"sigaction", "__fizz_sigaction"},
    {"signal", "__fizz_signal"},
    {"__sysv_signal", "__fizz_sysv_signal"},
    {"pthread_create", "__fizz_pthread_create"},
};

constexpr const char *kOperatorsNew[] = {"_Znwm",
                                         "_Znam",
                                         "_Znwj",
                                         "_Znaj",
                                         "_ZnwmSt11align_val_t",
                                         "_ZnamSt11align_val_t",
                                         "_ZnwjSt11align_val_t",
                                         "_ZnajSt11align_val_t"};

// Other modules may compare a function's address, so only a whole program has that redirected.
bool mayRedirect(const GlobalValue &symbol, bool whole) {
  const auto *function = dyn_cast<Function>(&symbol);
  return function && function->isDeclaration() &&
         (whole || !(function->hasAddressTaken() || function->hasExternalWeakLinkage()));
}

void redirect(Module &module, const char *from, const char *to, bool whole) {
  Function *function = module.getFunction(from);
  if (!function || !mayRedirect(*function, whole)) return;
  function->setName(to);
  // The linker must still look for the original, in the archives that come before the runtime.
  module.appendModuleInlineAsm(std::string(".globl ") + from);
}

// Has an exception from the call take the same way as one from the invoke that follows it.
void unwindLike(CallInst &call, InvokeInst &invoke) {
  BasicBlock *from = call.getParent(), *handler = invoke.getUnwindDest();
  changeToInvokeAndSplitBasicBlock(&call, handler);
  for (PHINode &phi : handler->phis())
    phi.addIncoming(phi.getIncomingValueForBlock(invoke.getParent()), from);
}

// The C++ library's calls of malloc are not redirected, so the size is announced beforehand. If the
// allocation is to fail, the announcement throws.
void chargeFor(Function &allocator) {
  for (User *user : allocator.users()) {
    auto *call = dyn_cast<CallBase>(user);
    if (!call || call->getCalledOperand() != &allocator || call->arg_empty()) continue;
    hoistAllocas(*call->getFunction());
    IRBuilder<> builder(call);
    Value *size = call->getArgOperand(0);
    FunctionCallee charge = allocator.getParent()->getOrInsertFunction(
        "__fizz_charge", builder.getVoidTy(), size->getType());
    CallInst *announcement = builder.CreateCall(charge, size);
    if (auto *invoke = dyn_cast<InvokeInst>(call)) unwindLike(*announcement, *invoke);
  }
}

// The stack may be unwound before an exception ends the program, so the runtime notes it here.
void announceThrows(Function &thrower) {
  for (User *user : thrower.users()) {
    auto *call = dyn_cast<CallBase>(user);
    if (!call || call->getCalledOperand() != &thrower || call->arg_size() != 3) continue;
    IRBuilder<> builder(call);
    Value *type = call->getArgOperand(1);
    FunctionCallee note = thrower.getParent()->getOrInsertFunction(
        "__fizz_note_throw", builder.getVoidTy(), type->getType());
    CallInst *announcement = builder.CreateCall(note, type);
    announcement->setDoesNotThrow();
    announcement->addFnAttr(Attribute::NoMerge);
  }
}

// A target runs in a scratch folder, where a relative name would lead nowhere.
void anchorNamesOf(Function &loader) {
  for (User *user : loader.users()) {
    auto *call = dyn_cast<CallBase>(user);
    if (!call || call->getCalledOperand() != &loader || call->arg_size() != 2) continue;
    Value *name = call->getArgOperand(0);
    FunctionCallee anchor = loader.getParent()->getOrInsertFunction(
        "__fizz_library_path", name->getType(), name->getType());
    CallInst *path = IRBuilder<>(call).CreateCall(anchor, name);
    path->setDoesNotThrow();
    call->setArgOperand(0, path);
  }
}

}  // namespace

bool hasRedirect(StringRef name) {
  return any_of(kRedirects, [&](const auto &redirect) { return name == redirect.first; });
}

bool isRedirected(const GlobalValue &symbol, bool whole) {
  return hasRedirect(symbol.getName()) && mayRedirect(symbol, whole);
}

void redirectToRuntime(Module &module, bool whole) {
  for (const char *name : kOperatorsNew)
    if (Function *function = module.getFunction(name)) chargeFor(*function);
  if (Function *thrower = module.getFunction("__cxa_throw")) announceThrows(*thrower);
  if (Function *loader = module.getFunction("dlopen"); loader && loader->isDeclaration())
    anchorNamesOf(*loader);
  for (auto [from, to] : kRedirects) redirect(module, from, to, whole);
  for (auto [from, to] : kSignalRedirects) redirect(module, from, to, whole);
  allowStandIns(module, whole);
}

}  // namespace fizz
