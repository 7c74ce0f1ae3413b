package tool

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Seeds are short because cmplog's cost grows with the input.
const seedSize = 64

// seeds returns first inputs for AFL++: zeros, ones as bytes and as ints, all bits set, and noise.
func seeds(seed int) [][]byte {
	noise := make([]byte, seedSize)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(noise) // it cannot fail
	return [][]byte{
		make([]byte, seedSize),
		bytes.Repeat([]byte{1, 0, 0, 0}, seedSize/4),
		bytes.Repeat([]byte{1}, seedSize),
		bytes.Repeat([]byte{0xff}, seedSize),
		noise,
	}
}

func writeSeeds(dir string, inputs [][]byte) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for i, input := range inputs {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint("seed-", i)), input, 0o644); err != nil {
			return err
		}
	}
	return nil
}
