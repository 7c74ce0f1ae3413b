package fake

import (
	"math"
	"math/rand/v2"
	"strconv"

	"fizz/server/target/trace"
)

// NoisySites bounds the site numbers of a Noisy target.
const NoisySites = 32

// Noisy returns a random target on which no two runs of an input need agree: not in their operands,
// their paths, the types and number of their values, or their endings. Some runs are lost, and some
// are not reported. The seed decides the program, which kinds of noise it has, and the noise itself.
func Noisy(seed uint64, untyped bool) *Runner {
	g := &generator{random: rand.New(rand.NewPCG(seed, 0)), noise: rand.New(rand.NewPCG(seed, 1))}
	for kind := range g.rates {
		g.rates[kind] = []float64{0, 0, 0.005, 0.05, 0.3}[g.random.IntN(5)]
	}
	g.rates[operandNoise] = []float64{0.05, 0.5, 1}[g.random.IntN(3)]
	first, body := g.read(), g.block(0)
	return &Runner{
		Untyped: untyped,
		Program: func(m *Machine) {
			g.registers, g.text = [len(g.registers)]int64{}, g.text[:0]
			first(m)
			body(m)
		},
		Disturb: g.disturb,
	}
}

type noiseKind int

const (
	operandNoise noiseKind = iota
	pathNoise
	readNoise
	endingNoise
	reportNoise
	noiseKinds
)

// generator makes a program out of closures, and holds the state of its run.
type generator struct {
	// random shapes the program. noise goes on from one run to the next.
	random, noise *rand.Rand
	rates         [noiseKinds]float64
	sites         uint32

	registers [4]int64
	text      []byte
}

func (g *generator) strikes(kind noiseKind) bool { return g.noise.Float64() < g.rates[kind] }

func (g *generator) newSite() uint32 {
	g.sites++
	return g.sites % NoisySites
}

func (g *generator) register() *int64 { return &g.registers[g.random.IntN(len(g.registers))] }

func (g *generator) block(depth int) Program {
	const maxDepth = 2
	var statements []Program
	for range 2 + g.random.IntN(10>>depth) {
		switch choice := g.random.IntN(10); {
		case choice < 3:
			statements = append(statements, g.read())
		case choice < 4:
			statements = append(statements, g.assumption())
		case choice < 5:
			statements = append(statements, g.smallValue())
		case choice < 7 && depth < maxDepth:
			statements = append(statements, g.loop(depth+1))
		default:
			statements = append(statements, g.branch())
		}
	}
	return func(m *Machine) {
		for _, statement := range statements {
			if g.strikes(endingNoise) && g.noise.IntN(len(statements)) == 0 {
				m.End(trace.Ending(g.noise.IntN(int(trace.EndingCount))))
			}
			if !g.strikes(pathNoise) {
				statement(m)
			}
		}
	}
}

// read adds a value to a register, and its low byte to the text.
func (g *generator) read() Program {
	call, into, usual := g.newSite(), g.register(), trace.Type(g.random.IntN(int(trace.TypeCount)))
	if g.random.IntN(2) == 0 {
		usual = trace.Uint8
	}
	return func(m *Machine) {
		t := usual
		if g.strikes(readNoise) {
			t = trace.Type(g.noise.IntN(int(trace.TypeCount)))
		}
		m.Call(call, func() {
			bits := m.Read(t)
			*into += int64(bits)
			g.text = append(g.text, byte(bits))
		})
	}
}

// smallValue reads a value that must lie in a small range.
func (g *generator) smallValue() Program {
	site, into := g.newSite(), g.register()
	return func(m *Machine) {
		*into = int64(m.Uint8())
		m.Assume(m.Int(site, *into, trace.Less, 9))
	}
}

// loop counts its iterations, and goes on while it reads bytes other than zero.
func (g *generator) loop(depth int) Program {
	site, counter, body := g.newSite(), g.register(), g.block(depth)
	if g.random.IntN(2) == 0 {
		body = func(*Machine) {}
	}
	return func(m *Machine) {
		m.Call(site, func() {
			for m.Uint(site, m.Uint8(), trace.NotEqual, 0) {
				*counter++
				body(m)
			}
		})
	}
}

func (g *generator) branch() Program {
	holds, counter := g.condition(), g.register()
	return func(m *Machine) {
		if holds(m) {
			*counter++
		}
	}
}

// assumption is passed by the outcome that its condition had at first.
func (g *generator) assumption() Program {
	site, holds := g.newSite(), g.condition()
	var known, wanted bool
	return func(m *Machine) {
		outcome := holds(m)
		if !known {
			known, wanted = true, outcome
		}
		m.Assume(m.Test(site, outcome == wanted))
	}
}

func (g *generator) condition() func(m *Machine) bool {
	site, left := g.newSite(), g.operand()
	predicate := trace.Predicate(g.random.IntN(2) * g.random.IntN(int(trace.PredicateCount)))
	right := g.random.Int64N(1<<(1+g.random.IntN(24))) - 64
	switch g.random.IntN(8) {
	case 0:
		return func(m *Machine) bool { return m.Float(site, math.Sqrt(float64(left())), predicate, float64(right)) }
	case 1:
		return func(m *Machine) bool { return m.Xor().Uint(site, uint64(left()), predicate, uint64(right)) }
	case 2:
		word := strconv.AppendInt([]byte("key"), right, 10)
		return func(m *Machine) bool {
			start := min(int(left()&1), len(g.text))
			return m.Buffers(site, g.text[start:], word)
		}
	default:
		return func(m *Machine) bool { return m.Int(site, left(), predicate, right) }
	}
}

func (g *generator) operand() func() int64 {
	x, y, factor := g.register(), g.register(), g.random.Int64N(4)
	spread := int64(1) << (1 + g.random.IntN(8))
	return func() int64 {
		value := *x + factor**y
		if g.strikes(operandNoise) {
			value += g.noise.Int64N(spread)
		}
		return value
	}
}

// disturb loses a run, or keeps quiet about it.
func (g *generator) disturb(r *trace.Result) (reported bool) {
	if !g.strikes(reportNoise) {
		return true
	}
	*r = trace.Result{Ending: trace.Violation, Lost: true, Input: r.Input}
	return g.noise.IntN(2) == 0
}
