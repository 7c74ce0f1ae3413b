// What only a whole Test-Comp program needs.
#include "passes.h"

namespace fizz {

// Defines the comma-separated symbols: functions return zero, and variables are zero.
void defineStubs(Module &module, StringRef names) {
  SmallVector<StringRef> list;
  names.split(list, ',', -1, false);
  for (StringRef name : list) {
    if (Function *function = module.getFunction(name); function && function->isDeclaration()) {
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
      GlobalVariable *stub = addGlobal(module, Constant::getNullValue(type), false, "stub");
      stub->setAlignment(Align(16));
      old->replaceAllUsesWith(ConstantExpr::getPointerCast(stub, old->getType()));
      old->eraseFromParent();
    }
  }
}

// Tasks define read, malloc and memcpy. Those must not replace the C library's for the runtime, nor
// for the calls that code generation adds.
void protectNames(Module &module) {
  for (GlobalObject &object : module.global_objects()) {
    StringRef name = object.getName();
    if (object.isDeclarationForLinker() || name == "main" || hasPrefix(name, "llvm.")) continue;
    object.setLinkage(GlobalValue::InternalLinkage);
    if (isa<Function>(object) && !isErrorFunction(cast<Function>(&object)))
      object.setName("task." + name.str());
  }
}

}  // namespace fizz
