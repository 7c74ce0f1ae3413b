package tree

import "unsafe"

// handle names an item of a pool; 0 is none.
type handle uint32

// pool shares immutable slices among nodes and counts the memory that they take.
type pool[T any] struct {
	items []item[T]
	free  []handle
	bytes int64
}

type item[T any] struct {
	data  []T
	users uint32
}

// itemOverhead covers an item, its place in the free list and the slack of both slices.
const itemOverhead = 64

func sizeOf[T any](length int) int64 {
	var element T
	return int64(length)*int64(unsafe.Sizeof(element)) + itemOverhead
}

// put adds data with no users yet: assign must follow.
func (p *pool[T]) put(data []T) handle {
	p.bytes += sizeOf[T](len(data))
	last := len(p.free) - 1
	if last >= 0 {
		h := p.free[last]
		p.free = p.free[:last]
		p.items[h-1].data = data
		return h
	}
	p.items = append(p.items, item[T]{data: data})
	return handle(len(p.items))
}

func (p *pool[T]) get(h handle) []T {
	if h == 0 {
		return nil
	}
	return p.items[h-1].data
}

// assign points a node's field at h, which may be 0, and releases what the field held.
func (p *pool[T]) assign(field *handle, h handle) {
	if h != 0 {
		p.items[h-1].users++
	}
	old := *field
	if old != 0 {
		it := &p.items[old-1]
		it.users--
		if it.users == 0 {
			p.bytes -= sizeOf[T](len(it.data))
			it.data = nil
			p.free = append(p.free, old)
		}
	}
	*field = h
}
