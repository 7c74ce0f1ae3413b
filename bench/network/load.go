package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"syscall"
	"time"
)

// load measures what members and workers cost a server of their own.
func (l *lab) load(ctx context.Context) error {
	tasks, err := l.buildTasks(ctx)
	if err = errors.Join(err, l.build(ctx, "sleeper", sleeper)); err != nil {
		return err
	}
	members := func(count, jobs int) func(string) error {
		return func(address string) (err error) {
			var all []*process
			for i := range count {
				all = append(all, l.start(ctx, l.fizz, "fuzz %s -o load-%d-%d-%d --jobs %d --time %v --connect %s",
					tasks[0], count, jobs, i, jobs, l.time, address))
			}
			for _, p := range all {
				err = errors.Join(err, p.wait())
			}
			return err
		}
	}
	fmt.Println("| clients | for each: messages/s out | KB/s in | KB/s out | server CPU, ms/s |\n| --- | ---: | ---: | ---: | ---: |")
	for i, row := range []struct {
		name  string
		count int
		run   func(address string) error
	}{
		{"2 members on " + tasks[0], 2, members(2, 1)},
		{"4 members on " + tasks[0], 4, members(4, 1)},
		{"8 members that find nothing", 8, members(8, 0)},
		{"4 workers on the 5 ms target", 4, func(address string) error {
			_, err := l.rate(ctx, "--connect", address, 4)
			return err
		}},
	} {
		used, err := l.serve(ctx, fmt.Sprint("load-store-", i), row.run)
		if err != nil {
			return err
		}
		each := float64(row.count) * l.time.Seconds()
		fmt.Printf("| %s | %.0f | %.1f | %.1f | %.2f |\n",
			row.name, used.Messages/each, used.In/1000/each, used.Out/1000/each, 1000*used.cpu.Seconds()/each)
	}
	fmt.Println()
	return nil
}

// usage is what a server says of itself, and the CPU time of its whole life.
type usage struct {
	Messages float64 `json:"out_msgs"`
	In       float64 `json:"in_bytes"`
	Out      float64 `json:"out_bytes"`
	cpu      time.Duration
}

func (l *lab) serve(ctx context.Context, store string, clients func(address string) error) (used usage, err error) {
	address, err := freeAddress()
	monitor, monitorErr := freeAddress()
	if err = errors.Join(err, monitorErr); err != nil {
		return used, err
	}
	server := l.startServer(ctx, address, store, "-m "+port(monitor))
	if server.err != nil {
		return used, server.err
	}
	defer func() {
		_ = server.stop(syscall.SIGKILL)
		used.cpu = server.ProcessState.UserTime() + server.ProcessState.SystemTime()
	}()
	if err := clients(address); err != nil {
		return used, err
	}
	response, err := http.Get("http://" + monitor + "/varz")
	if err != nil {
		return used, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&used)
	return used, err
}
