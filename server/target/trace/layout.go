package trace

import (
	"iter"
	"slices"
)

// Layout lists the values of an input, typed or not. Plain bytes take no memory in it, where a
// Value for each would take twelve times as much as the input.
type Layout struct {
	typed []Value
	count int
}

// LayoutOf returns the layout of an input from which the values were read. Without any, each byte
// is an Untyped value.
func LayoutOf(input []byte, values []Value) Layout {
	if len(values) == 0 {
		return Layout{count: len(input)}
	}
	return Layout{typed: values, count: len(values)}
}

// Len is the number of values.
func (l Layout) Len() int { return l.count }

// At returns the i-th value.
func (l Layout) At(i int) Value {
	if l.typed == nil {
		return Value{Offset: uint32(i)}
	}
	return l.typed[i]
}

// All yields the values in order.
func (l Layout) All() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for i := range l.count {
			if !yield(l.At(i)) {
				return
			}
		}
	}
}

// Before counts the values that start before an offset.
func (l Layout) Before(offset int) int {
	if l.typed == nil {
		return min(offset, l.count)
	}
	count, _ := slices.BinarySearchFunc(l.typed, offset, func(v Value, offset int) int { return int(v.Offset) - offset })
	return count
}
