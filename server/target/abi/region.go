// Package abi lays the trace vocabulary out in shared memory. The headers beside it define the
// layout once, for the plugin, the runtime and the server; cgo is used for their types only.
//
// The target can write anywhere in the region at any time, so nothing read from it is trusted.
package abi

// #include "region.h"
import "C"

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"fizz/server/target/trace"
)

// The protocol's constants; see region.h and module.h.
const (
	Version        = C.FIZZ_ABI_VERSION
	VersionSection = C.FIZZ_VERSION_SECTION
	Environment    = C.FIZZ_ENVIRONMENT
	Confinement    = C.FIZZ_CONFINEMENT
	NestedName     = C.FIZZ_NESTED_NAME
	FastSuffix     = C.FIZZ_FAST_SUFFIX
	Damaged        = C.FIZZ_DAMAGED
	MaxLibraries   = C.FIZZ_MAX_LIBRARIES
	StringLetters  = C.FIZZ_STRING_LETTERS
	MaxInputs      = C.FIZZ_MAX_INPUTS
	MaxBytes       = C.FIZZ_MAX_BYTES
	MaxRecords     = C.FIZZ_MAX_RECORDS
	MaxSlots       = C.FIZZ_MAX_SLOTS
	MaxLoopState   = C.FIZZ_MAX_LOOP_STATE
	MaxDepth       = 1<<C.FIZZ_DEPTH_BITS - 1
)

// ErrCorrupt says that the region holds something that the runtime would never write.
var ErrCorrupt = errors.New("the target overwrote fizz's shared memory")

// Region is the server's mapping of the memory that it shares with one target.
type Region struct {
	// File is the memfd, for the target to inherit.
	File   *os.File
	memory []byte
	shared *C.struct_fizz_region

	guideVersion uint32
	hasGuide     bool
}

// NewRegion makes a zeroed region. It takes memory only where it is written.
func NewRegion() (*Region, error) {
	const size = C.sizeof_struct_fizz_region
	fd, err := unix.MemfdCreate("fizz", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, fmt.Errorf("cannot create shared memory: %w", err)
	}
	r := &Region{File: os.NewFile(uintptr(fd), "fizz region")}
	if err = r.File.Truncate(size); err == nil {
		// A target that shrank the file would make the server's reads fault.
		_, err = unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_SEAL)
	}
	if err == nil {
		r.memory, err = unix.Mmap(fd, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot map shared memory: %w", err), r.File.Close())
	}
	r.shared = (*C.struct_fizz_region)(unsafe.Pointer(&r.memory[0]))
	return r, nil
}

// Close releases the region.
func (r *Region) Close() error {
	return errors.Join(unix.Munmap(r.memory), r.File.Close())
}

// Intact reports whether the seals that WriteSetup wrote are still there.
func (r *Region) Intact() bool {
	s := r.shared
	return s.first_seal == C.FIZZ_SEAL && s.header_seal == C.FIZZ_SEAL &&
		s.guide_seal == C.FIZZ_SEAL && s.output_seal == C.FIZZ_SEAL
}

