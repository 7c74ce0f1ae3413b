package selection

// table is a map from dense numbers that empties in constant time. Paths are thousands of nodes
// long and are gone through for every selection, where a Go map would be most of the cost.
type table[T any] struct {
	cells []cell[T]
	age   uint64
}

type cell[T any] struct {
	age   uint64
	value T
}

func (t *table[T]) clear() { t.age++ }

// at returns the value for a key, which is zero at first. The next at may move it.
func (t *table[T]) at(key uint32) *T {
	if int(key) >= len(t.cells) {
		t.cells = append(t.cells, make([]cell[T], int(key)+1-len(t.cells))...)
	}
	c := &t.cells[key]
	if c.age != t.age {
		*c = cell[T]{age: t.age}
	}
	return &c.value
}
