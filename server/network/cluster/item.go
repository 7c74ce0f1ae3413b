package cluster

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"fizz/server/target/abi"
)

// Worth says why an input is shared. A greater Worth implies the lesser ones.
type Worth uint8

// A Kept input is in a corpus. A Confirmed one is also a test, or shows a finding.
const (
	Kept Worth = iota + 1
	Confirmed
)

// Item is a shared input.
type Item struct {
	Worth Worth
	// Earlier are the inputs that must run before Input, in the same process. Only a finding has any.
	Earlier [][]byte
	Input   []byte
}

// NewItem returns the item for inputs that run in this order. There must be at least one.
func NewItem(worth Worth, inputs ...[]byte) Item {
	last := len(inputs) - 1
	return Item{Worth: worth, Earlier: inputs[:last], Input: inputs[last]}
}

// Inputs lists the item's inputs in the order in which they run.
func (i Item) Inputs() [][]byte { return append(slices.Clip(i.Earlier), i.Input) }

// The endings of the subjects in the stream.
const (
	keptEnding      = ".kept"
	confirmedEnding = ".confirmed"
	// The body of a sequence has each input after its length, as a varint.
	sequenceEnding = ".sequence"
)

// These bound the memory that a message can make a member use.
const (
	maxBodyBytes      = 4 * abi.MaxBytes
	maxSequenceInputs = 1 << 20
)

var errNoInput = errors.New("the message holds no input")

// parcel is an item in the form in which the stream stores it.
type parcel struct {
	ending string
	body   []byte
}

// encode returns a parcel that shares no memory with the item.
func encode(item Item) parcel {
	switch {
	case len(item.Earlier) > 0:
		var body []byte
		for _, input := range item.Inputs() {
			body = binary.AppendUvarint(body, uint64(len(input)))
			body = append(body, input...)
		}
		return parcel{sequenceEnding, body}
	case item.Worth == Confirmed:
		return parcel{confirmedEnding, slices.Clone(item.Input)}
	default:
		return parcel{keptEnding, slices.Clone(item.Input)}
	}
}

// decode fails with errNoInput on what no member could have sent.
func (p parcel) decode() (Item, error) {
	switch {
	case p.ending == sequenceEnding:
		return decodeSequence(p.body)
	case p.ending != keptEnding && p.ending != confirmedEnding, len(p.body) > abi.MaxBytes:
		return Item{}, errNoInput
	default:
		return Item{Worth: p.worth(), Input: p.body}, nil
	}
}

func decodeSequence(body []byte) (Item, error) {
	var inputs [][]byte
	for len(body) > 0 {
		size, width := binary.Uvarint(body)
		if width <= 0 || size > uint64(min(len(body)-width, abi.MaxBytes)) || len(inputs) == maxSequenceInputs {
			return Item{}, errNoInput
		}
		body = body[width:]
		inputs = append(inputs, body[:size:size])
		body = body[size:]
	}
	if len(inputs) < 2 {
		return Item{}, errNoInput
	}
	return NewItem(Confirmed, inputs...), nil
}

func (p parcel) worth() Worth {
	if p.ending == keptEnding {
		return Kept
	}
	return Confirmed
}

// identity is the key of a parcel. A sequence and a single input with the same bytes have different
// keys. The parcel's Worth is not part of the key.
type identity struct {
	sequence bool
	sum      [sha256.Size]byte
}

func (p parcel) identity() identity {
	return identity{p.ending == sequenceEnding, sha256.Sum256(p.body)}
}

// worths is a set of parcels, each with the highest Worth that it was added with.
type worths struct {
	mu sync.Mutex
	of map[identity]Worth
}

// add returns the worth that the parcel had before.
func (w *worths) add(p parcel) (before Worth) {
	id := p.identity()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.of == nil {
		w.of = map[identity]Worth{}
	}
	before = w.of[id]
	w.of[id] = max(before, p.worth())
	return before
}

// includes reports whether the parcel was added, with at least this worth.
func (w *worths) includes(p parcel) bool {
	id := p.identity()
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.of[id] >= p.worth()
}
