// Numbers calling contexts. A context is the sum of the offsets of the calls on the stack.
//
// Direct calls get offsets that number the callee's contexts densely (Ball and Larus's path
// numbering, on the call graph), so the low bits can pick a copy of its counters. Calls within a
// recursion add nothing. Any other call adds a hash.
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/xxhash.h>

#include "passes.h"

namespace fizz {
namespace {

// Contexts are counted up to here; beyond, their numbers are hashes.
constexpr uint32_t kManyContexts = 1 << 12;
// A guess, for a task's functions that are called from places that the module cannot see. In other
// modules that is true of most functions, and those places count as one.
constexpr uint32_t kUnknownCallers = 4;

using Group = std::vector<Function *>;

// The functions in groups of mutual recursion, callers first.
std::vector<Group> callersFirst(Module &module, Contexts &contexts) {
  CallGraph graph(module);
  for (Function &function : module) {
    if (!hasBody(function)) continue;  // the graph has no nodes for debug intrinsics
    graph.getExternalCallingNode()->addCalledFunction(nullptr, graph[&function]);
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction); call && calleeOf(*call))
        graph[&function]->addCalledFunction(nullptr, graph.getOrInsertFunction(calleeOf(*call)));
  }
  std::vector<Group> groups;
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
    Group group;
    for (CallGraphNode *node : *component)
      if (node->getFunction() && hasBody(*node->getFunction()))
        group.push_back(node->getFunction());
    if (component.hasCycle()) contexts.recursive.insert(group.begin(), group.end());
    groups.push_back(std::move(group));
  }
  std::reverse(groups.begin(), groups.end());
  return groups;
}

uint32_t hiddenCallers(const Function &function, bool task) {
  if (function.getName() == "main") return 1;
  if (function.hasLocalLinkage() && !function.hasAddressTaken()) return 0;
  return task ? kUnknownCallers : 1;
}

void numberCalls(Function &caller, const Group &group, Contexts &contexts) {
  uint32_t mine = contexts.counts[&caller];
  uint64_t hash = xxHash64(caller.getName());
  for (Instruction &instruction : instructions(caller)) {
    auto *call = dyn_cast<CallBase>(&instruction);
    if (!call || isa<IntrinsicInst>(call) || call->isInlineAsm() || call->isMustTailCall())
      continue;
    hash = hash * 6364136223846793005ULL + 1442695040888963407ULL;
    uint32_t &offset = contexts.offsets[call];
    offset = hash >> 32;
    Function *callee = calleeOf(*call);
    if (!callee || !hasBody(*callee)) continue;
    uint32_t &theirs = contexts.counts[callee];
    if (is_contained(group, callee)) {
      offset = 0;
    } else if (theirs + mine <= kManyContexts) {
      offset = theirs;
      theirs += mine;
    } else {
      theirs = kManyContexts;
    }
  }
}

}  // namespace

Contexts numberContexts(Module &module, bool task) {
  Contexts contexts;
  for (const Group &group : callersFirst(module, contexts)) {
    uint32_t count = 0;
    for (Function *function : group)
      count += contexts.counts[function] + hiddenCallers(*function, task);
    for (Function *function : group) contexts.counts[function] = std::min(count, kManyContexts);
    for (Function *function : group) numberCalls(*function, group, contexts);
  }
  return contexts;
}

// A call needs no context if no site can see it, as with most accessors.
void forgetSilentCalls(const std::vector<FunctionSites> &functions, Contexts &contexts) {
  auto setsContext = [&](const Instruction &each) {
    return isa<CallBase>(each) && contexts.offsets.count(cast<CallBase>(&each));
  };
  DenseSet<const Function *> siteless;
  for (const FunctionSites &each : functions)
    if (each.sites.empty()) siteless.insert(each.function);
  std::vector<const Function *> queue(siteless.begin(), siteless.end());
  while (!queue.empty()) {
    const Function *function = queue.back();
    queue.pop_back();
    if (any_of(instructions(*function), setsContext)) continue;
    for (const User *user : function->users())
      if (const auto *call = dyn_cast<CallBase>(user); call && calleeOf(*call) == function &&
                                                       contexts.offsets.erase(call) &&
                                                       siteless.contains(call->getFunction()))
        queue.push_back(call->getFunction());
  }
}

}  // namespace fizz
