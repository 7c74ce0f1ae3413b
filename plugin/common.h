// Small helpers that every part of the pass uses.
#ifndef FIZZ_PLUGIN_COMMON_H
#define FIZZ_PLUGIN_COMMON_H

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "server/target/abi/module.h"

namespace fizz {

using namespace llvm;

// StringRef spells this differently in the LLVM versions that we support.
inline bool hasPrefix(StringRef text, StringRef prefix) {
  return text.take_front(prefix.size()) == prefix;
}

// Pointers have a pointee type up to LLVM 14, and may have one up to 16.
inline PointerType *pointerTo(Type *type) {
#if LLVM_VERSION_MAJOR < 17
  return PointerType::getUnqual(type);
#else
  return PointerType::getUnqual(type->getContext());
#endif
}

// Old C calls functions through casts, when it declares them with odd types.
inline Function *calleeOf(const CallBase &call) {
  return dyn_cast<Function>(call.getCalledOperand()->stripPointerCasts());
}

constexpr StringLiteral kInputPrefix = "__VERIFIER_nondet_";

inline bool isInputFunction(const Function *function) {
  return function && hasPrefix(function->getName(), kInputPrefix);
}

inline bool isErrorFunction(const Function *function) {
  return function &&
         (function->getName() == "reach_error" || function->getName() == "__VERIFIER_error");
}

inline bool hasBody(const Function &function) {
  return !function.isDeclarationForLinker() && !function.hasFnAttribute(Attribute::Naked);
}

inline bool readsVerifierInput(const Module &module) {
  return any_of(module, [](const Function &f) { return isInputFunction(&f) && f.isDeclaration(); });
}

// A Test-Comp task must behave as its unoptimised replay will. Other programs must be fast.
inline bool isTask(const Module &module) {
  return any_of(module, [](const Function &f) { return hasPrefix(f.getName(), "__VERIFIER_"); });
}

inline bool isExcluded(const Function &function) {
  return function.hasFnAttribute(Attribute::NoSanitizeCoverage);
}

inline bool mayBeInLibrary(const Module &module) {
  return module.getPICLevel() != PICLevel::NotPIC && module.getPIELevel() == PIELevel::Default;
}

inline bool usesSanitizer(const Module &module, Attribute::AttrKind sanitizer) {
  return any_of(module, [&](const Function &f) { return f.hasFnAttribute(sanitizer); });
}

// Keeps sanitizers off the pass's own loads and stores.
template <typename T>
T *unsanitized(T *instruction) {
  instruction->setMetadata("nosanitize", MDNode::get(instruction->getContext(), {}));
  return instruction;
}

// For what threads may change at once. An old ThreadSanitizer checks even unsanitized accesses.
template <typename Access>
Access *sharedByThreads(Access *access, bool checksRaces) {
  if (checksRaces) access->setAtomic(AtomicOrdering::Monotonic);
  return unsanitized(access);
}

// Splitting the entry block must not leave a fixed-size alloca outside it. Returns the first
// instruction after them.
inline Instruction *hoistAllocas(Function &function) {
  BasicBlock &entry = function.getEntryBlock();
  auto isFixed = [](Instruction &each) {
    return isa<AllocaInst>(each) && cast<AllocaInst>(each).isStaticAlloca();
  };
  Instruction *first = &*find_if_not(entry, isFixed);
  for (Instruction &each : make_early_inc_range(make_range(first->getIterator(), entry.end())))
    if (isFixed(each)) each.moveBefore(entry, first->getIterator());
  return first;
}

// One of the runtime's variables, which server/target/abi/module.h lists.
inline GlobalVariable *runtimeVariable(Module &module, StringRef name, Type *type) {
  auto *variable = cast<GlobalVariable>(module.getOrInsertGlobal(name, type));
  variable->setDSOLocal(true);
  return variable;
}

inline Value *loadFromRuntime(IRBuilder<> &builder, StringRef name, Type *type) {
  Module &module = *builder.GetInsertBlock()->getModule();
  return unsanitized(builder.CreateLoad(type, runtimeVariable(module, name, type)));
}

inline GlobalVariable *addGlobal(Module &module, Constant *value, bool constant, StringRef name) {
  return new GlobalVariable(module, value->getType(), constant, GlobalValue::PrivateLinkage, value,
                            "__fizz_" + name);
}

}  // namespace fizz

#endif
