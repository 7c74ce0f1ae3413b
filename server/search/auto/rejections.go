package auto

import "fizz/server/target/trace"

// A run is rejected if it passes rejectedPercent of the signs. An accepted one may pass a few, since
// code that reports an error also has other uses. A guess.
const rejectedPercent = 30

// rejections tells the runs in which a parser rejected its input. Their signs are the slots
// to which damage of any kind leads; study_damage.go finds those. The zero value
// rejects nothing.
type rejections struct {
	isSign []bool
	signs  int
}

// percent is the share of the signs that a run has passed.
func (r *rejections) percent(hits []trace.Hit) int {
	if r.signs == 0 {
		return 0
	}
	passed := 0
	for _, hit := range hits {
		if r.isSign[hit.Slot] {
			passed++
		}
	}
	return 100 * passed / r.signs
}

// rejects reports whether the run's input was rejected. A run that crashed or was stopped counts too,
// since its input is as poor a parent.
func (r *rejections) rejects(run *trace.Result) bool {
	return r.signs > 0 && (run.Ending != trace.Normal || r.percent(run.Hits) >= rejectedPercent)
}
