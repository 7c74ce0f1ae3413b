package executor

import (
	"os/exec"
	"runtime"

	"golang.org/x/sys/unix"
)

// startAtFixedAddresses starts a command without address space randomisation. Addresses are operands
// too, so with it a seed would not repeat a search. A container may refuse, which costs only that.
func startAtFixedAddresses(cmd *exec.Cmd) error {
	const query, addrNoRandomize = 0xffffffff, 0x40000
	// A child takes its personality from the thread that forks it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	usual, _, failure := unix.RawSyscall(unix.SYS_PERSONALITY, query, 0, 0)
	if failure == 0 {
		_, _, _ = unix.RawSyscall(unix.SYS_PERSONALITY, usual|addrNoRandomize, 0, 0)
		defer unix.RawSyscall(unix.SYS_PERSONALITY, usual, 0, 0) //nolint:errcheck // it had this one before
	}
	return cmd.Start()
}
