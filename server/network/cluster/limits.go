package cluster

import (
	"context"
	"errors"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Error codes of the JetStream API.
const (
	codeAccountFull      jetstream.ErrorCode = 10002
	codeNoPeers          jetstream.ErrorCode = 10005
	codeServerFull       jetstream.ErrorCode = 10023
	codeTooManyStreams   jetstream.ErrorCode = 10027
	codeMemoryFull       jetstream.ErrorCode = 10028
	codeStorageFull      jetstream.ErrorCode = 10047
	codeMessageTooLarge  jetstream.ErrorCode = 10054
	codeStreamFull       jetstream.ErrorCode = 10077
	codeMaxBytesRequired jetstream.ErrorCode = 10113
	codeStreamTooLarge   jetstream.ErrorCode = 10122
)

// An account may require every stream to state max_bytes, and the server then reserves that much. So
// fizz starts with a small stream and enlarges it as it fills, which leaves room for other streams.
const (
	firstReservation = 1 << 20
	leastReservation = 1 << 10
	// growing is the description that marks a stream whose max_bytes fizz chose. fizz enlarges no other.
	growing = "fizz raises max_bytes as needed"
)

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode)
}

// full reports whether the stream has no room for a message.
func full(err error) bool { return hasCode(err, codeStreamFull) }

// overLimit reports whether the server refused something for its size.
func overLimit(err error) bool {
	return errors.Is(err, nats.ErrMaxPayload) || hasCode(err, codeAccountFull, codeNoPeers, codeServerFull,
		codeMemoryFull, codeStorageFull, codeMessageTooLarge, codeStreamFull, codeStreamTooLarge)
}

// create makes the stream, within the account's limits.
func (m *Member) create(ctx context.Context) (jetstream.Stream, error) {
	// A full stream must refuse new inputs, which a member notices, rather than drop old ones.
	config := jetstream.StreamConfig{Name: m.name, Subjects: []string{m.name + ".*"}, Discard: jetstream.DiscardNew}
	account, err := m.js.AccountInfo(ctx)
	if err == nil && account.Limits.MaxStore == 0 && account.Limits.MaxMemory != 0 {
		config.Storage = jetstream.MemoryStorage
	}
	stream, err := m.js.CreateStream(ctx, config)
	if !hasCode(err, codeMaxBytesRequired) {
		return stream, err
	}
	config.Description = growing
	return reserve(ctx, m.js.CreateStream, config, firstReservation)
}

// enlarge tries to raise the stream's max_bytes. It reports whether the stream now has more room than
// when this member last looked.
func (v *visit) enlarge(ctx context.Context) bool {
	stream, err := v.js.Stream(ctx, v.name)
	if err != nil || stream.CachedInfo().Config.Description != growing {
		return false
	}
	config := stream.CachedInfo().Config
	if config.MaxBytes == v.reserved { // or else another member has just raised it
		if stream, err = reserve(ctx, v.js.UpdateStream, config, config.MaxBytes); err != nil {
			return false
		}
	}
	v.reserved = stream.CachedInfo().Config.MaxBytes
	return true
}

// reserve applies config with its max_bytes raised by more. While the server lacks the room, it tries
// again with half the increase.
func reserve(ctx context.Context, apply func(context.Context, jetstream.StreamConfig) (jetstream.Stream, error),
	config jetstream.StreamConfig, more int64,
) (jetstream.Stream, error) {
	for before := config.MaxBytes; ; more /= 2 {
		config.MaxBytes = before + more
		stream, err := apply(ctx, config)
		if !overLimit(err) || more <= leastReservation {
			return stream, err
		}
	}
}

// dropping reports whether the stream has deleted messages to stay within its own limits.
func dropping(stream *jetstream.StreamInfo) bool {
	c := stream.Config
	bounded := c.MaxBytes > 0 || c.MaxMsgs > 0
	drops := bounded && c.Discard == jetstream.DiscardOld || c.MaxAge > 0 || c.MaxMsgsPerSubject > 0 ||
		c.Retention != jetstream.LimitsPolicy
	return drops && stream.State.Msgs < stream.State.LastSeq
}
