package plan

import (
	"regexp"
	"slices"
	"strings"

	"fizz/server/unit/ctype"
)

var (
	lengthName   = regexp.MustCompile(`(?i)^_*(n|nb|nmemb|nelem\w*|nitems|num\w*|n_\w+|max|\w*(len|length|size|siz|sz|count|cnt|bytes|cap|capacity)|(len|size|count)_\w+)_?\d?$`)
	capacityName = regexp.MustCompile(`(?i)cap|max|alloc|siz|sz`)
	exactName    = regexp.MustCompile(`(?i)len|siz|sz|bytes`)
	endName      = regexp.MustCompile(`(?i)(^|_)(end|endp|limit|stop)$`)
	nameEnding   = regexp.MustCompile(`(?i)_?(len|length|size|siz|sz|count|cnt|bytes|cap|capacity)$|^(num|n)_`)
)

// pairLengths ties buffers to the siblings that give their sizes, by name and by position.
func pairLengths(siblings []*Shape) {
	for i, s := range siblings {
		stem := nameEnding.ReplaceAllString(s.Name, "")
		for k, buffer := range siblings {
			if isLength(s) && stem != "" && stem != s.Name && wantsLength(buffer) && strings.HasPrefix(buffer.Name, stem) {
				pair(siblings, i, k)
			}
		}
	}
	for i := range siblings {
		if wantsLength(siblings[i]) {
			pairWithNeighbour(siblings, i)
		}
	}
	for _, s := range siblings {
		if isLength(s) { // it may be the true size of any of them, or a factor of that
			for _, buffer := range siblings {
				buffer.Sure = false
			}
		}
	}
	if slices.ContainsFunc(siblings, func(s *Shape) bool { return s.Kind == Length || isLength(s) }) {
		for _, s := range siblings {
			s.Counted = s.Text && !s.Sized && s.Param != nil && !s.Param.AsString
		}
	}
}

func isLength(s *Shape) bool {
	return s.Kind == Number && s.Type.Kind == ctype.Integer && lengthName.MatchString(s.Name)
}

func wantsLength(s *Shape) bool {
	if s.Kind != Buffer || s.Sized || s.Opaque || s.Least > 0 {
		return false
	}
	// In `resize(struct table *t, int size)` there is one table.
	return s.Elem.Kind != Record && s.Elem.Kind != Union || !s.Elem.Invariant || strings.HasSuffix(s.Name, "s")
}

func pairWithNeighbour(siblings []*Shape, at int) {
	buffer, best := siblings[at], -1
	first := at + 1
	// In `copy(char *to, const char *from, size_t size)` the size is that of the first.
	if buffer.Text && buffer.Writable() && first+1 < len(siblings) && siblings[first].Kind == Buffer && siblings[first].Text &&
		!siblings[first].Writable() && capacityName.MatchString(siblings[first+1].Name) {
		first++
	}
	for i := first; i < len(siblings) && isLength(siblings[i]); i++ {
		if best < 0 || capacityName.MatchString(siblings[i].Name) && !capacityName.MatchString(siblings[best].Name) {
			best = i
		}
	}
	hasNext := at+1 < len(siblings)
	switch {
	case best >= 0:
		pair(siblings, best, at)
	case hasNext && siblings[at+1].Kind == Buffer && endName.MatchString(siblings[at+1].Name) &&
		ctype.Same(buffer.Type, siblings[at+1].Type):
		siblings[at+1].Kind, siblings[at+1].Mate = End, at
		buffer.Sized, buffer.Sure = true, true
	case at > 0 && isLength(siblings[at-1]):
		pair(siblings, at-1, at)
		buffer.Sure = false
	}
}

func pair(siblings []*Shape, length, buffer int) {
	l, b := siblings[length], siblings[buffer]
	l.Kind, l.Mate = Length, buffer
	b.Sized = true
	// The size of an array of wider elements may be in bytes, which are more than enough.
	b.Sure = b.Elem.Kind == Number || !b.Elem.Invariant && !b.Writable()
	isString := b.Param == nil || b.Param.AsString || !exactName.MatchString(l.Name)
	b.Capacity = b.Text && b.Writable() && (capacityName.MatchString(l.Name) || l.Name == "n")
	b.Text = b.Text && (isString || b.Capacity)
}
