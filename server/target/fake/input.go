package fake

import (
	"math"

	"fizz/server/target/trace"
)

// Read consumes one value of the type and returns its bits as trace.Value.Load does.
func (m *Machine) Read(t trace.Type) uint64 {
	if m.untyped {
		return m.readBytes(t)
	}
	r := &m.result
	v := trace.Value{Offset: uint32(len(r.Input)), Origin: m.top().context, Type: t}
	m.step()
	m.limit(trace.ByteLimit, v.End(), m.batch.Limits.Bytes)
	most := m.batch.MaxPadding
	if most != 0 && v.End()-len(m.input) > max(most, 0) {
		m.violate(trace.PaddingLimit)
	}
	for i := int(v.Offset); i < v.End(); i++ {
		if i < len(m.input) {
			r.Input = append(r.Input, m.input[i])
		} else {
			r.Input = append(r.Input, m.pad(i-int(v.Offset)))
		}
	}
	r.Values = append(r.Values, v)
	return v.Load(r.Input)
}

func (m *Machine) readBytes(t trace.Type) uint64 {
	m.step()
	var value [16]byte
	m.input = m.input[copy(value[:t.Size()], m.input):]
	return trace.Value{Type: t}.Load(value[:])
}

// pad returns the byte at an index within a padded value. Echoes are drawn as random bits.
func (m *Machine) pad(index int) byte {
	switch p := m.batch.Padding; {
	case p == trace.PadZero || p == trace.PadSmall && index > 0:
		return 0
	case p == trace.Pad85:
		return 85
	case p == trace.PadSmall:
		return byte(m.random.Uint64() % 16)
	default:
		return byte(m.random.Uint64())
	}
}

// Bool reads a Boolean. Pass it to Test to record it.
func (m *Machine) Bool() bool { return m.Read(trace.Bool)&1 != 0 }

// Byte reads an untyped byte.
func (m *Machine) Byte() uint64 { return m.Read(trace.Untyped) }

// Int8 reads a signed char.
func (m *Machine) Int8() int64 { return int64(int8(m.Read(trace.Int8))) }

// Uint8 reads an unsigned char.
func (m *Machine) Uint8() uint64 { return m.Read(trace.Uint8) }

// Int32 reads an int.
func (m *Machine) Int32() int64 { return int64(int32(m.Read(trace.Int32))) }

// Uint32 reads an unsigned int.
func (m *Machine) Uint32() uint64 { return m.Read(trace.Uint32) }

// Int64 reads a long long.
func (m *Machine) Int64() int64 { return int64(m.Read(trace.Int64)) }

// Uint64 reads an unsigned long long.
func (m *Machine) Uint64() uint64 { return m.Read(trace.Uint64) }

// Float32 reads a float.
func (m *Machine) Float32() float64 {
	return float64(math.Float32frombits(uint32(m.Read(trace.Float32))))
}

// Float64 reads a double.
func (m *Machine) Float64() float64 { return math.Float64frombits(m.Read(trace.Float64)) }
