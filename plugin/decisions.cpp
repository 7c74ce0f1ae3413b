// Groups conditions into decisions: a, b and c are the conditions of the decision `a && b || c`.
//
// The pass sees clang's code before any optimisation. There, each statement has blocks of its own,
// so two branches share a target only if they belong to one decision. Where a decision is used as a
// value, its last condition does not branch, but goes into a phi in the shared target.
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/IR/PatternMatch.h>

#include "table.h"

namespace fizz {
namespace {

const Value *withoutNegations(Value *value) {
  using namespace PatternMatch;
  Value *negated = nullptr;
  while (match(value, m_Not(m_Value(negated)))) value = negated;
  return value;
}

// Disjoint sets of Boolean values, and of the blocks that they branch to.
class DecisionSets {
 public:
  unsigned find(const Value *value) { return sets.findLeader(element(value)); }
  void join(const Value *a, const Value *b) { sets.join(element(a), element(b)); }

 private:
  unsigned element(const Value *value) {
    auto number = static_cast<unsigned>(elements.of(value));
    sets.grow(number + 1);
    return number;
  }

  Numbering<const Value *> elements;
  IntEqClasses sets;
};

void joinPhi(const PHINode &phi, DecisionSets &sets) {
  sets.join(&phi, phi.getParent());
  for (Value *incoming : phi.incoming_values())
    if (!isa<Constant>(incoming)) sets.join(&phi, withoutNegations(incoming));
}

// The labels of a switch are no decisions.
bool testsBoolean(const Site &site) {
  return site.condition && !(site.kind.flags & FIZZ_SITE_CASE);
}

DecisionSets groupConditions(const FunctionSites &each) {
  DecisionSets sets;
  for (const Site &site : each.sites) {
    if (!site.branch || !testsBoolean(site)) continue;
    for (unsigned successor : {0, 1})
      sets.join(withoutNegations(site.condition), site.branch->getSuccessor(successor));
  }
  for (const BasicBlock &block : *each.function)
    for (const PHINode &phi : block.phis())
      if (phi.getType()->isIntegerTy(1)) joinPhi(phi, sets);
  return sets;
}

}  // namespace

Numbers findDecisions(ArrayRef<FunctionSites> functions) {
  Numbers decisions;
  Numbering<std::pair<const Function *, unsigned>> numbers;
  for (const FunctionSites &each : functions) {
    DecisionSets sets = groupConditions(each);
    DenseSet<const Value *> listed;
    for (const Site &site : each.sites) {
      const Value *tested = testsBoolean(site) ? withoutNegations(site.condition) : nullptr;
      // A branch on a whole decision, or on a condition that has its own site, adds no condition.
      bool isCondition = tested && !isa<PHINode>(tested) && listed.insert(tested).second;
      decisions.push_back(isCondition ? 1 + numbers.of({each.function, sets.find(tested)}) : 0);
    }
  }
  return decisions;
}

}  // namespace fizz
