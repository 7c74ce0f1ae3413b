package trace

import "bytes"

// Source says how a target takes its input.
type Source uint8

// All but Nondet give the program the input as it is: untyped bytes that are never padded. A result
// then has no Values, and each record's NBytes is the input's length.
const (
	Nondet  Source = iota // calls of __VERIFIER_nondet_*
	Harness               // the arguments of LLVMFuzzerTestOneInput
	Stdin
	File // the one that @@ stands for among the target's arguments
	Args // the command line; see SplitArguments
)

// Untyped reports whether the program gets its input as plain bytes.
func (s Source) Untyped() bool { return s != Nondet }

func (s Source) String() string { return [...]string{"nondet", "harness", "stdin", "file", "args"}[s] }

// SplitArguments returns the arguments in an input of Args. A zero byte ends each, and the last needs none.
func SplitArguments(input []byte) [][]byte {
	if len(input) == 0 {
		return nil
	}
	return bytes.Split(bytes.TrimSuffix(input, []byte{0}), []byte{0})
}
