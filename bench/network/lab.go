package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"fizz/bench/proc"
	"fizz/server/results/output"
)

// lab starts processes in one folder.
type lab struct {
	fizz, dir     string
	tasks, filter string
	time          time.Duration
	seeds, kills  int
}

// process is a running command. A failure to start it shows when it is waited for.
type process struct {
	*exec.Cmd
	err error
}

// start runs a program, with arguments that hold no spaces. All output goes to the file "log".
func (l *lab) start(ctx context.Context, program, format string, args ...any) *process {
	p := &process{Cmd: proc.Command(ctx, l.dir, append([]string{program}, strings.Fields(fmt.Sprintf(format, args...))...)...)}
	log, err := proc.OpenLog(l.dir)
	if err != nil {
		p.err = err
		return p
	}
	defer log.Close()
	p.Stdout, p.Stderr = log, log
	p.err = p.Start()
	return p
}

// wait accepts the exit status of a campaign with findings.
func (p *process) wait() error {
	if p.err != nil {
		return p.err
	}
	err := p.Wait()
	if err != nil && p.ProcessState.ExitCode() != 1 {
		return fmt.Errorf("%s: %w; see the log", strings.Join(p.Args, " "), err)
	}
	return nil
}

func (p *process) stop(signal syscall.Signal) error {
	if p.err == nil {
		_ = p.Process.Signal(signal) // it may have ended by itself
	}
	return p.wait()
}

func (l *lab) startServer(ctx context.Context, address, store, more string) *process {
	path, err := exec.LookPath("nats-server")
	if err != nil {
		path = "/usr/sbin/nats-server"
	}
	return l.start(ctx, path, "-a 127.0.0.1 -p %s -js -sd %s %s", port(address), store, more)
}

func (l *lab) startWorker(ctx context.Context, address, target string) *process {
	return l.start(ctx, l.fizz, "worker --jobs 1 --connect %s %s", address, target)
}

func port(address string) string { return address[strings.LastIndex(address, ":")+1:] }

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func (l *lab) summary(folder string) (*output.Summary, error) {
	return output.ReadSummary(filepath.Join(l.dir, folder))
}

func (l *lab) build(ctx context.Context, name, source string) error {
	if err := os.WriteFile(filepath.Join(l.dir, name+".c"), []byte(source), 0o666); err != nil {
		return err
	}
	_, err := proc.Output(ctx, l.dir, l.fizz, "build", "-o", name, name+".c")
	return err
}

// buildTasks returns the names of the ECA targets.
func (l *lab) buildTasks(ctx context.Context) (names []string, err error) {
	folder, err := filepath.Abs(l.tasks)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(folder, "ECA")); err == nil {
		folder = filepath.Join(folder, "ECA")
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name, isC := strings.CutSuffix(entry.Name(), ".c")
		if !isC || !strings.Contains(name, l.filter) {
			continue
		}
		name = strings.Join(strings.Fields(name), "_")
		names = append(names, name)
		if _, err := os.Stat(filepath.Join(l.dir, name)); err == nil {
			continue
		}
		if _, err := proc.Output(ctx, l.dir, l.fizz, "build", "--m32", "-o", name, filepath.Join(folder, entry.Name())); err != nil {
			return nil, err
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s holds no task that --filter allows", folder)
	}
	return names, nil
}

// pause reports whether ctx outlasted the wait.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
