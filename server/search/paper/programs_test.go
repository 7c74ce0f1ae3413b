package paper

import (
	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

// The puzzles are the programs of the same names in testdata/paper.
var puzzles = map[string]struct {
	program fake.Program
	within  uint64 // executions
	by      string // the analysis that reaches the error, if it is always the same
}{
	"sensitivity": {within: 100, by: "sensitivity", program: func(m *fake.Machine) {
		x := m.Uint32()
		goal(m, m.Uint(1, uint64(uint32(x*x*x+x*2654435761)), trace.Equal, 0x9b100000))
	}},
	"bitshare": {within: 400, by: "bitshare", program: func(m *fake.Machine) {
		const key = 123456789
		isKey := func(site, x uint32) (found bool) {
			m.Call(site, func() { found = m.Uint(1, uint64(x), trace.Equal, key) })
			return found
		}
		scramble := func(x uint32) uint32 { x *= 2654435761; return x*x + x>>15 }
		goal(m, isKey(1, uint32(m.Uint32())) && isKey(2, scramble(uint32(m.Uint32()))-scramble(key)+key))
	}},
	"typed_descent": {within: 1500, by: "typed_descent", program: func(m *fake.Machine) {
		x, y := m.Int32(), m.Float64()
		goal(m, m.Int(1, 3*x+11, trace.Equal, 370370378) &&
			m.Float(2, y*y, trace.Greater, 1522756) && m.Float(3, y, trace.Equal, 4321.5))
	}},
	"bit_descent": {within: 1500, by: "bit_descent", program: func(m *fake.Machine) {
		goal(m, m.Xor().Uint(1, m.Uint32()^0x5a3c96e1, trace.Equal, 0x12345678))
	}},
	"loop_heads": {within: 1000, program: func(m *fake.Machine) {
		var count int64
		for m.Int(1, m.Int32(), trace.Equal, 7654321+count) {
			count++
		}
		goal(m, m.Int(2, count, trace.Equal, 3))
	}},
	"monte_carlo": {within: 30000, program: func(m *fake.Machine) {
		var count int64
		for i := int64(0); m.Int(1, i, trace.Less, 24); i++ {
			if m.Int(2, m.Int32(), trace.Equal, 7654321+i) {
				count++
			}
		}
		goal(m, m.Int(3, count, trace.Equal, 24))
	}},
	"recovery": {within: 20000, program: func(m *fake.Machine) {
		x, y := m.Uint8(), m.Uint8()
		goal(m, m.Uint(1, x*y, trace.Equal, 101*103))
	}},

	"report_compare": {within: 100, program: func(m *fake.Machine) {
		goal(m, !m.Int(1, m.Int32(), trace.Less, 123456789))
	}},
	"report_argument": {within: 100, program: func(m *fake.Machine) {
		b := number(m.Int(1, m.Int32(), trace.Less, 123456789))
		m.Call(1, func() { goal(m, !m.Int(2, b, trace.NotEqual, 0)) })
	}},
	"report_flag": {within: 100, program: func(m *fake.Machine) {
		flag := m.Int(1, m.Int32(), trace.Less, 123456789)
		goal(m, !m.Test(2, flag))
	}},
	"report_two_flags": {within: 1000, program: func(m *fake.Machine) {
		x, y := m.Int32(), m.Int32()
		b1, b2 := m.Int(1, x, trace.Equal, 1), m.Int(2, y, trace.Equal, 1)
		goal(m, b1 && b2)
	}},
	"report_context": {within: 200, program: func(m *fake.Machine) {
		x, y := m.Int32(), m.Int32()
		foo := func(site uint32, x int64) {
			m.Call(site, func() {
				if m.Int(1, x, trace.Less, 0) {
					goal(m, site == 2)
					m.End(trace.Aborted)
				}
			})
		}
		foo(1, x)
		foo(2, y)
	}},
	"report_types": {within: 400, program: func(m *fake.Machine) {
		c, f, s := m.Int8(), m.Float32(), int64(int16(m.Read(trace.Int16)))
		goal(m, m.Int(1, c, trace.Equal, 77) && m.Float(2, f, trace.Equal, 2.5) && m.Int(3, s, trace.Equal, 12345))
	}},
	"report_branching_function": {within: 20, program: func(m *fake.Machine) {
		goal(m, m.Uint(1, m.Uint8(), trace.Greater, 254))
	}},
	"report_sensitive_bits": {within: 100, program: func(m *fake.Machine) {
		c := m.Int8() & 7
		goal(m, !m.Xor().Int(1, (c^7)*(c^1), trace.NotEqual, 0) && m.Int(2, c, trace.Greater, 2))
	}},
	"report_local_minimum": {within: 20, program: func(m *fake.Machine) {
		goal(m, m.Int(1, m.Int8()&15, trace.Equal, 4))
	}},
	"report_swapped_bits": {within: 20, program: func(m *fake.Machine) {
		x := m.Int8() & 15
		goal(m, m.Int(1, x&1<<3|x&6|x&8>>3, trace.Equal, 4))
	}},
}

func goal(m *fake.Machine, reached bool) {
	if reached {
		m.ReachError()
	}
}

func number(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// automaton has endless paths, like the event-condition-action tasks of Test-Comp. Its goal is
// six right inputs in a row.
func automaton(m *fake.Machine) {
	var state int64
	for {
		input := m.Int32()
		m.Assume(m.Int(1, input, trace.GreaterOrEqual, 0) && m.Int(2, input, trace.Less, 6))
		next := int64(0)
		for s := range int64(7) {
			site := uint32(10 + 2*s)
			if m.Int(site, state, trace.Equal, s) && m.Int(site+1, input, trace.Equal, (5*s+3)%6) {
				next = s + 1
			}
		}
		state = next
		goal(m, m.Int(3, state, trace.Equal, 6))
		m.Int(4, 2*input, trace.Equal, 1)
	}
}
