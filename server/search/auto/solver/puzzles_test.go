package solver_test

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/big"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/server/search/auto/solver"
	"fizz/server/target/trace"
)

// puzzle is a program whose goal must be met from input within a budget of executions.
type puzzle struct {
	name    string
	budget  int
	input   []byte
	program func(m *machine)
}

func solvePuzzles(t *testing.T, puzzles []puzzle) {
	t.Helper()
	for _, p := range puzzles {
		t.Run(p.name, func(t *testing.T) {
			for seed := range uint64(3) {
				runner := newRunner(p.program)
				solution, err := newSolver(runner, seed).Solve(
					solver.Goal{Input: p.input, Site: goal, Direction: true}, solver.Budget{Executions: p.budget})
				require.NoError(t, err)
				require.NotNil(t, solution, "seed %d, after %d runs", seed, runner.Executions)
				assert.True(t, slices.ContainsFunc(replay(t, p.program, solution), meetsGoal))
				t.Log(runner.Executions, "runs")
			}
		})
	}
}

func TestIntegers(t *testing.T) {
	solvePuzzles(t, []puzzle{
		{"constant", 5, nil, func(m *machine) { m.Int(goal, m.Int32(), eq, -123456789) }},
		{"strict bound", 5, nil, func(m *machine) { m.Uint(goal, math.MaxUint64-1, lt, m.Uint64()) }},
		{"big-endian word", 30, []byte("abcdefgh"), func(m *machine) {
			m.Uint(goal, uint64(binary.BigEndian.Uint32(m.text(8)[2:])), eq, 0xcafebabe)
		}},
		{"word times three", 300, nil, func(m *machine) {
			m.Uint(goal, uint64(binary.BigEndian.Uint32(m.text(16)[2:])*3), eq, 0xcafebabe)
		}},
		{"beyond doubles", 50, nil, func(m *machine) { m.Int(goal, m.Int64()*3+1, eq, 1<<62+3) }},
		{"wrapping", 100, nil, func(m *machine) { m.Uint(goal, m.Uint64()*0x9e3779b97f4a7c15+5, eq, 0xdeadbeefcafef00d) }},
		{"wrapping even", 100, nil, func(m *machine) { m.Uint(goal, uint64(uint32(m.Uint32()*0x12345674)), eq, 0xabcdef10) }},
		{"division", 200, nil, func(m *machine) { m.Int(goal, m.Int64()/1000003, eq, 987654321) }},
		{"remainder", 200, nil, func(m *machine) { m.Uint(goal, m.Uint32()*48271%1000000007, eq, 123456) }},
		{"128 bits", 100, nil, func(m *machine) {
			factor := new(big.Int).SetUint64(0xd1342543de82ef95)
			x := new(big.Int).SetUint64(m.Uint64())
			m.equal128(goal, x.Mul(x, factor), new(big.Int).Mul(factor, big.NewInt(0xfedcba9876543)))
		}},
		{"just before overflow", 2000, nil, func(m *machine) {
			m.Uint(goal, (uint64(uint32(m.Uint32()*5+3677683350))+1)>>29, ge, 8)
		}},
		{"square", 500, nil, func(m *machine) { x := m.Int32(); m.Int(goal, x*x, eq, 1234567*1234567) }},
		{"wrapping square", 5000, nil, func(m *machine) { x := m.Uint32(); m.Uint(goal, uint64(uint32(2*x*x+x)), eq, 0x9abcdef1) }},
		{"xorshift", 2000, nil, func(m *machine) {
			x := m.Uint64()
			x ^= x << 13
			x ^= x >> 7
			m.Uint(goal, x^x<<17, eq, 0x0123456789abcdef)
		}},
		{"crc", 3000, nil, func(m *machine) { m.Uint(goal, uint64(crc32.ChecksumIEEE(m.text(6))), eq, 0xfeedface) }},
		{"bowl", 10_000, nil, func(m *machine) {
			x, y := m.Int32()-70001, m.Int32()+12345
			m.Uint(goal, uint64(x*x)+uint64(y*y), lt, 2)
		}},
		{"factors", 50_000, ints(2, 2), func(m *machine) {
			m.Int(goal, m.between(10, 2, 5000)*m.between(20, 2, 5000), eq, 37*4001)
		}},
		{"zero divisor in a loop", 100, nil, func(m *machine) {
			for i := range int64(10) {
				m.Int(goal, m.Int32()*7-7000*(i+1), eq, 0)
			}
		}},
	})
}

