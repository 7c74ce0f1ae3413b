package libfuzzer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

// runJobs runs the same command line -jobs times, in processes of their own. It fails if any of them does.
func (j *job) runJobs(ctx context.Context) error {
	jobs := j.number("jobs")
	workers := min(cmp.Or(max(j.number("workers"), 0), max(runtime.NumCPU()/2, 1)), jobs)
	j.printf("Running %d workers", workers)
	var next atomic.Int64
	var printing sync.Mutex
	var group sync.WaitGroup
	errs := make([]error, workers)
	for worker := range workers {
		group.Go(func() {
			for number := next.Add(1) - 1; number < int64(jobs) && ctx.Err() == nil; number = next.Add(1) - 1 {
				if errs[worker] = j.runJob(ctx, number, &printing); errs[worker] != nil {
					return
				}
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// runJob prints a job's log when it has ended.
func (j *job) runJob(ctx context.Context, number int64, printing *sync.Mutex) error {
	log, err := os.Create(fmt.Sprintf("fuzz-%d.log", number))
	if err != nil {
		return err
	}
	defer log.Close()
	single := j.handover
	others := slices.DeleteFunc(slices.Clone(j.given), func(arg string) bool { return strings.HasPrefix(arg, "-jobs=") })
	single.given = append([]string{"-jobs=0"}, others...) // the options file may set it too
	cmd := exec.CommandContext(ctx, "/proc/self/exe", append([]string{"libfuzzer"}, single.words()...)...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGUSR1) }
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}

	printing.Lock()
	defer printing.Unlock()
	status := cmd.ProcessState.ExitCode()
	if status != 0 && (status != statusInterrupted || ctx.Err() == nil) {
		j.failed, j.status = true, 1
	}
	j.printf("================== Job %d exited with exit code %d ============", number, status)
	if _, err := log.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err = io.Copy(os.Stderr, log)
	return err
}
