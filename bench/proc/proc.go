// Package proc runs commands on chosen cores and measures them.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// Command returns a command in a process group of its own, which ends with ctx.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// Output runs a command to its end. An error quotes the last that it said.
func Output(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return output(Command(ctx, dir, args...))
}

// CPUTime runs a command as Output does, and returns the CPU time of it and its children.
func CPUTime(ctx context.Context, dir string, args ...string) (time.Duration, error) {
	cmd := Command(ctx, dir, args...)
	if _, err := output(cmd); err != nil {
		return 0, err
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}

func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", filepath.Base(cmd.Args[0]), err, lastLines(stderr.String()))
	}
	return out, nil
}

func lastLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-3):], " | ")
}

// OpenLog opens the file "log" in dir for appending.
func OpenLog(dir string) (*os.File, error) {
	return os.OpenFile(filepath.Join(dir, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
}

// Usage describes a finished command.
type Usage struct {
	Elapsed time.Duration
	// Status is the exit status, or -1 after a signal.
	Status int
	// Stopped says that the command was still running at its limit.
	Stopped bool
	Memory  Memory
}

// Measure runs a command in dir, and appends its output to the file "log" there. At the limit the
// command gets the signal stop, and is killed if that does not end it.
func Measure(ctx context.Context, dir string, limit time.Duration, stop syscall.Signal, args ...string) (Usage, error) {
	log, err := OpenLog(dir)
	if err != nil {
		return Usage{}, err
	}
	defer func() { _ = log.Close() }()
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := Command(limited, dir, args...)
	cmd.Stdout, cmd.Stderr = log, log
	killGroup := cmd.Cancel
	cmd.Cancel = func() error { return cmd.Process.Signal(stop) }
	cmd.WaitDelay = 5 * time.Second
	start := time.Now()
	if err := cmd.Start(); err != nil {
		if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
			return Usage{Status: -1, Stopped: true}, nil
		}
		return Usage{}, err
	}
	peak := watchMemory(cmd.Process.Pid)
	_ = cmd.Wait() // the status is the caller's to judge
	usage := Usage{
		Elapsed: time.Since(start),
		Status:  cmd.ProcessState.ExitCode(),
		Stopped: limited.Err() != nil,
		Memory:  peak(),
	}
	_ = killGroup() // an orphan would slow the next run on this core
	return usage, ctx.Err()
}
