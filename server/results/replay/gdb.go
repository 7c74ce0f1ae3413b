package replay

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/sys/unix"

	"fizz/server/target/abi"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// Debug runs the target on an outcome's input under gdb, without fizz. gdb gets this process's terminal.
func (p *Player) Debug(o *Outcome) error {
	if len(o.Failed) > 0 {
		return errors.New("the finding needs an allocation to fail, which fizz cannot arrange under gdb; " +
			"break at the call that is named above, and make it return null")
	}
	// An input from XML or from an archive has no file of its own. A memfd gives it one that needs no cleaning up.
	var paths []string
	for _, input := range append(slices.Clone(o.Earlier), o.Given) {
		fd, err := unix.MemfdCreate("input", unix.MFD_CLOEXEC)
		if err != nil {
			return fmt.Errorf("cannot hold the input for gdb: %w", err)
		}
		file := os.NewFile(uintptr(fd), "input")
		defer file.Close()
		if _, err := file.Write(input); err != nil {
			return fmt.Errorf("cannot hold the input for gdb: %w", err)
		}
		paths = append(paths, fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), fd))
	}
	if p.options.InputName != "" {
		folder, err := os.MkdirTemp("", "fizz-")
		if err != nil {
			return fmt.Errorf("cannot hold the input for gdb: %w", err)
		}
		defer os.RemoveAll(folder)
		named := filepath.Join(folder, p.options.InputName)
		if err := os.Symlink(paths[len(paths)-1], named); err != nil {
			return fmt.Errorf("cannot hold the input for gdb: %w", err)
		}
		paths = []string{named}
	}
	args := []string{"-q", "-ex", "set args " + p.debugArguments(o, paths)}
	if o.ErrorReached { // the run would go on after it
		site := &p.target.Program.Sites[o.ErrorSite]
		args = append(args, "-ex", fmt.Sprintf("break -source %q -line %d", site.File, site.Line))
	}
	if len(o.Bugs) > 0 && o.Bugs[len(o.Bugs)-1].Recovered { // likewise
		args = append(args, "-ex", "break __fizz_on_warning")
	}
	gdb := exec.Command("gdb", append(args, "-ex", "run", p.target.Path())...) //nolint:noctx // Ctrl-C is for gdb
	gdb.Stdin, gdb.Stdout, gdb.Stderr = os.Stdin, os.Stdout, os.Stderr
	gdb.Dir = p.options.Cwd
	gdb.Env = slices.Concat(os.Environ(), []string{"SHELL=/bin/sh"}, p.target.DebuggerOptions())
	if o.Arguments != nil {
		scratch, err := os.MkdirTemp("", "fizz-")
		if err != nil {
			return fmt.Errorf("cannot make a scratch folder for gdb: %w", err)
		}
		defer os.RemoveAll(scratch)
		// Only bash reads the quotes around bytes that cannot be printed.
		gdb.Env = append(gdb.Env, "SHELL=bash", abi.Confinement+"="+scratch, "TMPDIR="+scratch)
		if gdb.Dir, err = p.target.Stage(scratch); err != nil {
			return fmt.Errorf("cannot copy the files that the arguments name for gdb: %w", err)
		}
	}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	err := gdb.Run()
	_, ran := errors.AsType[*exec.ExitError](err)
	if err != nil && !ran {
		return fmt.Errorf("cannot start gdb: %w; install it with: apt-get install gdb", err)
	}
	return nil
}

// debugArguments are for the shell that gdb starts the target with.
func (p *Player) debugArguments(o *Outcome, inputs []string) string {
	args, last := slices.Clone(p.options.Args), inputs[len(inputs)-1]
	switch p.target.SourceAlone() {
	case trace.File:
		for i, arg := range args {
			args[i] = executor.ReplaceInputMark(arg, last)
		}
		return shellescape.QuoteCommand(args)
	case trace.Args:
		return *o.Arguments + " < /dev/null"
	case trace.Harness:
		return shellescape.QuoteCommand(append(args, inputs...))
	default:
		return shellescape.QuoteCommand(args) + " < " + shellescape.Quote(last)
	}
}
