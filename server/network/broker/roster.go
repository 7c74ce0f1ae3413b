package broker

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"
)

const (
	leastCallInterval = 250 * time.Millisecond
	// An instance that misses this many calls in a row is gone.
	missedCalls = 10
	maxRoster   = 4096
)

var validID = regexp.MustCompile(`^[0-9A-Za-z]{1,32}$`)

// Announce makes this process an instance of a NATS service, for rosters to find.
func (c *Conn) Announce(service string) (micro.Service, error) {
	return micro.AddService(c.Conn, micro.Config{Name: service, Version: "1.0.0"})
}

// Roster knows the live instances of a service, by the discovery that NATS services have.
type Roster struct {
	mu     sync.Mutex
	missed map[string]int // by ID
}

// Watch keeps a roster until ctx is done. It calls heard, unless nil, for each answer.
// Everyone answers each call, so the time between calls grows by perName for each instance.
func (c *Conn) Watch(ctx context.Context, service string, perName time.Duration, heard func(id string)) (*Roster, error) {
	r := &Roster{missed: map[string]int{}}
	subject, err := micro.ControlSubject(micro.PingVerb, service, "")
	if err != nil {
		return nil, err
	}
	answers, err := c.Subscribe(c.NewInbox(), func(m *nats.Msg) {
		var ping micro.Ping
		if json.Unmarshal(m.Data, &ping) == nil && validID.MatchString(ping.ID) && r.add(ping.ID) && heard != nil {
			heard(ping.ID)
		}
	})
	if err != nil {
		return nil, err
	}
	go func() {
		defer answers.Unsubscribe() //nolint:errcheck // fails only if the connection is closed
		for {
			interval := max(leastCallInterval, time.Duration(r.age())*perName)
			_ = c.PublishRequest(subject, answers.Subject, nil) // without a server, all miss the call
			if !Sleep(ctx, interval) {
				return
			}
		}
	}()
	return r, nil
}

func (r *Roster) add(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, known := r.missed[id]; !known && len(r.missed) == maxRoster {
		return false
	}
	r.missed[id] = 0
	return true
}

// age counts a call as missed by all, and returns how many are left.
func (r *Roster) age() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id := range r.missed {
		if r.missed[id]++; r.missed[id] > missedCalls {
			delete(r.missed, id)
		}
	}
	return len(r.missed)
}

// IDs returns the live instances, sorted.
func (r *Roster) IDs() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.missed))
}

// Sleep waits, and reports whether ctx outlasted the wait.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
