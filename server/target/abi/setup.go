package abi

// #include "region.h"
import "C"

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"

	"fizz/server/target/trace"
)

// ErrVersion refuses a target whose runtime has another layout.
var ErrVersion = errors.New("it was built by another version of fizz; build it again")

// Setup tells a starting target how to work; see struct fizz_setup.
type Setup struct {
	// How the program takes its input, how it is reset, and whether Test-Comp's rules apply.
	Source   trace.Source
	Reset    Reset
	TestComp bool

	Describe, Judge, Quiet, ExitAfterCut, Opens, WantsExits bool
	// SetsLocale says that the program may load the user's locale, and BindsNow that it gets LD_BIND_NOW.
	SetsLocale, BindsNow bool
	// Late has each worker go through the program's start. It needs Sites and Slots.
	Late         bool
	Sites, Slots int
	Sanitizer    Code
	WantsCuts    Cuts
	// Libraries are loaded before the first run. Unless there are MaxLibraries of them, a run that
	// loads another ends the target; see NewLibrary.
	Libraries []string
	// Primers are inputs that a harness gets as part of its start.
	Primers [][]byte
	// Folder, unless empty, is where the program runs. Otherwise that is Depth folders deep in the
	// scratch folder, and has copies of what is Staged.
	Folder string
	Depth  int
	Staged []Staged
	// InputName is that of the file which @@ stands for, and TakesFile says that an argument has @@.
	InputName string
	TakesFile bool

	Confined, CountsAllocations, MaySkipWaits bool

	EntersMain, OnlyASCII, Symbolizes bool
	MaxBlockMiB                       int
	// Words are for LLVMFuzzerMutate. Those that do not fit are left out.
	Words [][]byte
}

// Reset says how a run is undone before the next; see enum fizz_reset.
type Reset uint32

// The kinds of Reset.
const (
	ResetFork        Reset = C.FIZZ_RESET_FORK
	ResetForkArena   Reset = C.FIZZ_RESET_FORK_ARENA
	ResetRestore     Reset = C.FIZZ_RESET_RESTORE
	ResetKeep        Reset = C.FIZZ_RESET_KEEP
	ResetKeepRestore Reset = C.FIZZ_RESET_KEEP_RESTORE
	ResetSnapshot    Reset = C.FIZZ_RESET_SNAPSHOT
)

// Cuts says which runs that meet the step limit are novel; see enum fizz_cuts.
type Cuts uint32

// The choices of Cuts.
const (
	NoCuts   Cuts = C.FIZZ_NO_CUTS
	FewCuts  Cuts = C.FIZZ_FEW_CUTS
	ManyCuts Cuts = C.FIZZ_MANY_CUTS
)

// Staged is a relative path that leads to a copy in the scratch folder.
type Staged struct {
	Kind byte
	Path string
}

// The kinds of Staged, and the room for all; see enum fizz_staged.
const (
	StagedFolder   = C.FIZZ_STAGED_FOLDER
	StagedFile     = C.FIZZ_STAGED_FILE
	StagedContents = C.FIZZ_STAGED_CONTENTS
	StagedBytes    = C.FIZZ_STAGED_BYTES
)

// Code is a range of addresses in the executable's file.
type Code struct {
	Start, End uint32
}

// Hello is what a target says of itself when it has started.
type Hello struct {
	Bits, Sites, Slots int
	// WarnedAtStart says that UBSan has reported before the first run.
	WarnedAtStart bool
	// ExtraPairs counts the pairs of slots, at the start, that hold a harness's own counters.
	ExtraPairs int
	// What the program has, and whether it had threads when it said hello.
	Main, Harness, Mutator, CrossOver, Loop, Driver, Threads bool
	// Clock says that it reads values that differ between runs, Error that it names reach_error, and
	// Entry that its main or its harness is instrumented.
	Clock, Error, Entry bool
	// UsesArguments says that an instrumented main has parameters.
	UsesArguments bool
	// CanSnapshot says, after Setup.Describe, that the kernel allows ResetSnapshot.
	CanSnapshot bool
}

