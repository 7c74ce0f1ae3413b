package selection

import "fizz/server/search/paper/tree"

// loop is the report's loop boundary, as depths on a path. The exit's successor is one deeper.
type loop struct{ entry, exit int }

// loopDetector holds the results of detect, and its memory. IDs are given as locations.
type loopDetector struct {
	loops  []loop
	roles  table[role]
	bodies map[[2]uint32]struct{} // the report's heads2bodies, as pairs of head and body
	stack  []occurrence
}

type role struct {
	place  int // on the stack, counted from 1; 0 for none
	isHead bool
	bodyOf uint32 // the head of the loop where the ID was last found, or 0
}

// occurrence is the last evaluation of an ID on the path.
type occurrence struct {
	location uint32
	depth    int
	loop     int // in loops, or -1 until the ID repeats
}

// detect is Algorithm 5. It goes backwards, since a loop is left at its head but may be entered
// anywhere.
func (d *loopDetector) detect(t *tree.Tree, path []tree.Ref) {
	d.loops, d.stack, d.bodies = d.loops[:0], d.stack[:0], map[[2]uint32]struct{}{}
	d.roles.clear()
	for i := len(path) - 1; i >= 0; i-- {
		id := t.Node(path[i]).Location
		r := d.roles.at(id)
		if r.place == 0 {
			d.stack = append(d.stack, occurrence{location: id, depth: i, loop: -1})
			r.place = len(d.stack)
			continue
		}
		r.isHead = true
		place := r.place
		head := &d.stack[place-1]
		if head.loop < 0 {
			head.loop = len(d.loops)
			d.loops = append(d.loops, loop{entry: i, exit: head.depth})
		} else {
			d.loops[head.loop].entry = i
		}
		for _, body := range d.stack[place:] {
			d.moveToBody(id, body.location)
		}
		d.stack = d.stack[:place]
	}
	for i := range d.loops {
		l := &d.loops[i]
		for head := t.Node(path[l.exit]).Location; l.entry > 0 && d.within(head, t.Node(path[l.entry-1]).Location); {
			l.entry--
		}
	}
}

func (d *loopDetector) moveToBody(head, body uint32) {
	r := d.roles.at(body)
	r.place = 0
	if r.bodyOf != head {
		r.bodyOf = head
		d.bodies[[2]uint32{head, body}] = struct{}{}
	}
}

func (d *loopDetector) within(head, id uint32) bool {
	_, inBody := d.bodies[[2]uint32{head, id}]
	return id == head || inBody
}

// detectLoopHeads is Algorithm 6: it adds to H the first loop head of each size class on the path.
// A class where a head has been dealt with adds none, or H would refill with every iteration.
func (s *Selector) detectLoopHeads(ref tree.Ref) {
	s.path = s.tree.Path(s.path, ref)
	s.loops.detect(s.tree, s.path)
	var first [classCount]tree.Ref
	var dealtWith [classCount]bool
	for _, ref := range s.path {
		n := s.tree.Node(ref)
		if !s.loops.roles.at(n.Location).isHead {
			continue
		}
		class := sizeClass(n.NBytes)
		if !n.Open() {
			dealtWith[class] = true
		} else if first[class] == tree.None {
			first[class] = ref
		}
	}
	for class, head := range first {
		if head != tree.None && !dealtWith[class] {
			s.heads = append(s.heads, head)
		}
	}
}

// loopHead returns the first open node of H.
func (s *Selector) loopHead() tree.Ref {
	for ; len(s.heads) > 0; s.heads = s.heads[1:] {
		if s.tree.Node(s.heads[0]).Open() {
			return s.heads[0]
		}
	}
	return tree.None
}