// Wipe zeroes a region that a target may have damaged. Until the next guide, all is novel.
func (r *Region) Wipe() error {
	r.hasGuide = false
	return unix.Fallocate(int(r.File.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, int64(len(r.memory)))
}

// WriteGuide replaces what the target counts as seen. Unless changed is nil, the other slots are
// as the region has them.
func (r *Region) WriteGuide(g *trace.Guide, changed []uint32) {
	seen, watch := view[uint8](&r.shared.seen[0], MaxSlots), view[uint8](&r.shared.watch[0], MaxSlots)
	closest := view[uint64](&r.shared.closest[0], MaxSlots)
	if changed == nil || !r.hasGuide {
		copy(seen, g.Seen)
		copy(watch, g.Watch)
		copy(closest, g.Closest)
	}
	for _, slot := range changed {
		seen[slot], watch[slot], closest[slot] = g.Seen[slot], g.Watch[slot], g.Closest[slot]
	}
	r.hasGuide = true
	r.guideVersion++
}

// WriteBatch writes as many of b's inputs as fit, from the one at first on, and returns how many.
func (r *Region) WriteBatch(b *trace.Batch, first int) int {
	maxBytes := min(b.Limits.Bytes, MaxBytes)
	space := view[byte](&r.shared.input_bytes[0], MaxBytes)
	count, used := 0, 0
	for _, input := range b.Inputs[first:min(len(b.Inputs), first+MaxInputs)] {
		input = input[:min(len(input), maxBytes)]
		if len(input) > len(space)-used {
			break
		}
		r.shared.inputs[count] = C.struct_fizz_input{offset: C.uint32_t(used), size: C.uint32_t(len(input))}
		used += copy(space[used:], input)
		count++
	}
	if len(b.Earlier) > 0 {
		writeList(&r.shared.earlier, b.Earlier)
	}
	padding := b.MaxPadding
	if padding == 0 {
		padding = MaxBytes
	}
	r.shared.progress = C.struct_fizz_progress{}
	r.shared.batch = C.struct_fizz_batch{
		max_steps:         C.uint64_t(b.Limits.Steps - 1), // 0 wraps to no limit
		max_memory:        C.uint64_t(b.Limits.Memory),
		seed:              C.uint64_t(b.Seed),
		count:             C.uint32_t(count),
		first_index:       C.uint32_t(first),
		max_records:       C.uint32_t(min(b.Limits.Records, MaxRecords)),
		max_bytes:         C.uint32_t(maxBytes),
		max_depth:         C.uint32_t(depthLimit(b.Limits.Depth)),
		max_padding:       C.uint32_t(min(max(padding, 0), MaxBytes)),
		max_milliseconds:  C.uint32_t(min(b.Limits.Time.Milliseconds(), math.MaxInt32)),
		mode:              C.uint32_t(b.Mode),
		site:              C.uint32_t(b.Site),
		padding:           C.uint32_t(b.Padding),
		all_hits:          flag(b.AllHits),
		watch:             C.uint32_t(b.Watch),
		states:            C.uint16_t(flag(b.States)),
		hazards:           C.uint16_t(flag(b.Hazards)),
		custom:            flag(b.Custom),
		guess:             C.uint32_t(b.Guess),
		earlier:           flag(len(b.Earlier) > 0),
		lenient:           flag(b.Rehearsal.Lenient),
		loop:              C.uint32_t(b.Rehearsal.Loop),
		state_bytes:       C.uint32_t(b.Rehearsal.StateBytes),
		guide_version:     C.uint32_t(r.guideVersion),
		first_wins:        flag(b.FirstWins),
		skips_waits:       flag(b.Limits.SkipsWaits),
		timed:             flag(b.Limits.Timed),
		lists_allocations: flag(b.ListsAllocations),
	}
	for i, f := range b.Limits.Failures {
		r.shared.batch.failures[i] = C.struct_fizz_failure{place: C.uint32_t(f.Place), count: C.uint32_t(f.Count), lasting: flag(f.Lasting)}
	}
	required := view[uint32](&r.shared.batch.required[0], C.FIZZ_MAX_REQUIRED)
	r.shared.batch.required_count = C.uint32_t(copy(required, b.Required))
	return count
}

// writeList leaves out the inputs that do not fit.
func writeList(list *C.struct_fizz_list, inputs [][]byte) {
	bytes := view[byte](&list.bytes[0], len(list.bytes))[:0]
	for _, input := range inputs {
		if len(bytes)+4+len(input) <= cap(bytes) {
			bytes = append(binary.LittleEndian.AppendUint32(bytes, uint32(len(input))), input...)
		}
	}
	list.size = C.uint32_t(len(bytes))
}

// Progress is how far the target has come in the batch last written.
type Progress struct {
	Done  int
	Steps uint64
}

// ReadProgress may be called while the target runs.
func (r *Region) ReadProgress() Progress {
	return Progress{Done: int(r.shared.progress.done), Steps: uint64(r.shared.progress.steps)}
}

// Output is what the target has written. It can change under the reader, so read each part once.
func (r *Region) Output() []byte {
	return view[byte](&r.shared.output[0], min(int(r.shared.progress.output_bytes), C.FIZZ_OUTPUT_BYTES))
}

func depthLimit(depth int) int {
	if depth == 0 {
		return MaxDepth
	}
	return min(depth, MaxDepth)
}

func flag(b bool) C.uint32_t {
	if b {
		return 1
	}
	return 0
}

func view[T, U any](first *U, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(first)), n)
}
