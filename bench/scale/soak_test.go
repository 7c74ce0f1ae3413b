package scale

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"fizz/bench/tool"
)

func TestExecutionsAtInterpolates(t *testing.T) {
	timeline := []tool.Moment{{Seconds: 1, Executions: 100}, {Seconds: 3, Executions: 500}}
	for seconds, executions := range map[float64]float64{0: 0, 0.5: 50, 1: 100, 2: 300, 3: 500, 9: 500} {
		assert.InDelta(t, executions, executionsAt(timeline, seconds), 1e-9, "at %gs", seconds)
	}
}
