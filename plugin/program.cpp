// What only a whole Test-Comp program needs.
#include "passes.h"

namespace fizz {

// Prints what a C compiler must know to define the same stub, as build.Stub describes it.
static void printStub(const GlobalValue &stub, StringRef kind, Type *type) {
  uint64_t bytes = type->isSized() ? stub.getParent()->getDataLayout().getTypeAllocSize(type) : 0;
  outs() << "stub " << kind << ' ' << bytes << ' ' << stub.getName() << '\n';
}

static void printStub(const Function &function) {
  Type *result = function.getReturnType();
  if (function.doesNotReturn())
    printStub(function, "noreturn", result);
  else if (function.hasParamAttribute(0, Attribute::StructRet))
    printStub(function, "struct", function.getParamStructRetType(0));
  else
    printStub(function, result->isFPOrFPVectorTy() ? "float" : "integer", result);
}

// Defines the comma-separated symbols: functions return zero, and variables are zero.
void defineStubs(Module &module, StringRef names) {
  SmallVector<StringRef> list;
  names.split(list, ',', -1, false);
  for (StringRef name : list) {
    if (Function *function = module.getFunction(name); function && function->isDeclaration()) {
      printStub(*function);
      IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", function));
      function->setSubprogram(nullptr);
      if (function->doesNotReturn()) {
        builder.CreateCall(module.getOrInsertFunction("abort", builder.getVoidTy()));
        builder.CreateUnreachable();
      } else if (function->getReturnType()->isVoidTy()) {
        builder.CreateRetVoid();
      } else {
        builder.CreateRet(Constant::getNullValue(function->getReturnType()));
      }
    } else if (GlobalVariable *old = module.getNamedGlobal(name); old && old->isDeclaration()) {
      // The declared type may be incomplete, or an array without a length.
      constexpr uint64_t kLeastBytes = 1024;
      Type *declared = old->getValueType();
      uint64_t size = declared->isSized() ? module.getDataLayout().getTypeAllocSize(declared) : 0;
      Type *type =
          size > 0 ? declared : ArrayType::get(Type::getInt8Ty(module.getContext()), kLeastBytes);
      printStub(*old, "variable", type);
      GlobalVariable *stub = addGlobal(module, Constant::getNullValue(type), false, "stub");
      stub->setAlignment(Align(16));
      old->replaceAllUsesWith(ConstantExpr::getPointerCast(stub, old->getType()));
      old->eraseFromParent();
    }
  }
}

// C takes the result of an undeclared function as an int, and `fizz build` has warnings off. It is
// no error, since a validator would run the task so too.
void warnOfUndeclaredInputs(const Module &module) {
  StringMap<StringRef> types = {{"float", "float"},
                                {"double", "double"},
                                {"longlong", "long long"},
                                {"ulonglong", "unsigned long long"}};
  if (module.getDataLayout().getPointerSize() == 8)
    types.insert({{"long", "long"},
                  {"ulong", "unsigned long"},
                  {"size_t", "size_t"},
                  {"pointer", "void *"}});
  for (const Function &function : module) {
    for (const Instruction &instruction : instructions(function)) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      if (!call || !call->getType()->isIntegerTy(32) || !isInputFunction(calleeOf(*call))) continue;
      StringRef name = calleeOf(*call)->getName(), kind = name.drop_front(kInputPrefix.size());
      StringRef type = types.lookup(kind);
      if (calleeOf(*call)->isDeclaration() && types.erase(kind))
        errs() << "fizz: " << name << " is not declared with its type, so the program takes its "
               << "value as an int and gets a wrong one; add: " << type << ' ' << name
               << "(void);\n";
    }
  }
}

// Tasks define read, malloc and memcpy. Those must not replace the C library's for the runtime, nor
// for the calls that code generation adds.
void protectNames(Module &module) {
  for (GlobalObject &object : module.global_objects()) {
    StringRef name = object.getName();
    if (object.isDeclarationForLinker() || name == "main" || hasPrefix(name, "llvm.") ||
        hasPrefix(name, "LLVMFuzzer") || (hasPrefix(name, "__") && name.contains("san_")))
      continue;
    object.setComdat(nullptr);
    object.setLinkage(GlobalValue::InternalLinkage);
    if (isa<Function>(object) && !isErrorFunction(cast<Function>(&object)))
      object.setName("task." + name.str());
  }
}

// Tasks make function pointers of input. A search would find the addresses in this executable that
// happen to return, and its tests would crash in any other build. So such a call goes to null.
// A call of the pointer that a search guesses for unset locals goes to the runtime's stand-in.
// Only for a program that cannot get a function's address from a library.
void guardIndirectCalls(Module &module) {
  IRBuilder<> builder(module.getContext());
  Type *word = builder.getIntPtrTy(module.getDataLayout());
  std::vector<CallBase *> calls;
  std::vector<Function *> targets;
  for (Function &function : module) {
    if (function.hasAddressTaken()) targets.push_back(&function);
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction); call && call->isIndirectCall())
        calls.push_back(call);
  }
  if (calls.empty()) return;

  Function *guard = Function::Create(FunctionType::get(word, word, false),
                                     GlobalValue::InternalLinkage, "__fizz_guard", module);
  guard->addFnAttr(Attribute::NoInline);
  guard->addFnAttr(kFastBody);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", guard));
  Value *address = guard->getArg(0), *known = builder.getFalse();
  for (Function *target : targets)
    known = builder.CreateOr(builder.CreateICmpEQ(address, builder.CreatePtrToInt(target, word)),
                             known);
  Value *isUnset =
      builder.CreateICmpEQ(address, loadFromRuntime(builder, "__fizz_unset_pointer", word));
  Value *other = builder.CreateSelect(
      isUnset, loadFromRuntime(builder, "__fizz_unset_callee", word), Constant::getNullValue(word));
  builder.CreateRet(builder.CreateSelect(known, address, other));

  for (CallBase *call : calls) {
    builder.SetInsertPoint(call);
    Value *callee = call->getCalledOperand();
    Value *guarded = builder.CreateCall(guard, builder.CreatePtrToInt(callee, word));
    call->setCalledOperand(builder.CreateIntToPtr(guarded, callee->getType()));
  }
}

}  // namespace fizz
