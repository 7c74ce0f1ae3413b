// Emits the module's struct fizz_module, and a constructor that registers it.
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "passes.h"

namespace fizz {
namespace {

// Before the program's own constructors, whose sites may already run.
constexpr int kConstructorPriority = 2;

class Emitter {
 public:
  explicit Emitter(Module &module) : module(module), builder(module.getContext()) {}

  PointerType *pointerType() { return PointerType::getUnqual(builder.getInt8Ty()); }
  Constant *pointer(Constant *to) { return ConstantExpr::getPointerCast(to, pointerType()); }
  Constant *number(uint64_t value) { return builder.getInt32(value); }
  Constant *data(Constant *value) { return pointer(addGlobal(module, value, true, "data")); }

  template <typename T>
  Constant *array(const std::vector<T> &elements) {
    return data(ConstantDataArray::get(module.getContext(), elements));
  }

  Constant *variables(const std::vector<StateVariable> &list) {
    std::vector<Constant *> fields;
    for (const StateVariable &each : list)
      fields.insert(fields.end(), {pointer(each.global), array(each.cuts),
                                   number(each.global->getValueType()->getIntegerBitWidth() / 8),
                                   number(each.cuts.size())});
    return data(ConstantStruct::getAnon(module.getContext(), fields));
  }

  void registerAtLoad(GlobalVariable *descriptor) {
    auto *constructor = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                         GlobalValue::InternalLinkage, "__fizz_load", module);
    builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", constructor));
    builder.CreateCall(
        module.getOrInsertFunction("__fizz_register", builder.getVoidTy(), pointerType()),
        pointer(descriptor));
    builder.CreateRetVoid();
    appendToGlobalCtors(module, constructor, kConstructorPriority);
  }

 private:
  Module &module;
  IRBuilder<> builder;
};

}  // namespace

GlobalVariable *addDescriptor(Module &module, const std::vector<FunctionSites> &functions,
                              const std::vector<StateVariable> &variables, StringRef table,
                              uint32_t flags) {
  std::vector<uint8_t> sites;
  std::vector<uint32_t> shapes;
  uint64_t slots = 0;
  for (const FunctionSites &each : functions) {
    shapes.insert(shapes.end(), {static_cast<uint32_t>(each.sites.size()), each.copies});
    slots += 2 * each.sites.size() * each.copies;
    for (const Site &site : each.sites)
      sites.insert(sites.end(),
                   {site.kind.role, site.kind.predicate, site.kind.operands, site.kind.flags});
  }

  Emitter emit(module);
  Type *counters = ArrayType::get(Type::getInt8Ty(module.getContext()), slots);
  GlobalVariable *idle = addGlobal(module, Constant::getNullValue(counters), false, "counters");
  idle->setAlignment(Align(2));
  Constant *fields[] = {
      emit.pointer(idle),
      Constant::getNullValue(emit.pointerType()),
      emit.array(sites),
      emit.array(shapes),
      emit.variables(variables),
      emit.data(ConstantDataArray::getString(module.getContext(), table)),
      emit.number(FIZZ_ABI_VERSION),
      emit.number(flags),
      emit.number(sites.size() / sizeof(fizz_site)),
      emit.number(functions.size()),
      emit.number(variables.size()),
  };
  GlobalVariable *descriptor = addGlobal(module, ConstantStruct::getAnon(fields), false, "module");
  emit.registerAtLoad(descriptor);
  return descriptor;
}

}  // namespace fizz
