package program

import (
	"slices"

	"fizz/server/target/abi"
)

// InputLoop is a loop that reads input, and that a trace.Rehearsal can step through. Its state is
// what one iteration hands to the next: the live locals of its function, and the globals.
type InputLoop struct {
	// Bytes is the size of the state, and Fields are the numbers in it.
	Bytes  int     `json:"bytes"`
	Fields []Field `json:"fields"`
}

// Field is a variable in a loop's state, or an element or a member of one.
type Field struct {
	Offset int `json:"offset"`
	// Size is from 1 to 8 bytes. Of a wider number, the field is the low part.
	Size int `json:"size"`
	// Cuts ascend. They are the values at which a comparison of the variable with a constant changes.
	Cuts []int64 `json:"cuts"`
}

func (l InputLoop) isDamaged() bool {
	isStray := func(f Field) bool { return f.Size < 1 || f.Size > 8 || f.Offset < 0 || f.Offset > l.Bytes-f.Size }
	return l.Bytes < 1 || l.Bytes > abi.MaxLoopState || slices.ContainsFunc(l.Fields, isStray)
}
