package stepping

// rewards say what a move earns its kind, by the level of the state that it reaches. Guesses.
var rewards = [nowhere + 1]float64{newValue: 1, newPair: 1, newCombination: 0.5, newData: 0.05}

// Both are guesses.
const (
	// A kind's record is halved each time that it has this many tries, so that it can change.
	yieldMemory = 4096
	// Each kind of move gets at least about this part of the tries.
	leastKindShare = 0.04
)

// yields records how well each kind of move does.
type yields [moveKinds]struct {
	// Of the tries, `moved` did not get nowhere, and `states` reached a new state.
	tries, moved, states, reward float64
}

func (y *yields) add(kind moveKind, found level) {
	record := &y[kind]
	record.tries++
	record.reward += rewards[found]
	if found < nowhere {
		record.moved++
	}
	if found < known {
		record.states++
	}
	if record.tries >= yieldMemory {
		record.tries, record.moved = record.tries/2, record.moved/2
		record.states, record.reward = record.states/2, record.reward/2
	}
}

// weights divide the tries of dives between the kinds, in proportion to their rewards for each try.
func (y *yields) weights() (weights [habitualMove]float64) {
	total := 0.0
	for kind, record := range y[:habitualMove] {
		weights[kind] = (record.reward + 1) / (record.tries + 1)
		total += weights[kind]
	}
	for kind := range weights {
		weights[kind] = max(weights[kind]/total, leastKindShare)
	}
	return weights
}

// overall is the chance that a try of a dive reaches a new state. It is above 0.
func (y *yields) overall() (chance float64) {
	for kind, weight := range y.weights() {
		chance += weight * (y[kind].states + 1) / (y[kind].tries + 1)
	}
	return chance
}

// liveliness is the chance that a kind of move gets somewhere.
func (y *yields) liveliness(kind moveKind) float64 { return (y[kind].moved + 1) / (y[kind].tries + 1) }
