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

// Roster tracks the live instances of a service. It calls them regularly with the ping of NATS services.
type Roster struct {
	mu     sync.Mutex
	missed map[string]int // by ID
}

// Watch keeps a roster up to date until ctx is done. If heard is not nil, Watch calls it for each answer.
// Every instance answers every call, so the time between calls grows by perName for each instance.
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
	_, known := r.missed[id]
	if !known && len(r.missed) == maxRoster {
		return false
	}
	r.missed[id] = 0
	return true
}

// age counts a missed call for every instance, and drops those that have missed too many. An answer
// resets the count. age returns how many instances are left.
func (r *Roster) age() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id := range r.missed {
		r.missed[id]++
		if r.missed[id] > missedCalls {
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

// Sleep waits for d. It returns false if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
