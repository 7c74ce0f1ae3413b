package solver

import "math"

// All of these are guesses.
const (
	// recentValues is how many of the last values read are tried before the dependencies are known.
	recentValues = 3
	// patience is how many rounds in a row may fail to come closer. Each executionsPerRound of the
	// budget allow one more, since a further round starts from another random point.
	patience           = 2
	executionsPerRound = 1000
	// A round or a sweep makes real progress only if it brings the distance below progressFactor times
	// what it was. A distance that only creeps down must not keep the search from a restart.
	progressFactor = 0.99
	// When no value matters, the search gives up after about roundsWithoutFields rounds.
	roundsWithoutFields = 4
)

// share is a percentage of the remaining budget. It is the most that a technique may spend. Most
// finish with far less, and what they leave goes to the techniques after them.
type share int

// Which technique gets which share is a guess. The rule of thumb: the likelier a technique is to
// solve the condition once it applies, the more it gets.
const (
	smallShare    share = 25
	mediumShare   share = 40
	halfShare     share = 50
	largeShare    share = 70
	dominantShare share = 90
	wholeShare    share = 100
)

const unlimited = math.MaxInt

// use runs a technique on a share of the remaining budget, unless it is turned off, and
// advances to the closest input that it found.
func (s *search) use(name string, percent share, technique func(*search)) {
	if s.done() || s.options.Without[name] {
		return
	}
	// Runs are credited to the outermost technique: a repair's substitutions count as repair.
	if s.depth == 0 && !s.repairing {
		outer := s.analysis
		s.analysis = name
		defer func() { s.analysis = outer }()
	}
	s.within(percent, unlimited, func() { technique(s) })
	s.advance()
}

// solveGoal is the order of the techniques for the goal's own condition, cheapest first.
func (s *search) solveGoal() {
	s.use(nameFlips, halfShare, (*search).flipArgument)
	s.guess()
	if s.chain.proven {
		s.use(nameChain, dominantShare, (*search).followChain)
	}
	rounds := patience + s.left().Executions/executionsPerRound
	bestDistance := s.base.distance()
	stale := 0 // rounds in a row without progress
	for round := 0; !s.done() && stale < rounds; round++ {
		s.findAxes(round > 0)
		s.calculate()
		if s.lost > 0 {
			s.use(nameSpaces, smallShare, (*search).moveInLocalSpace)
		}
		s.use(nameChain, halfShare, (*search).followChain)
		if s.lost > 0 {
			s.use(nameRepair, mediumShare, (*search).solveWithRepairs)
		}
		s.use(nameExtrapolation, mediumShare, (*search).extrapolate)
		s.use(nameBits, smallShare, (*search).solveBits)
		s.use(nameDescent, smallShare, (*search).descend)
		s.use(nameFlips, halfShare, (*search).flipEarlier)
		if s.base.distance() < bestDistance {
			progress := s.base.distance() <= bestDistance*progressFactor
			bestDistance = s.base.distance()
			stale = 0
			if progress {
				s.guess()
				continue
			}
		}
		stale++
		if len(s.fields()) == 0 {
			stale += rounds / roundsWithoutFields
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
		s.use(nameRepair, wholeShare, (*search).solveWithRepairs)
	}
}

// guess tries what needs no knowledge of dependencies.
func (s *search) guess() {
	s.use(nameStrings, halfShare, (*search).replaceText)
	s.use(nameSubstitution, halfShare, (*search).substituteAnywhere)
	s.axes = s.recentAxes(recentValues)
	s.addLength()
	s.use(nameLinear, smallShare, (*search).fitLines)
}

func (s *search) findAxes(thorough bool) {
	if s.options.Without[nameDependencies] {
		s.axes = s.recentAxes(maxDependencies)
	}
	s.use(nameDependencies, halfShare, func(s *search) { s.findDependencies(thorough) })
	s.addLength()
}

// calculate tries the techniques that work out a position on an axis.
func (s *search) calculate() {
	s.use(nameStrings, halfShare, (*search).matchBytes)
	s.use(nameSubstitution, smallShare, (*search).substituteAxes)
	s.use(nameLinear, largeShare, (*search).fitLines)
	s.use(nameBisection, mediumShare, (*search).bisectAxes)
}