// WriteSetup prepares the region for a new process.
func (r *Region) WriteSetup(s Setup) {
	shared := r.shared
	shared.first_seal, shared.header_seal = C.FIZZ_SEAL, C.FIZZ_SEAL
	shared.guide_seal, shared.output_seal = C.FIZZ_SEAL, C.FIZZ_SEAL
	shared.hello, shared.new_library[0] = C.struct_fizz_hello{}, 0
	shared.setup = C.struct_fizz_setup{
		source:          C.uint32_t(s.Source),
		reset:           C.uint32_t(s.Reset),
		test_comp:       flag(s.TestComp),
		describe:        flag(s.Describe),
		quiet:           flag(s.Quiet),
		judge:           flag(s.Judge),
		late:            flag(s.Late),
		sites:           C.uint32_t(s.Sites),
		slots:           C.uint32_t(s.Slots),
		exit_after_cut:  flag(s.ExitAfterCut),
		wants_exits:     flag(s.WantsExits),
		wants_cuts:      C.uint32_t(s.WantsCuts),
		depth:           C.uint32_t(s.Depth),
		opens:           flag(s.Opens),
		sets_locale:     flag(s.SetsLocale),
		binds_now:       flag(s.BindsNow),
		wants_libraries: flag(len(s.Libraries) < MaxLibraries),
		sanitizer_start: C.uint32_t(s.Sanitizer.Start),
		sanitizer_end:   C.uint32_t(s.Sanitizer.End),
		enters_main:     flag(s.EntersMain),
		takes_file:      flag(s.TakesFile),
		only_ascii:      flag(s.OnlyASCII),
		max_block_mib:   C.uint32_t(s.MaxBlockMiB),
		symbolizes:      flag(s.Symbolizes),
		word_count:      C.uint32_t(writeWords(shared.words[:], s.Words)),

		confined:           flag(s.Confined),
		counts_allocations: flag(s.CountsAllocations),
		may_skip_waits:     flag(s.MaySkipWaits),
	}
	var staged []string
	for _, each := range s.Staged {
		staged = append(staged, string(each.Kind)+each.Path)
	}
	writeStrings(shared.libraries[:], s.Libraries...)
	writeStrings(shared.staged[:], staged...)
	writeStrings(shared.folder[:], s.Folder)
	writeStrings(shared.input_name[:], s.InputName)
	writeList(&shared.primers, s.Primers)
}

func writeWords(to []C.struct_fizz_word, words [][]byte) (count int) {
	for _, word := range words {
		if count < len(to) && len(word) <= len(to[count].bytes) {
			to[count].size = C.uint8_t(copy(view[byte](&to[count].bytes[0], len(word)), word))
			count++
		}
	}
	return count
}

func writeStrings(chars []C.char, list ...string) {
	copy(view[byte](&chars[0], len(chars)-2), strings.Join(list, "\x00")+"\x00\x00")
}

// ReadHello checks that the target has the same layout, and returns what it said.
func (r *Region) ReadHello() (Hello, error) {
	h := r.shared.hello
	if h.version != Version || h.region_bytes != C.sizeof_struct_fizz_region {
		return Hello{}, ErrVersion
	}
	if h.slots > MaxSlots || h.sites > h.slots || h.extra_pairs > h.slots/2 {
		return Hello{}, ErrCorrupt
	}
	return Hello{
		Bits: 8 * int(h.pointer_bytes), Sites: int(h.sites), Slots: int(h.slots), ExtraPairs: int(h.extra_pairs),
		Main: h.features&C.FIZZ_HAS_MAIN != 0, Harness: h.features&C.FIZZ_HAS_HARNESS != 0,
		Mutator: h.features&C.FIZZ_HAS_MUTATOR != 0, Threads: h.features&C.FIZZ_HAS_THREADS != 0,
		Clock: h.module_flags&C.FIZZ_USES_CLOCK != 0, Error: h.module_flags&C.FIZZ_USES_ERROR != 0,
		Entry: h.module_flags&C.FIZZ_HAS_ENTRY != 0, CrossOver: h.features&C.FIZZ_HAS_CROSS_OVER != 0,
		WarnedAtStart: h.features&C.FIZZ_WARNED_AT_START != 0,
		Loop:          h.features&C.FIZZ_HAS_LOOP != 0, Driver: h.features&C.FIZZ_HAS_DRIVER != 0,
		CanSnapshot: h.features&C.FIZZ_CAN_SNAPSHOT != 0, UsesArguments: h.module_flags&C.FIZZ_USES_ARGUMENTS != 0,
	}, nil
}

// NewLibrary is the instrumented library whose loading ended the target, or "".
func (r *Region) NewLibrary() string { return text(r.shared.new_library[:]) }

// SanitizerSettings has, after Setup.Describe, what each function such as __asan_default_options returns.
func (r *Region) SanitizerSettings() map[string]string {
	settings := map[string]string{}
	all := string(view[byte](&r.shared.options[0], len(r.shared.options)))
	for entry := range strings.SplitSeq(strings.TrimRight(all, "\x00"), "\x00") {
		name, value, _ := strings.Cut(entry, "=")
		settings[name] = value
	}
	return settings
}

func text(chars []C.char) string { return unix.ByteSliceToString(view[byte](&chars[0], len(chars)-1)) }
