package tree

import (
	"encoding/binary"

	"fizz/server/target/trace"
)

// A stored input is one allocation: its length, its bytes, and one byte for each value's type.
// Plain bytes have no values.
const lengthSize = 4

// store returns the handle of the input being added, or 0 if there is no room for it.
func (t *Tree) store(r *trace.Result) handle {
	size := lengthSize + len(r.Input) + len(r.Values)
	if t.inputs.get(t.stored) != nil {
		return t.stored
	}
	if t.pooled()+sizeOf[byte](size) > t.maxPooled {
		return 0
	}
	data := binary.LittleEndian.AppendUint32(make([]byte, 0, size), uint32(len(r.Input)))
	data = append(data, r.Input...)
	for _, v := range r.Values {
		data = append(data, byte(v.Type))
	}
	t.stored = t.inputs.put(data)
	return t.stored
}

func unpack(data []byte, values []trace.Value) ([]byte, []trace.Value) {
	end := lengthSize + int(binary.LittleEndian.Uint32(data))
	offset := 0
	for _, kind := range data[end:] {
		v := trace.Value{Offset: uint32(offset), Type: trace.Type(kind)}
		values, offset = append(values, v), v.End()
	}
	return data[lengthSize:end:end], values
}
