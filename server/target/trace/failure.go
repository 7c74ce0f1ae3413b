package trace

import "slices"

// MaxFailures is how many allocations of one run can be chosen to fail.
const MaxFailures = 4

// AnyPlace is the Place of a Failure that counts all of a run's allocations.
const AnyPlace = 0

// Failure chooses an allocation that is to fail.
type Failure struct {
	// Place is a call of an allocator in one calling context. It holds only for one build of a program.
	Place uint32
	// Count says which of the run's allocations at that place fails. The first is 1.
	Count uint32
	// Lasting says that all later allocations fail too, wherever they are.
	Lasting bool
}

// Failures holds the failures of a run, followed by zeros. The zero value makes nothing fail.
type Failures [MaxFailures]Failure

// Len counts the failures.
func (f Failures) Len() int {
	end := slices.Index(f[:], Failure{})
	if end < 0 {
		return MaxFailures
	}
	return end
}

// With returns the failures and one more, for which there must be room.
func (f Failures) With(more Failure) Failures {
	f[f.Len()] = more
	return f
}

// Without returns all but the failure at that index.
func (f Failures) Without(index int) (rest Failures) {
	copy(rest[:], slices.Delete(f[:], index, index+1))
	return rest
}

// Failed is an allocation that a Failure has made fail.
type Failed struct {
	Failure
	// Number is its position among all the run's allocations. The first is 1.
	Number uint32
	// Stack is that of its call. Only a run without shortcuts has one.
	Stack []Frame
}

// Failures returns those of the run's failures that took effect, in their order.
func (e *Evidence) Failures() (f Failures) {
	for _, failed := range e.Failed {
		f = f.With(failed.Failure)
	}
	return f
}
