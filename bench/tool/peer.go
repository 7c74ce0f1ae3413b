package tool

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"fizz/bench/task"
)

const (
	seedSize = 64
	maxInput = 4096
)

// endings are the functions that peer.h turns into the end of a run.
var endings = []string{"exit", "_exit", "_Exit", "abort", "__assert_fail"}

// isolate returns the command that hands a task's main and its calls of the given functions to
// the harness. It hides all else, since tasks define names like read that a peer's runtime uses.
func isolate(object string, functions ...string) []string {
	command := []string{"objcopy", object, "--keep-global-symbol=bench_main"}
	for _, name := range append([]string{"main"}, functions...) {
		command = append(command, "--redefine-sym", name+"=bench_"+name)
	}
	return command
}

// compileHarness returns the command that makes harness.o.
func compileHarness(t task.Task, width, source string) []string {
	command := []string{"clang", width, "-O2", "-fno-pie", "-c", source, "-o", "harness.o"}
	if t.M32 {
		command = append(command, "-DTASK_ILP32")
	}
	return command
}

// seeds returns first inputs for a peer: zeros, ones as bytes and as ints, all bits set, and noise.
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
