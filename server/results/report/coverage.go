package report

import "fizz/server/results/reach"

// share is how many of some things were covered.
type share struct{ Covered, Total int }

func (s *share) add(covered bool) {
	s.Covered += count(covered)
	s.Total++
}

func (s share) plus(other share) share {
	return share{s.Covered + other.Covered, s.Total + other.Total}
}

// coverage is that of a function, a file or more.
type coverage struct{ Lines, Functions, Branches share }

func (c coverage) plus(other coverage) coverage {
	return coverage{c.Lines.plus(other.Lines), c.Functions.plus(other.Functions), c.Branches.plus(other.Branches)}
}

func branchesOf(sites []*site) (s share) {
	for _, site := range sites {
		if site.Branches {
			s.add(site.Outcomes[0].Covered)
			s.add(site.Outcomes[1].Covered)
		}
	}
	return s
}

func (f *function) coverage() coverage {
	c := coverage{Branches: branchesOf(f.sites)}
	c.Functions.add(f.state == reach.Ran)
	for _, l := range f.lines {
		c.Lines.add(l.state == reach.Ran)
	}
	return c
}

func (s *source) coverage() coverage {
	c := coverage{Branches: branchesOf(s.sites)}
	for _, f := range s.functions {
		c.Functions.add(f.state == reach.Ran)
	}
	for _, l := range s.lines {
		c.Lines.add(l.state == reach.Ran)
	}
	return c
}

// partCoverage is a row of the table of totals.
type partCoverage struct {
	Name string
	coverage
}

// totals has the coverage of each part that has code, the library's first.
func (r *Report) totals() (list []partCoverage) {
	var sums [parts]coverage
	for _, s := range r.sources {
		sums[s.part] = sums[s.part].plus(s.coverage())
	}
	for p, sum := range sums {
		if part(p) == library || sum != (coverage{}) {
			list = append(list, partCoverage{partNames[p], sum})
		}
	}
	if len(list) == 1 {
		list[0].Name = "Program"
	}
	return list
}
