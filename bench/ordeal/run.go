package ordeal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"fizz/bench/proc"
)

const (
	// grace is how long fizz may take to obey a signal, and its targets to follow it.
	grace = 2 * time.Second
	// stuck is when a run that should have ended is given up.
	stuck = 20 * time.Second
)

var panicLine = regexp.MustCompile(`(?m)^(panic:|fatal error:|SIG[A-Z]+: ).*`)

// run is one `fizz fuzz` into dir/out, with dir/tmp as its working and temporary folder.
type run struct {
	dir  string
	args []string
	// length is its --time, if that is long.
	length time.Duration
	// disturb gets the process while it runs. It returns whether it has sent a signal.
	disturb func(*os.Process) bool
}

// execute returns how fizz ended, and the faults that need no look at its results.
func (o *Ordeal) execute(ctx context.Context, r run) (*os.ProcessState, []string, error) {
	// Whatever fizz leaves running becomes our child.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return nil, nil, err
	}
	temp := filepath.Join(r.dir, "tmp")
	if err := errors.Join(os.RemoveAll(temp), os.Mkdir(temp, 0o755)); err != nil {
		return nil, nil, err
	}
	log, err := os.CreateTemp(r.dir, "*.log")
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = log.Close() }()
	limited, cancel := context.WithTimeout(ctx, r.length+stuck)
	defer cancel()
	cmd := proc.Command(limited, temp, append([]string{o.Fizz, "fuzz", "-o", filepath.Join(r.dir, "out")}, r.args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "TMPDIR="+temp), log, log
	shared := names("/dev/shm")
	if err := cmd.Start(); err != nil {
		return nil, nil, err
	}
	signalled := r.disturb != nil && r.disturb(cmd.Process)
	since := time.Now()
	_ = cmd.Wait() // the state is judged below

	var faults []string
	late := time.Since(since)
	if signalled && late > grace || limited.Err() != nil {
		faults = append(faults, fmt.Sprintf("took %.1fs to end", late.Seconds()))
	}
	for _, name := range endOrphans() {
		faults = append(faults, "left the process "+name)
	}
	for _, name := range names(temp) {
		faults = append(faults, "left the file "+name)
	}
	for _, name := range names("/dev/shm") {
		if !slices.Contains(shared, name) {
			faults = append(faults, "left /dev/shm/"+name)
		}
	}
	said, err := os.ReadFile(log.Name())
	line := panicLine.Find(said)
	if line != nil {
		faults = append(faults, fmt.Sprintf("%s, see %s", line, log.Name()))
	} else if failed(cmd.ProcessState, signalled, said) {
		faults = append(faults, fmt.Sprintf("ended with %v, see %s", cmd.ProcessState, log.Name()))
	}
	return cmd.ProcessState, faults, errors.Join(err, ctx.Err())
}

var interruptedEarly = regexp.MustCompile(`interrupted before`)

func failed(state *os.ProcessState, signalled bool, said []byte) bool {
	if signalled && (!state.Exited() || interruptedEarly.Match(said)) {
		return false
	}
	return !finished(state)
}

func finished(state *os.ProcessState) bool { return state.ExitCode() == 0 || state.ExitCode() == 1 }

// endOrphans waits for the children of this process. It kills and names those that outstay grace.
func endOrphans() (killed []string) {
	for deadline := time.Now().Add(grace); ; {
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.ECHILD) {
			return killed
		}
		if pid > 0 {
			continue
		}
		if time.Now().After(deadline) {
			for _, child := range proc.Children("self") {
				program, _ := os.Readlink("/proc/" + child + "/exe")
				killed = append(killed, child+" "+program)
				if id, err := strconv.Atoi(child); err == nil {
					_ = syscall.Kill(id, syscall.SIGKILL) // it stays our child until it is waited for
				}
			}
			deadline = time.Now().Add(grace)
		}
		time.Sleep(time.Millisecond)
	}
}
