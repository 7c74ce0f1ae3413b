// The description of a switch is a chain of tests, with a site for each. But an interpreter would
// pass a hundred of those for each of its instructions. So the code gets its switch back, and
// counts once, in the slot that a table gives for the value.
#include "passes.h"

namespace fizz {
namespace {

// A shorter chain takes no longer than the look into the table.
constexpr size_t kLeastCases = 4;
// The table has two bytes for each value from the least label to the greatest.
constexpr uint64_t kMostValues = 4096;

bool isCase(const Site &site) {
  return site.kind.flags & FIZZ_SITE_CASE && site.kind.flags & FIZZ_SITE_BRANCHES &&
         site.kind.operands == FIZZ_SIGNED;
}

// How many sites at the front are the tests of one switch.
size_t countCases(ArrayRef<Site> sites) {
  size_t count = 0;
  while (count < sites.size() && isCase(sites[count]) &&
         (count == 0 || sites[count - 1].branch->getSuccessor(1) == sites[count].at->getParent()))
    count++;
  return count;
}

struct Range {
  int64_t least = INT64_MAX, greatest = INT64_MIN;

  void add(const Value *label) {
    least = std::min(least, cast<ConstantInt>(label)->getSExtValue());
    greatest = std::max(greatest, cast<ConstantInt>(label)->getSExtValue());
  }
  uint64_t indexOf(int64_t label) const { return static_cast<uint64_t>(label) - least; }
};

template <typename T>
GlobalVariable *addTable(Module &module, const std::vector<T> &elements) {
  return addGlobal(module, ConstantDataArray::get(module.getContext(), elements), true, "cases");
}

}  // namespace

void chooseDispatchedSwitches(std::vector<Site> &sites) {
  for (MutableArrayRef<Site> rest = sites; !rest.empty();) {
    MutableArrayRef<Site> cases = rest.take_front(countCases(rest));
    rest = rest.drop_front(std::max<size_t>(cases.size(), 1));
    Range range;
    for (const Site &site : cases) range.add(site.right);
    if (cases.size() < kLeastCases || range.indexOf(range.greatest) >= kMostValues) continue;
    for (Site &site : cases) site.kind.flags |= FIZZ_SITE_DISPATCHED;
    cases.front().kind.flags |= FIZZ_SITE_FIRST_CASE;
  }
}

// Replaces the chain of tests at the front of `sites`. Their instructions are deleted.
SwitchInst *restoreSwitch(ArrayRef<Site> sites) {
  ArrayRef<Site> cases = sites.take_front(countCases(sites));
  BasicBlock *head = cases.front().at->getParent();
  BasicBlock *fallback = cases.back().branch->getSuccessor(1);
  IRBuilder<> builder(cases.front().at);
  SwitchInst *dispatch = builder.CreateSwitch(cases.front().left, fallback, cases.size());
  for (const Site &site : cases) {
    BasicBlock *test = site.at->getParent(), *target = site.branch->getSuccessor(0);
    dispatch->addCase(cast<ConstantInt>(site.right), target);
    target->replacePhiUsesWith(test, head);
    site.branch->eraseFromParent();
    site.at->eraseFromParent();
    if (test != head) test->eraseFromParent();
  }
  return dispatch;
}

// Returns the slot of the case that the switch will take, counted from that of its first site.
Value *lookUpCaseSlot(IRBuilder<> &builder, SwitchInst &dispatch) {
  Range range;
  for (const auto &each : dispatch.cases()) range.add(each.getCaseValue());
  // The last entry is for all values outside the range.
  uint64_t outside = range.indexOf(range.greatest) + 1;
  std::vector<uint16_t> slots(outside + 1, 2 * (dispatch.getNumCases() - 1));
  for (const auto &each : dispatch.cases())
    slots[range.indexOf(each.getCaseValue()->getSExtValue())] = 2 * each.getCaseIndex() + 1;
  GlobalVariable *table = addTable(*dispatch.getModule(), slots);

  Value *value = builder.CreateSExt(dispatch.getCondition(), builder.getInt64Ty());
  Value *index = builder.CreateSub(value, builder.getInt64(range.least));
  index = builder.CreateBinaryIntrinsic(Intrinsic::umin, index, builder.getInt64(outside));
  Value *entry = builder.CreateGEP(table->getValueType(), table, {builder.getInt64(0), index});
  return unsanitized(builder.CreateLoad(builder.getInt16Ty(), entry));
}

GlobalVariable *listLabels(SwitchInst &dispatch) {
  std::vector<uint64_t> labels;
  for (const auto &each : dispatch.cases()) labels.push_back(each.getCaseValue()->getSExtValue());
  return addTable(*dispatch.getModule(), labels);
}

}  // namespace fizz
