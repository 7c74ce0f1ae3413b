package program

import "slices"

// binding is how a definition competes with others of its name, as plugin/graph.cpp numbers them.
type binding uint32

const (
	strong   binding = iota
	weak             // gives way to any other
	repeated         // an inline function or a template, which is the same in every module
	bindings
)

// links is what linking found. Graphs are made from it.
type links struct {
	modules []*module
	// direct are the edges within functions, and those of calls by name.
	direct []Edge
	// references lead from a block that takes a function's address to that function.
	references []Edge
	signatures []*signature
	// starts are the functions that run without a call.
	starts []*Function
}

// signature pairs the indirect calls of one type with the functions that they may call.
type signature struct {
	calls   []int32 // blocks
	targets []*Function
}

// candidate is a definition of a symbol.
type candidate struct {
	function *Function
	module   *module
	binding  binding
}

// The links grow with products of the table's counts, and the table comes from the target. This is
// far more than a program with the most sites has.
const maxLinks = 16 << 20

type linker struct {
	*links
	// made counts the links so far.
	made       int
	blocks     []Block
	candidates map[int64][]candidate
	byType     map[string]*signature
	isTarget   map[*Function]bool
}

// link joins the modules' graphs as the linker and the loader joined their code. It reports
// whether they stay within maxLinks.
func (p *Program) link(modules []*module) bool {
	l := linker{
		links: &p.links, blocks: p.Blocks, candidates: map[int64][]candidate{},
		byType: map[string]*signature{}, isTarget: map[*Function]bool{},
	}
	l.modules = modules
	for _, m := range modules {
		l.define(m)
	}
	for _, m := range modules {
		m.resolved = make([][]*Function, len(m.Symbols))
		for i, symbol := range m.Symbols {
			if l.hasRoom(len(l.candidates[symbol])) {
				m.resolved[i] = l.resolve(symbol, m)
			}
		}
		l.addEdges(m)
		l.addAddresses(m)
	}
	cannotHappen := func(s *signature) bool { return len(s.calls) == 0 || len(s.targets) == 0 }
	l.signatures = slices.DeleteFunc(l.signatures, cannotHappen)
	return l.hasRoom(0)
}

func (l *linker) hasRoom(links int) bool {
	l.made += links
	return l.made <= maxLinks
}

func (l *linker) define(m *module) {
	for row := range slices.Chunk(m.Definitions, 3) {
		symbol := m.Symbols[row[0]]
		c := candidate{m.functions[row[1]], m, binding(row[2])}
		if c.function.symbol == 0 { // the later ones are its aliases
			c.function.symbol = symbol
		}
		// Copies without sites cannot be told apart, so the first stands for all.
		isSpareCopy := c.binding == repeated && !c.function.hasSites && len(l.candidates[symbol]) > 0
		if !isSpareCopy {
			l.candidates[symbol] = append(l.candidates[symbol], c)
		}
	}
}

// resolve returns the functions that a symbol may mean in a module. There are none if it is from
// outside the program, and several if, say, two shared libraries define it.
func (l *linker) resolve(symbol int64, from *module) []*Function {
	var preferred, weaker []*Function
	for _, c := range l.candidates[symbol] {
		switch {
		case c.binding == weak:
			weaker = append(weaker, c.function)
		case c.module == from:
			return []*Function{c.function}
		default:
			preferred = append(preferred, c.function)
		}
	}
	if preferred == nil {
		return weaker
	}
	return preferred
}

func (l *linker) addEdges(m *module) {
	for row := range slices.Chunk(m.Edges, 2) {
		l.direct = append(l.direct, Edge{From: m.block(row[0]), To: m.block(row[1]), Kind: Flow})
	}
	for row := range slices.Chunk(m.Unwatched, 2) {
		l.direct = append(l.direct, Edge{From: m.block(row[0]), To: m.block(row[1]), Kind: Flow, Uncertain: true})
	}
	for row := range slices.Chunk(m.Calls, 2) {
		l.addCall(m.block(row[0]), m.resolved[row[1]])
	}
	for row := range slices.Chunk(m.IndirectCalls, 2) {
		s := l.signatureOf(m.Types[row[1]])
		s.calls = append(s.calls, m.block(row[0]))
	}
}

func (l *linker) addCall(block int32, callees []*Function) {
	caller := l.blocks[block].Function
	uncertain := len(callees) > 1
	for _, callee := range callees {
		if !l.hasRoom(1 + len(callee.exits)) {
			return
		}
		caller.callees = append(caller.callees, callee)
		l.direct = append(l.direct, Edge{block, callee.entry, Call, uncertain})
		for _, exit := range callee.exits {
			l.direct = append(l.direct, Edge{exit, block, Return, uncertain})
		}
	}
}

func (l *linker) addAddresses(m *module) {
	for row := range slices.Chunk(m.References, 2) {
		if !l.hasRoom(len(m.resolved[row[1]])) {
			return
		}
		for _, f := range m.resolved[row[1]] {
			l.references = append(l.references, Edge{m.block(row[0]), f.entry, Reference, true})
			l.addTarget(f)
		}
	}
	for _, symbol := range m.Stored {
		for _, f := range m.resolved[symbol] {
			f.inInitialiser = true
			l.addTarget(f)
		}
	}
	for _, symbol := range m.Starts {
		l.starts = append(l.starts, m.resolved[symbol]...)
	}
}

// addTarget makes a function a target of the indirect calls of its type.
func (l *linker) addTarget(f *Function) {
	if l.isTarget[f] {
		return
	}
	l.isTarget[f] = true
	s := l.signatureOf(f.signature)
	s.targets = append(s.targets, f)
}

func (l *linker) signatureOf(spelling string) *signature {
	s := l.byType[spelling]
	if s == nil {
		s = &signature{}
		l.byType[spelling] = s
		l.signatures = append(l.signatures, s)
	}
	return s
}
