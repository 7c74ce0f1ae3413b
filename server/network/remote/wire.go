// Package remote runs batches on workers. A search has a session with one worker at a time. A session
// is a stream of gob values in each direction, which NATS requests and their replies carry in pieces.
// Only the campaign makes requests. If a request fails, the campaign starts a new session, on any
// worker, and runs the batch again.
package remote

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/klauspost/compress/snappy"

	"fizz/server/target/abi"
	"fizz/server/target/executor"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

const (
	service = "fizz-worker"
	// The worker's endpoints.
	greetEndpoint   = "greet"
	sessionEndpoint = "session"
	endEndpoint     = "end"

	sessionHeader = "Fizz-Session"
	// targetHeader identifies the campaign's target, in a request that greets a worker or opens a session.
	targetHeader = "Fizz-Target"
	// argumentsHeader is in the same requests, and holds the result of describeArguments.
	argumentsHeader = "Fizz-Arguments"
	// folderHeader is in them if the campaign has --cwd. It holds no path, since paths differ between machines.
	folderHeader = "Fizz-Folder"
	// wishHeader holds one of the wishes.
	wishHeader = "Fizz-Wish"
	wishMore   = "more"   // another piece follows, so answer at once
	wishEnough = "enough" // start no more inputs of this batch

	// The error codes of a worker's answer.
	codeRefused = "403"
	codeLost    = "410"

	// A worker answers within pollTime, even if it has nothing to report. A worker that has not
	// answered after answerTime counts as gone.
	pollTime   = 500 * time.Millisecond
	answerTime = 3 * time.Second

	maxPiece = 256 << 10
	// maxValue bounds one batch or result. The largest that a target can give is about half of it.
	maxValue = 512 << 20
	// version changes with the meaning of what is sent.
	version = 2
)

// order asks for one batch.
type order struct {
	Batch trace.Batch
	Kind  executor.Kind
	Rules executor.Rules
	// Layout is the campaign's numbering of sites.
	Layout string
}

// report is one result of a batch, or its end.
type report struct {
	// Spent counts from the start of the batch.
	Spent  executor.Spent
	Index  int
	Result *trace.Result // nil at the end
	// OtherLayout says that the worker's target has loaded other libraries, so nothing was reported.
	OtherLayout bool
	Failure     string
}

// targetObject stands for the target's path in a report, since that differs between machines.
const targetObject = "@target"

// renamed returns the evidence with one object under another name.
func renamed(e trace.Evidence, from, to string) trace.Evidence {
	rename := func(stack []trace.Frame) []trace.Frame {
		stack = slices.Clone(stack)
		for i := range stack {
			if stack[i].Object == from {
				stack[i].Object = to
			}
		}
		return stack
	}
	e.Stack, e.MoreStacks = rename(e.Stack), slices.Clone(e.MoreStacks)
	for i, stack := range e.MoreStacks {
		e.MoreStacks[i] = rename(stack)
	}
	return e
}

func subject(worker, endpoint string) string { return "fizz.worker." + worker + "." + endpoint }

// identity is what a campaign and its workers must have in common.
func identity(hash string) string { return fmt.Sprintf("%s/%d.%d", hash, abi.Version, version) }

// describeArguments returns a short line that is the same only for the same arguments of the target.
func describeArguments(args []string) string {
	const most, hashBytes = 100, 8
	if len(args) == 0 {
		return "none"
	}
	text := fmt.Sprintf("%+q", args)
	if len(text) <= most {
		return text
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s... (hash %x)", text[:most], sum[:hashBytes])
}

// layout returns a hash of the program's sites. Unlike the hash of the target's file, it also covers
// the instrumented libraries.
func layout(p *program.Program) string {
	sum := sha256.New()
	for i := range p.Sites {
		fmt.Fprintln(sum, p.Sites[i].Role, p.Sites[i].Line, p.Sites[i].Slot(0, false))
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// pieceSize leaves room in a message for the headers, and for data that does not compress.
func pieceSize(maxPayload int64) int { return int(min(max(maxPayload/2, 1), maxPiece)) }

func pack(piece []byte) []byte { return snappy.Encode(nil, piece) }

func unpack(data []byte) ([]byte, error) {
	size, err := snappy.DecodedLen(data)
	if err != nil || size > maxPiece {
		return nil, errDamaged
	}
	piece, err := snappy.Decode(nil, data)
	if err != nil {
		return nil, errDamaged
	}
	return piece, nil
}

var errDamaged = errors.New("it sent what no target could have")

// pieces reads what next returns, as one stream.
type pieces struct {
	next func() ([]byte, error)
	rest []byte
	// taken counts the bytes of the value being read. The reader resets it.
	taken int
}

func (p *pieces) Read(to []byte) (n int, err error) {
	for len(p.rest) == 0 {
		if p.rest, err = p.next(); err != nil {
			return 0, err
		}
	}
	n = copy(to, p.rest)
	p.rest = p.rest[n:]
	p.taken += n
	if p.taken > maxValue {
		return 0, errDamaged
	}
	return n, nil
}

// describeCommand is describeArguments with what the user has said of how the input is passed.
func describeCommand(c executor.Command) string {
	switch {
	case c.InputArgs:
		return describeArguments(c.Args) + " with --input-args"
	case c.InputName != "":
		return fmt.Sprintf("%s with the input name %+q", describeArguments(c.Args), c.InputName)
	default:
		return describeArguments(c.Args)
	}
}
