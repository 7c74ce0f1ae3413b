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

// A parcel that is too large for one message is sent in pieces. Each piece names the one before it, and
// only the last has the parcel's own subject. A reader waits for that last piece and then fetches the
// others, so it holds no partial data if a writer dies halfway.
const (
	pieceEnding = ".piece"
	// previousHeader has the number in the stream of the piece before this one.
	previousHeader = "Fizz-Previous"
	// objectHeader names an input in the NATS object store. A stream that is already stored on a server
	// may keep its large inputs there.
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
	ofStream := int(v.first.Config.MaxMsgSize)
	if ofStream > 0 {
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
	defer v.progress.Add(1)
	ctx, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	m := nats.NewMsg(v.name + ending)
	m.Data = data
	if previous != 0 {
		m.Header.Set(previousHeader, strconv.FormatUint(previous, 10))
	}
	// The message's ID is a hash, so the server drops duplicates that members publish at about the same time.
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

// body returns the whole body of the parcel whose last or only piece is m.
func (v *visit) body(ctx context.Context, m *jetstream.RawStreamMsg) ([]byte, error) {
	name := m.Header.Get(objectHeader)
	if name != "" {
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
		v.progress.Add(1)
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
	ctx, cancel := context.WithTimeout(ctx, serverTimeout)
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
