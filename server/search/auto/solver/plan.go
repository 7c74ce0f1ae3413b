package solver

import "math"

const (
	// recentValues is how many of the last values read are tried before dependencies are known.
	recentValues = 3
	// patience is how many rounds in a row may fail to come closer. Each round after the first
	// starts from a random point, so a larger budget buys more of them.
	patience         = 2
	executionsPerTry = 1000
	unlimited        = math.MaxInt
)

// use runs a technique on a percentage of the remaining budget, unless it is turned off, and
// advances to the closest input that it found.
func (s *search) use(name string, percent int, technique func(*search)) {
	if s.done() || s.options.Without[name] {
		return
	}
	// Runs are credited to the outermost technique: a repair's substitutions count as repair.
	if outer := s.analysis; s.depth == 0 && !s.repairing {
		s.analysis = name
		defer func() { s.analysis = outer }()
	}
	s.within(percent, unlimited, func() { technique(s) })
	s.advance()
}

// solveGoal is the order of the techniques for the goal's own condition, cheapest first.
func (s *search) solveGoal() {
	s.use(nameFlips, 50, (*search).flipArgument)
	s.guess()
	if s.chain.proven {
		s.use(nameChain, 90, (*search).followChain)
	}
	rounds := patience + s.left().Executions/executionsPerTry
	record := s.base.distance()
	for round, stale := 0, 0; !s.done() && stale < rounds; round++ {
		s.findAxes(round > 0)
		s.calculate()
		if s.lost > 0 {
			s.use(nameSpaces, 25, (*search).moveInLocalSpace)
		}
		s.use(nameChain, 50, (*search).followChain)
		if s.lost > 0 {
			s.use(nameRepair, 40, (*search).solveWithRepairs)
		}
		s.use(nameExtrapolation, 40, (*search).extrapolate)
		s.use(nameBits, 25, (*search).solveBits)
		s.use(nameDescent, 25, (*search).descend)
		s.use(nameFlips, 50, (*search).flipEarlier)
		if d := s.base.distance(); d < record {
			// A distance that only creeps down must not keep the search from a restart.
			creeping := d > record*0.99
			if record, stale = d, 0; !creeping {
				s.guess()
				continue
			}
		}
		stale++
		if len(s.fields()) == 0 {
			stale += rounds / 4
			s.lengthen()
		}
		s.restart()
	}
}

// solveNested is the shorter order for a condition that is flipped or repaired on the way.
func (s *search) solveNested() {
	s.guess()
	s.findAxes(false)
	s.calculate()
	if s.lost > 0 && s.depth < maxDepth {
		s.use(nameRepair, 100, (*search).solveWithRepairs)
	}
}

// guess tries what needs no knowledge of dependencies.
func (s *search) guess() {
	s.use(nameStrings, 50, (*search).replaceText)
	s.use(nameSubstitution, 50, (*search).substituteAnywhere)
	s.axes = s.recentAxes(recentValues)
	s.addLength()
	s.use(nameLinear, 25, (*search).fitLines)
}

func (s *search) findAxes(thorough bool) {
	if s.options.Without[nameDependencies] {
		s.axes = s.recentAxes(maxDependencies)
	}
	s.use(nameDependencies, 50, func(s *search) { s.findDependencies(thorough) })
	s.addLength()
}

// calculate tries the techniques that work out a position on an axis.
func (s *search) calculate() {
	s.use(nameStrings, 50, (*search).matchBytes)
	s.use(nameSubstitution, 25, (*search).substituteAxes)
	s.use(nameLinear, 70, (*search).fitLines)
	s.use(nameBisection, 40, (*search).bisectAxes)
}
