package executor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"fizz/server/target/abi"
)

const (
	// startTimeout ends a start that nothing else would. Some targets load for minutes.
	startTimeout = 10 * time.Minute
	// pollInterval bounds how late a cancelled campaign notices it.
	pollInterval = 25 * time.Millisecond
	stopTimeout  = time.Second
	// bindNow is the variable that has the loader resolve all symbols at the start.
	bindNow = "LD_BIND_NOW"
)

var (
	errDied    = errors.New("the target ended")
	errStalled = errors.New("the target stopped answering")
)

// damage is the target's word that the program wrote over fizz's memory.
type damage struct {
	signal int // that the program then died of, or 0
}

func (damage) Error() string { return abi.ErrCorrupt.Error() }

// process is a running target, on the server's side of the protocol in rt/protocol_serve.c.
type process struct {
	cmd *exec.Cmd
	// Plain blocking descriptors: a hand-off through Go's poller would cost more than a short batch.
	commands, replies int
	stderr            endsWriter
	scratch           string
}

// environment is that of a target whose input file is in a folder within scratch.
func (t *Target) environment(scratch, inputFolder string, d detail) []string {
	env := append(os.Environ(), abi.Environment+"="+scratch, "PWD="+cmp.Or(t.command.Folder, inputFolder))
	if t.command.InputArgs {
		env = append(env, "TMPDIR="+inputFolder) // the only place where it may write
	}
	folders := filepath.SplitList(os.Getenv("LD_LIBRARY_PATH"))
	if len(folders) > 0 {
		for i, folder := range folders {
			folders[i] = anchored(filepath.Clean(folder) + "/")
		}
		env = append(env, "LD_LIBRARY_PATH="+strings.Join(folders, ":"))
	}
	return append(env, t.sanitizerOptions(d)...)
}

// start returns once the target has said hello.
func start(
	ctx context.Context, t *Target, region *abi.Region, setup abi.Setup, d detail,
) (*process, abi.Hello, error) {
	// Only named here: if fizz made the folder and were killed, nobody would remove it.
	scratch, err := filepath.Abs(filepath.Join(os.TempDir(), "fizz-"+rand.Text()))
	if err != nil {
		return nil, abi.Hello{}, err
	}
	var commands, replies [2]int
	if err := errors.Join(unix.Pipe2(commands[:], unix.O_CLOEXEC), unix.Pipe2(replies[:], unix.O_CLOEXEC)); err != nil {
		return nil, abi.Hello{}, fmt.Errorf("cannot make pipes: %w", err)
	}
	theirs := []*os.File{os.NewFile(uintptr(commands[0]), "commands"), os.NewFile(uintptr(replies[1]), "replies")}
	inputFolder := scratch + strings.Repeat("/"+abi.NestedName, setup.Depth)
	p := &process{cmd: exec.Command(t.path, t.arguments(inputFolder)...), commands: commands[1], replies: replies[0], scratch: scratch}
	p.cmd.Env = t.environment(scratch, inputFolder, d)
	if setup.BindsNow {
		p.cmd.Env = append(p.cmd.Env, bindNow+"=1")
	}
	p.cmd.ExtraFiles = append([]*os.File{region.File}, theirs...)
	p.cmd.Stderr = &p.stderr
	if d.shown && t.command.Stdout != nil {
		p.cmd.Stdout = t.command.Stdout
	}
	if d.shown && t.command.Stderr != nil {
		p.cmd.Stderr = t.command.Stderr
	}
	p.cmd.WaitDelay = pollInterval // a process that the target left behind may hold stderr open
	// A group of its own keeps the terminal's Ctrl-C from it.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	setup.Symbolizes = t.symbolizes(d)
	region.WriteSetup(setup)
	if setup.Quiet {
		err = startAtFixedAddresses(p.cmd)
	} else {
		err = p.cmd.Start() // what a new process confirms must also hold for the user
	}
	err = errors.Join(err, theirs[0].Close(), theirs[1].Close())
	if err == nil {
		began := time.Now()
		err = p.await(ctx, func() error { return stalledAfter(began, startTimeout) })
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
		err = fmt.Errorf("%w before its first input (%v)", err, p.cmd.ProcessState)
		if t.command.Folder == "" {
			err = fmt.Errorf("%w; if it needs files from its own folder, add --cwd DIR", err)
		}
	}
	if stderr != "" {
		err = fmt.Errorf("%w; it wrote:\n%s", err, stderr)
	}
	return fmt.Errorf("cannot start %s: %w", t.path, err)
}

// command hands the region to the target.
func (p *process) command() error {
	_, ok := transfer(unix.SYS_WRITE, p.commands)
	if !ok {
		return errDied
	}
	return nil
}

// transfer reads or writes one byte. This and poll are raw system calls: a batch takes just long
// enough for Go to hand the processor to another thread, which on a busy core costs more than it
// gains. The collector can still stop this goroutine, since its signal ends a poll.
func transfer(call uintptr, fd int) (byte, bool) {
	var b byte
	n, _, _ := unix.RawSyscall(call, uintptr(fd), uintptr(unsafe.Pointer(&b)), 1)
	return b, n == 1
}

func readable(fd int) bool {
	request := unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
	n, _, _ := unix.RawSyscall(unix.SYS_POLL, uintptr(unsafe.Pointer(&request)), 1, uintptr(pollInterval.Milliseconds()))
	return n == 1
}

func stalledAfter(since time.Time, patience time.Duration) error {
	if time.Since(since) > patience {
		return errStalled
	}
	return nil
}

// await returns when the target hands the region back, or when check gives a reason not to wait.
func (p *process) await(ctx context.Context, check func() error) error {
	waiters.enter()
	defer waiters.leave()
	for {
		if readable(p.replies) {
			reply, ok := transfer(unix.SYS_READ, p.replies)
			if !ok {
				return errDied
			}
			if reply != 0 {
				return damage{signal: int(reply &^ abi.Damaged)}
			}
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := check(); err != nil {
			return err
		}
	}
}

// stop has the target's keeper end all its processes and remove its folder, and returns both ends
// of its standard error.
func (p *process) stop() []byte {
	_ = unix.Close(p.commands)
	_ = unix.Close(p.replies)
	if p.cmd.Process != nil {
		_ = p.cmd.Process.Signal(unix.SIGCONT)
		late := time.AfterFunc(stopTimeout, func() { _ = p.cmd.Process.Kill() })
		_ = p.cmd.Wait() // the status is that of a kill
		late.Stop()
		_ = os.RemoveAll(p.scratch) // in case the keeper could not
	}
	return p.stderr.bytes()
}
