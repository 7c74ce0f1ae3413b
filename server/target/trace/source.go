package trace

// Source says how a target takes its input.
type Source uint8

// All but Nondet give the program the input as it is: untyped bytes that are never padded. A result
// then has no Values, and each record's NBytes is the input's length.
const (
	Nondet  Source = iota // calls of __VERIFIER_nondet_*
	Harness               // the arguments of LLVMFuzzerTestOneInput
	Stdin
	File // the one that @@ stands for among the target's arguments
)

// Untyped reports whether the program gets its input as plain bytes.
func (s Source) Untyped() bool { return s != Nondet }

func (s Source) String() string { return [...]string{"nondet", "harness", "stdin", "file"}[s] }
