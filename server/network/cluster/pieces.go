package cluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"fizz/server/target/abi"
)

// A parcel that is too large for a message goes in pieces. Each names the one before it, and the
// last has the parcel's own subject, so a reader keeps nothing for a writer that died halfway.
const (
	pieceEnding = ".piece"
	// previousHeader has the number in the stream of the piece before this one.
	previousHeader = "Fizz-Previous"
	// objectHeader names an input in the object store, where stored streams may have their large ones.
	objectHeader = "Fizz-Object"

	// headerBytes is the room in a message for its ID and previousHeader.
	headerBytes = 100
	// maxPieceBytes keeps a message well within what a reader asks for at a time.
	maxPieceBytes = prefetchBytes / 16
	// idBytes of a hash are enough to tell messages apart.
	idBytes = 16
)

var errIncomplete = errors.New("the stream has lost part of an input")

// pieceBytes is the most data that the server and the stream take in one message.
func (v *visit) pieceBytes() int {
	limit := int(v.conn.MaxPayload())
	if ofStream := int(v.first.Config.MaxMsgSize); ofStream > 0 {
		limit = min(limit, ofStream)
	}
	return min(max(limit-headerBytes, 1), maxPieceBytes)
}

// write puts a parcel in the stream.
func (v *visit) write(ctx context.Context, p parcel) (err error) {
	var previous uint64
	rest, size := p.body, v.pieceBytes()
	for len(rest) > size {
		if previous, err = v.writePiece(ctx, pieceEnding, rest[:size], previous); err != nil {
			return err
		}
		rest = rest[size:]
	}
	_, err = v.writePiece(ctx, p.ending, rest, previous)
	return err
}

// writePiece returns the message's number in the stream.
func (v *visit) writePiece(ctx context.Context, ending string, data []byte, previous uint64) (uint64, error) {
	defer v.moves.Add(1)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	m := nats.NewMsg(v.name + ending)
	m.Data = data
	if previous != 0 {
		m.Header.Set(previousHeader, strconv.FormatUint(previous, 10))
	}
	// The server drops what several members publish at about the same time.
	sum := sha256.Sum256(append(fmt.Appendln(nil, ending, previous, v.first.State.FirstSeq), data...))
	id := fmt.Sprintf("%x", sum[:idBytes])
	ack, err := v.js.PublishMsg(ctx, m, jetstream.WithMsgID(id))
	for full(err) && v.enlarge(ctx) {
		ack, err = v.js.PublishMsg(ctx, m, jetstream.WithMsgID(id))
	}
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

// body returns the whole of what a message ends.
func (v *visit) body(ctx context.Context, m *jetstream.RawStreamMsg) ([]byte, error) {
	if name := m.Header.Get(objectHeader); name != "" {
		return v.object(ctx, name)
	}
	pieces, size := [][]byte{m.Data}, len(m.Data)
	for m.Header.Get(previousHeader) != "" {
		previous, err := strconv.ParseUint(m.Header.Get(previousHeader), 10, 64)
		if err != nil || previous == 0 || previous >= m.Sequence {
			return nil, errNoInput
		}
		m, err = v.stream.GetMsg(ctx, previous)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil, errIncomplete
		} else if err != nil {
			return nil, err
		}
		v.moves.Add(1)
		pieces, size = append(pieces, m.Data), size+len(m.Data)
		if m.Subject != v.name+pieceEnding || size > maxBodyBytes {
			return nil, errNoInput
		}
	}
	slices.Reverse(pieces)
	return slices.Concat(pieces...), nil
}

func (v *visit) object(ctx context.Context, name string) ([]byte, error) {
	input, err := v.readObject(ctx, name)
	for _, damage := range []error{
		jetstream.ErrBucketNotFound, jetstream.ErrObjectNotFound, jetstream.ErrDigestMismatch, jetstream.ErrBadObjectMeta,
	} {
		if errors.Is(err, damage) {
			return nil, errIncomplete
		}
	}
	return input, err
}

func (v *visit) readObject(ctx context.Context, name string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	store, err := v.js.ObjectStore(ctx, v.name)
	if err != nil {
		return nil, err
	}
	object, err := store.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	defer object.Close()
	return io.ReadAll(io.LimitReader(object, abi.MaxBytes+1))
}