func TestFloats(t *testing.T) {
	solvePuzzles(t, []puzzle{
		{"constant", 10, nil, func(m *machine) { m.Float(goal, m.Float64(), eq, math.Pi) }},
		{"last bit", 500, nil, func(m *machine) { x := m.Float64(); m.Float(goal, math.Exp(x)+x, eq, math.Exp(7.3)+7.3) }},
		{"single", 500, nil, func(m *machine) {
			x, root := float32(m.Float32()), float32(12.345)
			m.Float(goal, float64(x*x*x), eq, float64(root*root*root))
		}},
		{"from an integer", 100, nil, func(m *machine) { m.Float(goal, float64(m.Int32())/8, eq, 154320.875) }},
		{"to an integer", 200, nil, func(m *machine) { m.Int(goal, int64(m.Float64()*3), eq, 1000001) }},
		{"NaN", 100, nil, func(m *machine) { x := m.Float64(); m.Float(goal, x, ne, x) }},
		{"infinity", 100, nil, func(m *machine) { m.Float(goal, m.Float32()/2, lt, -1e300) }},
		{"underflow", 1000, ints(0x3f000000), func(m *machine) {
			x := float32(m.Float32())
			m.Assume(m.Float(1, float64(x), ne, 0))
			m.Float(goal, float64(x*x), eq, 0)
		}},
	})
}

func TestCoupledConditions(t *testing.T) {
	solvePuzzles(t, []puzzle{
		{"sum and difference", 500, ints(100, 0), func(m *machine) {
			x, y := m.Int32(), m.Int32()
			m.require(1, x+y, eq, 100)
			m.Int(goal, x-y, eq, 20_000)
		}},
		{"five equations", 2000, nil, func(m *machine) {
			a, b, c, d, e := m.Int32(), m.Int32(), m.Int32(), m.Int32(), m.Int32()
			m.require(1, 3*a+5*b-7*c, eq, 0)
			m.require(2, a+b-2*d, eq, 0)
			m.require(3, 2*b-e+c-d, eq, 0)
			m.require(4, a-c, eq, 0)
			m.Int(goal, a+b+c+d+e, eq, 54*1234)
		}},
		{"lattice within bounds", 2000, ints(0, 0, 0), func(m *machine) {
			x, y, z := m.between(10, 0, 1000), m.between(20, 0, 1000), m.between(30, 0, 100_000)
			m.require(1, 7*x+11*y, eq, z)
			m.Int(goal, 13*x+z, eq, 20*900+11*850)
		}},
		{"floats", 1000, nil, func(m *machine) {
			x, y := m.Float64(), m.Float64()
			m.Assume(m.Float(1, x+2*y, eq, 0))
			m.Float(goal, x-y, gt, 1e6)
		}},
		{"both at their bounds", 2000, nil, func(m *machine) {
			m.Int(goal, m.between(10, 0, 70_000)+m.between(20, -5, 123_456), ge, 193_456)
		}},
		{"staircase", 2000, ints(0, 1, 2), func(m *machine) {
			x, y, z := m.Int32(), m.Int32(), m.Int32()
			m.require(1, x, lt, y)
			m.require(2, y, lt, z)
			m.Int(goal, x, eq, 1_000_000)
		}},
		{"checksum", 2000, nil, func(m *machine) {
			body, sum := m.text(24), uint32(0)
			for _, b := range body {
				sum = sum*31 + uint32(b)*uint32(b)
			}
			m.Assume(m.Uint(1, uint64(sum), eq, m.Uint32()))
			m.Int(goal, int64(body[5])*3, eq, 600)
		}},
		{"length and checksum", 5000, nil, func(m *machine) {
			length, x, sum := m.Uint32(), m.Uint32(), m.Uint32()
			m.Assume(m.Uint(1, length, eq, x/16))
			m.Assume(m.Uint(2, uint64(uint32(length*length+x*x*77)), eq, sum))
			m.Uint(goal, x, eq, 0xabcdef)
		}},
	})
}

