package explore

import (
	"maps"
	"slices"

	"fizz/server/unit/driver"
)

// Share is so many of a total.
type Share struct{ Count, Of int }

// Coverage is what some tests show of one function.
type Coverage struct {
	// Branches counts the outcomes of its conditions, and Conditions those in a decision with
	// others that are shown to matter.
	Branches, Conditions Share
	Misses               []Miss
}

// Miss is something that no test shows.
type Miss struct {
	Line      int
	What, Why string
}

// miss adds one miss for a line and a reason. All the conditions of a macro have one line.
func (c *Coverage) miss(line int, what, why string) {
	if !slices.ContainsFunc(c.Misses, func(m Miss) bool { return m.Line == line && m.Why == why }) {
		c.Misses = append(c.Misses, Miss{line, what, why})
	}
}

var stopReasons = map[driver.Ending]string{
	driver.Faulted:  "it leads to a fault",
	driver.Rejected: "it leads to the program's end, or takes too much memory",
	driver.Ended:    "it ends the program",
	driver.TooLong:  "it runs too long",
}

// Coverage measures the search's function by the goals of all tests.
func (s *Search) Coverage(have Goals) (c Coverage) {
	paths := pathsIn(slices.Sorted(maps.Keys(have)))
	for i, each := range s.sites {
		if each.owner != s.Function || each.asserts {
			continue
		}
		line, missed := s.program.Sites[i].Line, false
		for _, direction := range []bool{true, false} {
			g := outcomeGoal(uint32(i), direction)
			c.Branches.Of++
			if have[g] {
				c.Branches.Count++
				continue
			}
			missed = true
			if why := s.whyMissed(g, have); why != "" {
				c.miss(line, s.Describe(g), why)
			}
		}
		if each.decision == 0 {
			continue
		}
		c.Conditions.Of++
		if len(s.decisions[each.decision-1].witnesses(paths[uint32(each.decision-1)], each.position, false)) > 0 {
			c.Conditions.Count++
		} else if !missed {
			c.miss(line, s.Describe(outcomeGoal(uint32(i), true)), "no two tests show that it decides")
		}
	}
	return c
}

// whyMissed returns "" for a condition that lies behind another miss.
func (s *Search) whyMissed(g Goal, have Goals) string {
	switch {
	case s.best[g] != nil:
		return "its test varied between runs or compilers"
	case s.at(g).stopped != driver.Passed:
		return stopReasons[s.at(g).stopped]
	case have[g^1]:
		return "no input was found"
	default:
		return ""
	}
}

// WhyUntested says why the search has found no test at all, or "" if it has.
func (s *Search) WhyUntested() string {
	if len(s.found) > 0 {
		return ""
	}
	most := driver.Faulted
	for _, ending := range []driver.Ending{driver.Rejected, driver.Ended, driver.TooLong} {
		if s.endings[ending] > s.endings[most] {
			most = ending
		}
	}
	return "no call returned: " + map[driver.Ending]string{
		driver.Faulted:  "most met a fault",
		driver.Rejected: "most broke an assumption, or their objects could not be made",
		driver.Ended:    "most ended the program",
		driver.TooLong:  "most ran too long",
	}[most]
}
