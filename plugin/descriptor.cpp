// Emits the module's struct fizz_module, and a constructor that registers it.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "passes.h"

namespace fizz {
namespace {

// Before the program's own constructors, whose sites may already run.
constexpr int kConstructorPriority = 2;

class Emitter {
 public:
  // The linker keeps one of the groups that have the same name. Null makes no group.
  Emitter(Module &module, Comdat *group)
      : module(module), group(group), builder(module.getContext()) {}

  GlobalVariable *global(Constant *value, bool constant, StringRef name) {
    GlobalVariable *added = addGlobal(module, value, constant, name);
    added->setComdat(group);
    return added;
  }

  PointerType *pointerType() { return pointerTo(builder.getInt8Ty()); }
  Constant *pointer(Constant *to) { return ConstantExpr::getPointerCast(to, pointerType()); }
  Constant *number(uint64_t value) { return builder.getInt32(value); }
  Constant *data(Constant *value) { return pointer(global(value, true, "data")); }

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
    constructor->setComdat(group);
    builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", constructor));
    builder.CreateCall(
        module.getOrInsertFunction("__fizz_register", builder.getVoidTy(), pointerType()),
        pointer(descriptor));
    builder.CreateRetVoid();
    appendToGlobalCtors(module, constructor, kConstructorPriority, group ? descriptor : nullptr);
  }

 private:
  Module &module;
  Comdat *group;
  IRBuilder<> builder;
};

GlobalVariable *emitDescriptor(Module &module, MutableArrayRef<FunctionSites> functions,
                               const std::vector<StateVariable> &variables, const Needs &needs,
                               const Rehearsals &rehearsals, Comdat *group) {
  std::string table = describe(module, functions, needs, variables.size(), rehearsals);
  std::vector<uint8_t> sites;
  std::vector<uint32_t> shapes;
  uint64_t slots = 0;
  for (FunctionSites &each : functions) {
    each.firstSlot = slots;
    shapes.insert(shapes.end(), {static_cast<uint32_t>(each.sites.size()), each.copies});
    slots += 2 * each.sites.size() * each.copies;
    for (const Site &site : each.sites)
      sites.insert(sites.end(),
                   {site.kind.role, site.kind.predicate, site.kind.operands, site.kind.flags});
  }

  Emitter emit(module, group);
  Type *counters = ArrayType::get(Type::getInt8Ty(module.getContext()), slots);
  GlobalVariable *idle = emit.global(Constant::getNullValue(counters), false, "counters");
  idle->setAlignment(Align(2));
  Constant *fields[] = {
      emit.pointer(idle),
      Constant::getNullValue(emit.pointerType()),
      emit.array(sites),
      emit.array(shapes),
      emit.variables(variables),
      emit.data(ConstantDataArray::getString(module.getContext(), table)),
      emit.number(FIZZ_ABI_VERSION),
      emit.number(needs.flags),
      emit.number(sites.size() / sizeof(fizz_site)),
      emit.number(functions.size()),
      emit.number(variables.size()),
  };
  GlobalVariable *descriptor = emit.global(ConstantStruct::getAnon(fields), false, "module");
  emit.registerAtLoad(descriptor);
  for (FunctionSites &each : functions) each.descriptor = descriptor;
  return descriptor;
}

// Macros can make one inline function differ between modules, and then so must its counters.
std::string sharedName(const FunctionSites &each) {
  std::string identity = each.function->getName().str();
  for (const Site &site : each.sites)
    identity.append(reinterpret_cast<const char *>(&site.kind), sizeof site.kind);
  return "__fizz_module." + utohexstr(xxHash64(identity));
}

}  // namespace

void addDescriptor(Module &module, MutableArrayRef<FunctionSites> functions,
                   const std::vector<StateVariable> &variables, const Needs &needs,
                   const Rehearsals &rehearsals) {
  emitDescriptor(module, functions, variables, needs, rehearsals, nullptr);
}

// Makes a function a module of its own, of which the linker keeps one. Then its sites exist once,
// however many object files define or inline it.
void addSharedDescriptor(FunctionSites &function) {
  Module &module = *function.function->getParent();
  std::string name = sharedName(function);
  GlobalVariable *descriptor =
      emitDescriptor(module, function, {}, {}, {}, module.getOrInsertComdat(name));
  descriptor->setName(name);
  descriptor->setLinkage(GlobalValue::LinkOnceODRLinkage);
  descriptor->setVisibility(GlobalValue::HiddenVisibility);
}

}  // namespace fizz
