package cluster

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"fizz/server/abi"
)

// objectHeader names an input that is too large for a message, and is in the object store.
const objectHeader = "Fizz-Object"

var errNoInput = errors.New("the message holds no input")

// attach puts an input in the message, or else in the object store under this name.
func (m *Member) attach(ctx context.Context, to *nats.Msg, name string, input []byte) error {
	const chunk = 128 << 10
	room := m.conn.MaxPayload() / 2
	if int64(len(input)) <= room {
		to.Data = input
		return nil
	}
	to.Header.Set(objectHeader, name)
	store, err := m.js.ObjectStore(ctx, m.name)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		store, err = m.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: m.name})
	}
	if err != nil {
		return err
	}
	// Putting it again would take it from under those who are reading it.
	if _, err = store.GetInfo(ctx, name); errors.Is(err, jetstream.ErrObjectNotFound) {
		meta := jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(min(room, chunk))}}
		_, err = store.Put(ctx, meta, bytes.NewReader(input))
	}
	return err
}

// detach returns the input of a message.
func (m *Member) detach(ctx context.Context, from jetstream.Msg) (input []byte, err error) {
	input = from.Data()
	if name := from.Headers().Get(objectHeader); name != "" {
		input, err = m.fetch(ctx, name)
	}
	if len(input) > abi.MaxBytes || errors.Is(err, jetstream.ErrBucketNotFound) || errors.Is(err, jetstream.ErrObjectNotFound) ||
		errors.Is(err, jetstream.ErrDigestMismatch) || errors.Is(err, jetstream.ErrBadObjectMeta) {
		return nil, errNoInput
	}
	return input, err
}

func (m *Member) fetch(ctx context.Context, name string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	store, err := m.js.ObjectStore(ctx, m.name)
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
