package score

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/sys/unix"

	"fizz/bench/proc"
)

// header is struct request of replay.c.
type header struct {
	Size        uint32
	Text, Brief bool
	_           [2]byte
}

// replayer is a running replay.c, whose head describes the protocol.
type replayer struct {
	dir    string
	cmd    *exec.Cmd
	socket *os.File
	slots  []byte
}

func startReplayer(ctx context.Context, s Scorer) (_ *replayer, err error) {
	r := &replayer{}
	defer func() {
		if err != nil {
			r.close()
		}
	}()
	if r.dir, err = os.MkdirTemp("", "bench-replay-"); err != nil {
		return nil, err
	}
	shared, err := os.Create(filepath.Join(r.dir, "map"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = shared.Close() }()
	size := firstGoalSlot + s.Goals
	if err := shared.Truncate(int64(size)); err != nil {
		return nil, err
	}
	if r.slots, err = unix.Mmap(int(shared.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED); err != nil {
		return nil, err
	}
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	r.socket = os.NewFile(uintptr(ends[0]), "replayer")
	theirs := os.NewFile(uintptr(ends[1]), "scorer")
	defer func() { _ = theirs.Close() }()
	cmd := proc.Command(ctx, r.dir, s.program)
	cmd.ExtraFiles = []*os.File{shared, theirs}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	r.cmd = cmd
	return r, nil
}

// run replays a test, if brief with a peer's limits, and leaves what it hit in r.slots.
func (r *replayer) run(test Test, brief bool) error {
	clear(r.slots)
	request, err := binary.Append(nil, binary.LittleEndian, header{Size: uint32(len(test.Data)), Text: test.Text, Brief: brief})
	if err == nil {
		_, err = r.socket.Write(append(request, test.Data...))
	}
	if err == nil {
		_, err = r.socket.Read(make([]byte, 1))
	}
	if err != nil {
		return fmt.Errorf("the replayer has ended: %w", err)
	}
	return nil
}

func (r *replayer) close() {
	if r.cmd != nil {
		_ = r.cmd.Cancel()
		_ = r.cmd.Wait()
	}
	_ = r.socket.Close()
	_ = unix.Munmap(r.slots)
	_ = os.RemoveAll(r.dir)
}
