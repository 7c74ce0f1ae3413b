package shrink

import "slices"

// Sequence deletes groups of inputs, first large groups and then smaller ones, as long as the rest still
// shows the bug. It returns the shortest sequence that it found, which is never empty. If shows fails,
// Sequence stops and also returns that error.
func Sequence(inputs [][]byte, shows func([][]byte) (bool, error)) ([][]byte, error) {
	for size := max(len(inputs)/2, 1); ; {
		before := len(inputs)
		for start := 0; start < len(inputs) && len(inputs) > size; {
			fewer := slices.Concat(inputs[:start], inputs[min(start+size, len(inputs)):])
			same, err := shows(fewer)
			if err != nil {
				return inputs, err
			}
			if same {
				inputs = fewer
			} else {
				start += size
			}
		}
		if size == 1 && len(inputs) == before {
			return inputs, nil
		}
		size = max(min(size, len(inputs))/2, 1)
	}
}
