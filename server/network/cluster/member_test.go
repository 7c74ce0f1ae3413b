package cluster

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"fizz/server/network/broker"
	"fizz/server/network/broker/brokertest"
)

var (
	hash       = strings.Repeat("a", 64)
	streamName = "fizz-" + hash[:32]
)

// keeper holds whatever it is given.
type keeper struct {
	*Member
	logs  *observer.ObservedLogs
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

// digests keeps large inputs out of a failure's message.
func digests(items []Item) (list []string) {
	for _, item := range items {
		list = append(list, fmt.Sprintf("%d %q %x", item.Worth, item.Earlier, sha256.Sum256(item.Input)))
	}
	return list
}

func (k *keeper) await(t *testing.T, want []Item) {
	t.Helper()
	brokertest.Await(t, "the items", func() bool { return len(k.all()) >= len(want) })
	require.ElementsMatch(t, digests(want), digests(k.all()))
}

func (k *keeper) publish(item Item) {
	k.add(item, true)
	k.Publish(item)
}

// flush returns Flush's answer once the stream is in reach.
func (k *keeper) flush(t *testing.T) (err error) {
	brokertest.Await(t, "the flush", func() bool {
		err = k.Flush(t.Context())
		return !errors.Is(err, ErrOutOfReach)
	})
	return err
}

func (k *keeper) awaitWarning(t *testing.T, text string) {
	t.Helper()
	brokertest.Await(t, text, func() bool { return k.logs.FilterMessageSnippet(text).Len() > 0 })
}

func join(t *testing.T, address string, held ...Item) *keeper {
	core, logs := observer.New(zap.WarnLevel)
	conn, err := broker.Open(t.Context(), broker.Options{Connect: address}, "", zap.New(core))
	require.NoError(t, err)
	k := &keeper{items: slices.Clone(held), logs: logs}
	k.Member, err = Join(conn, Options{Hash: hash, Take: k.add, Holdings: func(yield func(Item) bool) {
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
	items := []Item{
		{Worth: Kept, Input: []byte("held")},
		{Worth: Confirmed, Input: bytes.Repeat([]byte("large"), 400_000)},
		{Worth: Confirmed, Earlier: [][]byte{[]byte("held"), {}}, Input: []byte("offline")},
	}
	first := join(t, address, items[0])
	first.publish(items[1])
	require.NoError(t, first.flush(t))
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
	late.publish(items[2])
	brokertest.Start(t, address, "-js", "-sd", t.TempDir())
	join(t, address).await(t, items)
	first.await(t, items)
}
