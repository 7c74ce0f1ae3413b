// Puts the steps in order, for one module of a build and for a whole program.
#include <cstdlib>

#include "passes.h"

namespace fizz {
namespace {

// Each copy of a function's counters takes room in the caches, so big functions get few. Real
// programs have far more functions than tasks.
constexpr uint32_t kMaxCopies = 32, kMaxCopiedTaskSites = 128, kMaxCopiedSites = 64;
// Copies help in a small program, where a few checks may share one helper. In a library they
// multiply the inputs worth keeping: six libraries ran a tenth to a third faster without, and
// covered as much. So a module with more sites than this gets none, unless it is a task. One with
// main or the harness may be the whole program, and any other is taken for a part of a library.
constexpr size_t kMostSitesOfProgram = 1000, kMostSitesOfPart = 64;
// Every module must give an inline function the same number of copies.
constexpr uint32_t kSharedContexts = 4;

// Little is gained beyond these, and none of their passes exploits undefined behaviour.
constexpr const char *kTaskPipeline =
    "globaldce,function(sroa,simplifycfg),cgscc(inline),globaldce,"
    "function(early-cse,simplifycfg)";
constexpr const char *kProgramPipeline =
    "globaldce,cgscc(inline,function(sroa,early-cse,simplifycfg)),globaldce";
// SROA would drop an access that is plainly outside its local.
constexpr const char *kSanitizedPipeline =
    "globaldce,cgscc(inline,function(mem2reg,early-cse,simplifycfg)),globaldce";

constexpr const char *kInstrumented = "fizz.instrumented";

uint32_t copiesFor(size_t sites, uint32_t contexts, bool task) {
  uint32_t copies = 1, most = task ? kMaxCopiedTaskSites : kMaxCopiedSites;
  while (copies < contexts && copies < kMaxCopies && sites * copies * 2 <= most) copies *= 2;
  return copies;
}

// A module's sites and contexts, found before anything is added to its code.
struct Survey {
  Survey(Module &module, const Needs &needs) : task(isTask(module)) {
    inlineVectorComparisons(module);
    for (Function &function : module)
      if (hasBody(function) && !isExcluded(function)) lowerSwitches(function);
    if (task) variables = findStateVariables(module);
    contexts = numberContexts(module, task);
    size_t siteCount = 0;
    for (Function &function : module) {
      if (!hasBody(function)) continue;
      std::vector<Site> sites = collectSites(function);
      if (!task) chooseDispatchedSwitches(sites);
      // Hazards must not take contexts away from the conditions.
      size_t count =
          count_if(sites, [](const Site &site) { return site.kind.role != FIZZ_HAZARD; });
      uint32_t copies = copiesFor(count, contexts.counts.lookup(&function), task);
      siteCount += count;
      functions.push_back({&function, std::move(sites), copies});
    }
    if (task) return;
    if (siteCount > (needs.flags & FIZZ_HAS_ENTRY ? kMostSitesOfProgram : kMostSitesOfPart))
      for (FunctionSites &each : functions) each.copies = 1;
    forgetSilentCalls(functions, contexts);
  }

  bool task;
  std::vector<StateVariable> variables;
  Contexts contexts;
  std::vector<FunctionSites> functions;
};

// Inline functions and templates, which every module that uses them defines.
bool isRepeated(const FunctionSites &each) {
  return !each.sites.empty() &&
         (each.function->hasLinkOnceODRLinkage() || each.function->hasWeakODRLinkage());
}

// Another module has the instrumented body of such a function; this one's would count nothing.
bool isUncountedCopy(const Function &function) {
  return function.hasAvailableExternallyLinkage() && !isStandardLibrary(function) &&
         !function.hasFnAttribute(Attribute::AlwaysInline);
}

void prepareBody(Function &function, bool task) {
  if (!task) keepEndingsApart(function);
  checkVariableArrays(function);
}

void allowRehearsals(const Rehearsals &rehearsals) {
  for (size_t i = 0; i < rehearsals.loops.size(); i++) addStateExchange(rehearsals.loops[i], i + 1);
  for (const Assumption &each : rehearsals.assumptions) addLeniency(each);
}

}  // namespace

void instrumentModule(Module &module) {
  if (module.getNamedMetadata(kInstrumented)) return;
  module.getOrInsertNamedMetadata(kInstrumented);
  markExcluded(module);
  Needs needs = findNeeds(module, false);
  Survey survey(module, needs);

  auto &functions = survey.functions;
  for (FunctionSites &each : functions) {
    each.compact = each.function->hasOptNone();  // as clang marks it at -O0
    if (!each.compact) findTailCalls(each, survey.contexts);
  }
  auto repeated = std::partition(functions.begin(), functions.end(), std::not_fn(isRepeated));
  addDescriptor(module, {functions.data(), static_cast<size_t>(repeated - functions.begin())},
                survey.variables, needs, {});
  for (FunctionSites &each : make_range(repeated, functions.end())) {
    each.copies = copiesFor(each.sites.size(), kSharedContexts, false);
    addSharedDescriptor(each);
  }
  for (Function &function : module) {
    if (isUncountedCopy(function)) function.addFnAttr(Attribute::NoInline);
    keepEndingsApart(function);
    if (hasBody(function)) keepAllocationsApart(function);
  }
  inject(module, functions, survey.contexts);
  redirectToRuntime(module, false);
}

// Returns the passes that may optimise the program, or null.
const char *instrumentProgram(Module &module) {
  markExcluded(module);
  if (const char *stubs = std::getenv("FIZZ_STUBS")) defineStubs(module, stubs);
  bool reads = readsVerifierInput(module);
  if (reads) warnOfUndeclaredInputs(module);
  if (reads) protectNames(module);
  Needs needs = findNeeds(module, true);
  // The optimiser would fold constants in the wrong rounding mode.
  bool optimising = !(needs.flags & FIZZ_USES_FENV) && mayOptimise(module, isTask(module));
  Survey survey(module, needs);

  // A rehearsal does what the program cannot, which is harmless only if the program just computes.
  Rehearsals rehearsals;
  if (reads && needs.none())
    rehearsals = {findInputLoops(module, survey.variables), findAssumptions(survey.functions)};
  addDescriptor(module, survey.functions, survey.variables, needs, rehearsals);
  allowRehearsals(rehearsals);
  Bodies bodies;
  std::vector<FunctionSites> fast;
  if (optimising) fast = addFastBodies(survey.functions, survey.contexts, bodies);
  for (FunctionSites &each : survey.functions) {
    Function &plain = *each.function;
    each.compact = true;
    if (optimising) keepUnoptimised(plain);
    prepareBody(plain, survey.task);
    Function *copy = bodies.lookup(&plain);
    if (!copy) {
      zeroLocals(plain, survey.task, false);
      continue;
    }
    // A task's recursion must overflow the stack no later than in its replay. Locals in registers
    // would be lost over a longjmp.
    pinBehaviour(*copy, survey.task ? survey.contexts.recursive.contains(&plain)
                                    : plain.callsFunctionThatReturnsTwice());
    prepareBody(*copy, survey.task);
    zeroLocals(*copy, survey.task, true);
  }
  inject(module, survey.functions, survey.contexts);
  inject(module, fast, survey.contexts);
  redirectToRuntime(module, true);
  if (reads && needs.none()) guardIndirectCalls(module);
  leadToFastBodies(bodies);

  if (!optimising) return nullptr;
  if (survey.task) return kTaskPipeline;
  return usesSanitizer(module, Attribute::SanitizeAddress) ? kSanitizedPipeline : kProgramPipeline;
}

}  // namespace fizz
