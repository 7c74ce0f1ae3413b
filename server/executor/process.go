package executor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"fizz/server/abi"
)

const (
	startTimeout = 10 * time.Second
	// pollInterval bounds how late a cancelled campaign notices it.
	pollInterval = 25 * time.Millisecond
	keptStderr   = 64 << 10
)

var (
	errDied    = errors.New("the target ended")
	errStalled = errors.New("the target stopped answering")
)

// Sanitizers must end a run with a signal, or their reports would pass for an ordinary exit.
var environment = []string{
	abi.Environment + "=1",
	"ASAN_OPTIONS=abort_on_error=1:allocator_may_return_null=1:detect_leaks=0:" + os.Getenv("ASAN_OPTIONS"),
	"UBSAN_OPTIONS=abort_on_error=1:halt_on_error=1:" + os.Getenv("UBSAN_OPTIONS"),
}

// process is a running target, on the server's side of the protocol in rt/serve.c.
type process struct {
	cmd *exec.Cmd
	// Plain blocking descriptors: a hand-off through Go's poller would cost more than a short batch.
	commands, replies int
	stderr            headWriter
}

// headWriter keeps the start of what is written to it.
type headWriter struct {
	mu   sync.Mutex
	head []byte
}

func (w *headWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.head = append(w.head, p[:min(len(p), keptStderr-len(w.head))]...)
	return len(p), nil
}

// start returns once the target has said hello.
func start(ctx context.Context, t *Target, region *abi.Region, setup abi.Setup) (*process, abi.Hello, error) {
	var commands, replies [2]int
	if err := errors.Join(unix.Pipe2(commands[:], unix.O_CLOEXEC), unix.Pipe2(replies[:], unix.O_CLOEXEC)); err != nil {
		return nil, abi.Hello{}, fmt.Errorf("cannot make pipes: %w", err)
	}
	theirs := []*os.File{os.NewFile(uintptr(commands[0]), "commands"), os.NewFile(uintptr(replies[1]), "replies")}
	p := &process{cmd: exec.Command(t.path, t.arguments()...), commands: commands[1], replies: replies[0]}
	p.cmd.Env = append(os.Environ(), environment...)
	p.cmd.ExtraFiles = append([]*os.File{region.File}, theirs...)
	p.cmd.Stderr = &p.stderr
	p.cmd.WaitDelay = pollInterval // a process that the target left behind may hold stderr open
	// A group of its own keeps the terminal's Ctrl-C from it.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	region.WriteSetup(setup)
	err := errors.Join(p.cmd.Start(), theirs[0].Close(), theirs[1].Close())
	if err == nil {
		deadline := time.Now().Add(startTimeout)
		err = p.await(ctx, func() bool { return time.Now().After(deadline) })
	}
	var hello abi.Hello
	if err == nil {
		hello, err = region.ReadHello()
	}
	if err != nil {
		return nil, hello, p.failedStart(ctx, t, err)
	}
	return p, hello, nil
}

func (p *process) failedStart(ctx context.Context, t *Target, err error) error {
	stderr := strings.TrimSpace(string(p.stop()))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(err, errDied) {
		err = fmt.Errorf("it ended before main (%v)", p.cmd.ProcessState)
	}
	if stderr != "" {
		err = fmt.Errorf("%w; it wrote:\n%s", err, stderr)
	}
	return fmt.Errorf("cannot start %s: %w", t.path, err)
}

// command hands the region to the target.
func (p *process) command() error {
	if !transfer(unix.SYS_WRITE, p.commands) {
		return errDied
	}
	return nil
}

// transfer reads or writes one byte. This and poll are raw system calls: a batch takes just long
// enough for Go to hand the processor to another thread, which on a busy core costs more than it
// gains. The collector can still stop this goroutine, since its signal ends a poll.
func transfer(call uintptr, fd int) bool {
	var b byte
	n, _, _ := unix.RawSyscall(call, uintptr(fd), uintptr(unsafe.Pointer(&b)), 1)
	return n == 1
}

func readable(fd int) bool {
	request := unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
	n, _, _ := unix.RawSyscall(unix.SYS_POLL, uintptr(unsafe.Pointer(&request)), 1, uintptr(pollInterval.Milliseconds()))
	return n == 1
}

// await returns when the target hands the region back.
func (p *process) await(ctx context.Context, stalled func() bool) error {
	for {
		if readable(p.replies) {
			if !transfer(unix.SYS_READ, p.replies) {
				return errDied
			}
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if stalled() {
			return errStalled
		}
	}
}

// stop ends the process and returns the start of its standard error. Its child dies with it.
func (p *process) stop() []byte {
	_ = unix.Close(p.commands)
	_ = unix.Close(p.replies)
	if p.cmd.Process != nil {
		_ = p.cmd.Process.Kill()
		_ = p.cmd.Wait() // the status is that of the kill
	}
	p.stderr.mu.Lock()
	defer p.stderr.mu.Unlock()
	return p.stderr.head
}
