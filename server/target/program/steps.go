package program

import "slices"

// Step is a piece of a block that runs as a whole. It ends at a site, at a call, or with its block.
// Steps name one another by their numbers in Course.Steps.
type Step struct {
	// Lines are in the file Path, in the order in which they run.
	Path  string
	Lines []int
	// Site is the number of the site at its end, or NoSite.
	Site int
	// Callees are the functions that the call at its end may mean, as numbers in Course.Functions.
	Callees []int
	// Pointer is the type of the function pointer that it calls, if it calls one.
	Pointer string
	// Takes are the functions whose address it takes.
	Takes []int
	// Targets are where the outcomes of its site lead, false first, if that is a branch.
	Targets []int
	// Next are the steps that always follow it, and Unwatched those that may, with no site to tell.
	Next, Unwatched []int
	Returns         bool
}

// NoSite is the Site of a step that has none.
const NoSite = -1

// Course is the program as steps. It is finer than Graph, and tells which lines a run has passed.
type Course struct {
	Functions []CourseFunction
	// Steps are those of all functions. A function's are consecutive.
	Steps []Step
}

// CourseFunction is a function with its first step.
type CourseFunction struct {
	*Function
	Entry int
	// FullName has the class and the parameters of a C++ function.
	FullName string
	// Type is as in Step.Pointer.
	Type string
	// Starts says that it runs without a call, and Stored that an initialiser has its address.
	Starts, Stored bool
}

// The kinds of item in a table's course, as plugin/course.cpp numbers them.
const (
	itemBlock = iota // the next block begins
	itemFile
	itemLine
	itemCall         // a row of Calls
	itemIndirectCall // a row of IndirectCalls
	itemSite

	itemBits = 3
)

func unpackItem(item uint64) (kind, value int) {
	return int(item & (1<<itemBits - 1)), int(item >> itemBits)
}

func (t *table) validCourse() bool {
	const anyLine = 1 << 32
	bounds := [1 << itemBits]int{
		itemBlock: 1, itemFile: len(t.Paths), itemLine: anyLine, itemCall: len(t.Graph.Calls) / 2,
		itemIndirectCall: len(t.Graph.IndirectCalls) / 2, itemSite: len(t.Kinds),
	}
	blocks := 0
	for _, item := range t.Course {
		kind, value := unpackItem(item)
		if kind == itemBlock {
			blocks++
		}
		if blocks == 0 || value >= bounds[kind] {
			return false
		}
	}
	return t.Course == nil || blocks == t.blockCount()
}

// courseBuilder cuts blocks into steps.
type courseBuilder struct {
	Course
	program *Program
	numbers map[*Function]int
	// first and last are the steps of each block.
	first, last []int
}

// Course builds the program's course. It is empty if a module was built by a pass that wrote none.
func (p *Program) Course() *Course {
	b := courseBuilder{program: p, numbers: map[*Function]int{}}
	for _, m := range p.links.modules {
		if m.course == nil && len(m.functions) > 0 {
			return &Course{}
		}
		for i, f := range m.functions {
			b.numbers[f] = len(b.Functions)
			b.Functions = append(b.Functions, CourseFunction{
				Function: f, FullName: m.names[i], Type: f.signature, Stored: f.inInitialiser,
			})
		}
	}
	for _, m := range p.links.modules {
		b.addSteps(m)
	}
	b.addEdges()
	for i := range b.Functions {
		f := &b.Functions[i]
		f.Entry = b.first[f.entry]
		for _, exit := range f.exits {
			b.Steps[b.last[exit]].Returns = true
		}
	}
	for _, f := range p.links.starts {
		b.Functions[b.numbers[f]].Starts = true
	}
	return &b.Course
}

func (b *courseBuilder) addSteps(m *module) {
	path := ""
	for _, item := range m.course {
		kind, value := unpackItem(item)
		switch kind {
		case itemBlock:
			b.first, b.last = append(b.first, len(b.Steps)), append(b.last, len(b.Steps))
			b.Steps = append(b.Steps, Step{Site: NoSite})
		case itemFile:
			path = m.paths[value]
		case itemLine:
			s := b.openStep(path)
			if !slices.Contains(s.Lines, value) {
				s.Path, s.Lines = path, append(s.Lines, value)
			}
		case itemCall:
			b.addCall(m.resolved[m.Calls[2*value+1]])
		case itemIndirectCall:
			b.openStep("").Pointer = m.Types[m.IndirectCalls[2*value+1]]
		case itemSite:
			b.openStep("").Site = m.firstSite + value
		}
	}
}

// addCall leaves out a call of a function from outside the program.
func (b *courseBuilder) addCall(callees []*Function) {
	if len(callees) == 0 {
		return
	}
	s := b.openStep("")
	for _, callee := range callees {
		s.Callees = append(s.Callees, b.numbers[callee])
	}
	b.openStep("") // where the call returns to
}

// openStep returns the last step, or a new one in its block if that has ended or is in another file.
func (b *courseBuilder) openStep(path string) *Step {
	s := &b.Steps[len(b.Steps)-1]
	inOtherFile := path != "" && s.Path != "" && s.Path != path
	if s.Site == NoSite && s.Callees == nil && s.Pointer == "" && !inOtherFile {
		return s
	}
	s.Next = []int{len(b.Steps)}
	b.last[len(b.last)-1] = len(b.Steps)
	b.Steps = append(b.Steps, Step{Site: NoSite})
	return &b.Steps[len(b.Steps)-1]
}

func (b *courseBuilder) addEdges() {
	p := b.program
	for i := range p.Sites {
		site := &p.Sites[i]
		s := &b.Steps[b.last[site.Block]]
		if site.Branches && s.Site == i {
			s.Targets = []int{b.first[site.targets[0]], b.first[site.targets[1]]}
		}
	}
	for _, e := range p.links.direct {
		s, to := &b.Steps[b.last[e.From]], b.first[e.To]
		switch {
		case e.Kind != Flow || slices.Contains(s.Targets, to):
		case e.Uncertain:
			s.Unwatched = append(s.Unwatched, to)
		default:
			s.Next = append(s.Next, to)
		}
	}
	for _, e := range p.links.references {
		s := &b.Steps[b.first[e.From]]
		s.Takes = append(s.Takes, b.numbers[p.Blocks[e.To].Function])
	}
}
