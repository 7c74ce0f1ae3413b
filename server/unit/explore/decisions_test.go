package explore

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// pathFrom reads T, F and - for a condition that is not evaluated.
func pathFrom(text string) (p path) {
	for i, c := range text {
		p.evaluated |= uint32(bit(c != '-')) << i
		p.values |= uint32(bit(c == 'T')) << i
	}
	return p
}

func TestAConditionMattersOnlyIfItChangesTheResult(t *testing.T) {
	// a && b || c && d
	d := decision{sites: make([]uint32, 4), results: [][2]int{{0, 1}, {0, 1}, {0, 1}, {0, 1}}}
	for _, each := range []struct {
		p, q            string
		condition       int
		masking, strict bool
	}{
		{"TT--", "F-F-", 0, true, true},
		{"TFF-", "F-F-", 0, false, false},
		{"TFTT", "F-F-", 0, false, false},
		{"TFTT", "F-F-", 2, true, false},
		{"F-TT", "F-TF", 3, true, true},
		{"F-TF", "F-F-", 2, false, false},
	} {
		paths := []path{pathFrom(each.p), pathFrom(each.q)}
		assert.Equal(t, each.masking, len(d.witnesses(paths, each.condition, false)) > 0, each)
		assert.Equal(t, each.strict, len(d.witnesses(paths, each.condition, true)) > 0, each)
	}
}
