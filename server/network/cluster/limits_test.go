package cluster

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"fizz/server/network/broker/brokertest"
)

// account is the settings of a server whose clients all get an account with these limits.
func account(limits string) string {
	return "no_auth_user: u\naccounts { A { users: [{user: u, password: p}], jetstream { " + limits + " } } }"
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// owner is a client that is not a member.
func owner(t *testing.T, address string) jetstream.JetStream {
	conn, err := nats.Connect(address)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	return js
}

func makeStream(t *testing.T, js jetstream.JetStream, config jetstream.StreamConfig) {
	config.Name, config.Subjects = streamName, []string{streamName + ".*"}
	_, err := js.CreateStream(t.Context(), config)
	require.NoError(t, err)
}

func TestSharingWithinLimits(t *testing.T) {
	for name, c := range map[string]struct {
		settings string
		largest  int
		stream   *jetstream.StreamConfig
	}{
		"batch of one":     {settings: "jetstream { limits { max_request_batch: 1, max_ack_pending: 1, duplicate_window: 1s } }"},
		"small payload":    {settings: "max_payload: 700", largest: 20_000},
		"max_bytes":        {settings: account("max_bytes_required: true, max_streams: 1"), largest: 3 << 20},
		"small streams":    {settings: account("max_bytes_required: true, disk_max_stream_bytes: 200000"), largest: 150_000},
		"small account":    {settings: account("max_bytes_required: true, max_file: 300000"), largest: 100_000},
		"small server":     {settings: "jetstream { max_file_store: 300000 }\n" + account("max_bytes_required: true"), largest: 100_000},
		"memory only":      {settings: account("max_file: 0, max_mem: 10MB")},
		"one consumer":     {settings: account("max_consumers: 1"), largest: 2 << 20},
		"small messages":   {stream: &jetstream.StreamConfig{MaxMsgSize: 300}, largest: 5000},
		"no consumers API": {settings: `no_auth_user: u, authorization { users: [{user: u, password: p, permissions: {publish: {deny: "$JS.API.CONSUMER.>"}}}] }`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address := brokertest.Configure(t, c.settings)
			if c.stream != nil {
				makeStream(t, owner(t, address), *c.stream)
			}
			items := []Item{{Worth: Confirmed, Input: noise(c.largest)}}
			for i := range 20 {
				items = append(items, Item{Worth: Kept, Input: fmt.Append(nil, i)})
			}
			first := join(t, address, items...)
			require.NoError(t, first.flush(t))
			second := join(t, address)
			second.await(t, items)

			items = append(items, Item{Worth: Confirmed, Earlier: [][]byte{noise(1000)}, Input: []byte("then this")})
			second.publish(items[len(items)-1])
			first.await(t, items)
			require.True(t, second.CatchUp(t.Context()))
		})
	}
}

func TestFullAccountIsReported(t *testing.T) {
	address := brokertest.Configure(t, account("max_file: 100000"))
	member := join(t, address, Item{Worth: Kept, Input: noise(200_000)}, Item{Worth: Kept, Input: noise(200_001)})
	require.ErrorIs(t, member.flush(t), ErrNoRoom)
	member.awaitWarning(t, "no room for an input")
}

func TestInputThatDoesNotFitHoldsNoneBack(t *testing.T) {
	address := brokertest.Configure(t, account("max_bytes_required: true, disk_max_stream_bytes: 100000"))
	small := Item{Worth: Confirmed, Input: []byte("small")}
	first := join(t, address, Item{Worth: Confirmed, Input: noise(200_000)}, small)
	require.ErrorIs(t, first.flush(t), ErrNoRoom)
	first.awaitWarning(t, "no room for an input")
	join(t, address).await(t, []Item{small})
}

func TestNoRoomForTheStreamIsReported(t *testing.T) {
	address := brokertest.Configure(t, account("max_streams: 1"))
	_, err := owner(t, address).CreateStream(t.Context(), jetstream.StreamConfig{Name: "other"})
	require.NoError(t, err)
	member := join(t, address)
	member.awaitWarning(t, "maximum number of streams")
	require.ErrorIs(t, member.Flush(t.Context()), ErrOutOfReach)
}

func TestStreamThatDropsIsReported(t *testing.T) {
	address := brokertest.Configure(t, "")
	makeStream(t, owner(t, address), jetstream.StreamConfig{MaxMsgs: 1})
	require.NoError(t, join(t, address, Item{Worth: Kept, Input: []byte("a")}, Item{Worth: Kept, Input: []byte("b")}).flush(t))
	join(t, address).awaitWarning(t, "drops messages")
}

// Version 0.1.0 put large inputs in the object store.
func TestStoredStreamOpensAndDamageIsSkipped(t *testing.T) {
	address := brokertest.Configure(t, "")
	js := owner(t, address)
	makeStream(t, js, jetstream.StreamConfig{})
	store, err := js.CreateObjectStore(t.Context(), jetstream.ObjectStoreConfig{Bucket: streamName})
	require.NoError(t, err)
	large := noise(600_000)
	_, err = store.PutBytes(t.Context(), "large", large)
	require.NoError(t, err)
	for _, m := range []*nats.Msg{
		{Subject: ".kept", Data: []byte("kept")},
		{Subject: ".confirmed", Header: nats.Header{"Fizz-Object": {"large"}}},
		{Subject: ".confirmed", Header: nats.Header{"Fizz-Object": {"missing"}}},
		{Subject: ".confirmed", Header: nats.Header{previousHeader: {"4"}}}, // itself
		{Subject: ".confirmed", Header: nats.Header{previousHeader: {"1"}}}, // no piece
		{Subject: ".sequence"},
		{Subject: ".sequence", Data: []byte{1, 'a'}},
		{Subject: ".sequence", Data: []byte{1, 'a', 2, 'b'}},
		{Subject: ".sequence", Data: bytes.Repeat([]byte{0xff}, 11)},
		{Subject: ".piece", Data: []byte("of a member that died")},
		{Subject: ".confirmed", Data: []byte("last")},
	} {
		m.Subject = streamName + m.Subject
		_, err := js.PublishMsg(t.Context(), m)
		require.NoError(t, err)
	}
	member := join(t, address)
	member.await(t, []Item{{Worth: Kept, Input: []byte("kept")}, {Worth: Confirmed, Input: large}, {Worth: Confirmed, Input: []byte("last")}})
	member.awaitWarning(t, "holds no input")
	member.awaitWarning(t, "has lost a part")
}
