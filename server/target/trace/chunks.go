package trace

import "iter"

// Chunks splits inputs into batches of at most that many bytes. A longer input is alone in its batch.
func Chunks(inputs [][]byte, bytes int) iter.Seq[[][]byte] {
	return func(yield func([][]byte) bool) {
		for len(inputs) > 0 {
			count, size := 1, len(inputs[0])
			for count < len(inputs) && size+len(inputs[count]) <= bytes {
				size += len(inputs[count])
				count++
			}
			if !yield(inputs[:count]) {
				return
			}
			inputs = inputs[count:]
		}
	}
}
