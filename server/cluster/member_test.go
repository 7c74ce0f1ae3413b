package cluster

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"fizz/server/broker"
	"fizz/server/broker/brokertest"
)

// keeper holds whatever it is given.
type keeper struct {
	*Member
	mu    sync.Mutex
	items []Item
}

func (k *keeper) add(item Item, _ bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.items = append(k.items, item)
}

func (k *keeper) all() []Item {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.items)
}

func (k *keeper) await(t *testing.T, want []Item) {
	t.Helper()
	brokertest.Await(t, "the items", func() bool { return len(k.all()) >= len(want) })
	require.ElementsMatch(t, want, k.all())
}

func join(t *testing.T, address string, held ...Item) *keeper {
	conn, err := broker.Open(t.Context(), broker.Options{Connect: address}, "", zap.NewNop())
	require.NoError(t, err)
	k := &keeper{items: held}
	k.Member, err = Join(conn, Options{Hash: strings.Repeat("a", 64), Take: k.add, Holdings: func(yield func(Item) bool) {
		slices.Values(k.all())(yield)
	}})
	require.NoError(t, err)
	t.Cleanup(func() {
		conn.Close()
		k.Leave()
	})
	return k
}

func TestMembersLoseNothingWithTheStream(t *testing.T) {
	address := brokertest.Address(t)
	server := brokertest.Start(t, address, "-js", "-sd", t.TempDir())
	items := []Item{{Kept, []byte("held")}, {Confirmed, bytes.Repeat([]byte("large"), 400_000)}, {Kept, []byte("offline")}}
	first := join(t, address, items[0])
	first.add(items[1], true)
	first.Publish(items[1].Worth, items[1].Input)
	brokertest.Await(t, "the flush", func() bool { return first.Flush(t.Context()) })
	_, err := first.js.Publish(t.Context(), first.name+".other", []byte("not an input"))
	require.NoError(t, err)

	late := join(t, address)
	late.await(t, items[:2])
	brokertest.Await(t, "different places", func() bool {
		a, aCount := first.Place()
		b, bCount := late.Place()
		return aCount == 2 && bCount == 2 && a+b == 1
	})

	server.Kill()
	late.add(items[2], true)
	late.Publish(items[2].Worth, items[2].Input)
	brokertest.Start(t, address, "-js", "-sd", t.TempDir())
	join(t, address).await(t, items)
	first.await(t, items)
}