func leadingNumber(text []byte, base int) (n int64) {
	for end := 1; end <= len(text); end++ {
		if longer, err := strconv.ParseInt(string(text[:end]), base, 64); err == nil {
			n = longer
		}
	}
	return n
}

func TestStrings(t *testing.T) {
	solvePuzzles(t, []puzzle{
		{"from zeros", 20, nil, func(m *machine) { m.strcmp(goal, m.text(16), []byte("open sesame")) }},
		{"shorter", 20, []byte("....a longer word"), func(m *machine) { m.strcmp(goal, m.text(20)[4:], []byte("key")) }},
		{"within zeros", 200, nil, func(m *machine) { m.strcmp(goal, m.text(64)[21:], []byte("inside")) }},
		{"encoded", 500, nil, func(m *machine) {
			text := m.text(8)
			for i := range text {
				text[i] ^= byte(i + 1)
			}
			m.strcmp(goal, text, []byte("password"))
		}},
		{"decimal", 20, []byte("n=12;"), func(m *machine) { m.Int(goal, leadingNumber(m.text(16)[2:], 10), eq, -31415926) }},
		{"hexadecimal", 20, []byte("1F "), func(m *machine) { m.Int(goal, leadingNumber(m.text(16), 16), eq, 0xc0ffee) }},
		{"no number yet", 20, nil, func(m *machine) { m.Int(goal, leadingNumber(m.text(16), 10), eq, 8675309) }},
		{"arithmetic on a number", 500, []byte("12;"), func(m *machine) {
			m.Int(goal, leadingNumber(m.text(16), 10)*7+3, eq, 7*271828+3)
		}},
	})
}

func TestPathConditions(t *testing.T) {
	countWhileTrue := func(m *machine) (n int64) {
		for m.Test(1, m.Bool()) {
			n++
		}
		return n
	}
	solvePuzzles(t, []puzzle{
		{"more iterations", 200, nil, func(m *machine) { m.Int(goal, countWhileTrue(m), eq, 500) }},
		{"past the trace limit", 200, []byte{1, 1}, func(m *machine) { m.Int(goal, countWhileTrue(m)*3, eq, 90_000) }},
		{"fewer iterations", 2000, append(slices.Repeat([]byte{1}, 40), 0, 9), func(m *machine) {
			n := countWhileTrue(m)
			m.Assume(m.Uint(2, m.Uint8(), eq, 9))
			m.Int(goal, n, eq, 17)
		}},
		{"counter tested in the loop", 2000, ints(7, 3, 7, 0), func(m *machine) {
			n := int64(0)
			for x := m.Int32(); m.Int(1, x, ne, 0); x = m.Int32() {
				n += number(m.Int(2, x, eq, 7))
				m.Int(goal, n, eq, 1000)
			}
		}},
		{"loop bound", 1000, ints(3), func(m *machine) {
			for i, n := int64(0), m.Int32(); m.Int(1, i, lt, n); i++ {
				m.Int(goal, i*2, eq, 10_000)
			}
		}},
		{"stored Booleans", 1000, nil, func(m *machine) {
			a, b, c := m.Int32(), m.Int32(), m.Int32()
			all := number(m.Int(1, a, eq, 1000003)) & number(m.Int(2, 3*b, eq, -999)) & number(m.Int(3, c, gt, 1<<30))
			m.Int(goal, all, ne, 0)
		}},
		{"count of matches", 10_000, nil, func(m *machine) {
			n := int64(0)
			for i := range int64(40) {
				n += number(m.Int(1, m.Int32(), eq, 1000+i*i))
			}
			m.Int(goal, n, eq, 40)
		}},
	})
}

func TestLongInputs(t *testing.T) {
	solvePuzzles(t, []puzzle{
		{"one of 20,000 values", 300, make([]byte, 80_000), func(m *machine) {
			var chosen int64
			for i := range 20_000 {
				x := m.Read(trace.Uint32)
				if m.Int(1, int64(i), eq, 137) {
					chosen = int64(x)
				}
			}
			m.Int(goal, chosen*5+2, eq, 5_000_007)
		}},
		{"sum of 300 bytes", 50_000, nil, func(m *machine) {
			var sum int64
			for _, b := range m.text(300) {
				sum += int64(b)
			}
			m.Int(goal, sum, eq, 70_001)
		}},
	})
}
