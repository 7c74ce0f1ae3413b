package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"fizz/server/build/files"
	"fizz/server/target/trace"
)

// maxLedger is far above the ledger of a program with all the sites that fizz allows.
const maxLedger = 2 << 30

// Ledger is the content of ledger.json: how each outcome was covered, or how close the search came.
// Its parts name one another by number. Those that may be absent count from 1.
type Ledger struct {
	Format int      `json:"format"`
	Target string   `json:"target"`
	Args   []string `json:"args,omitempty"`
	// Flags are those that another compiler needs for the program.
	Flags []string     `json:"flags,omitempty"`
	Stubs []LedgerStub `json:"stubs,omitempty"`
	Bits  int          `json:"bits"`
	// Input is as in Summary.
	Input string `json:"input"`
	// Build identifies the target's executable.
	Build   string         `json:"build"`
	Sources []LedgerSource `json:"sources"`
	Sites   []LedgerSite   `json:"sites"`
	Tests   []LedgerTest   `json:"tests"`
	Inputs  []LedgerInput  `json:"inputs"`
	// Functions and Steps are absent in the ledger of the first release.
	Functions []LedgerFunction `json:"functions,omitempty"`
	Steps     []LedgerStep     `json:"steps,omitempty"`
}

// LedgerStub is a build.Stub: a symbol that only fizz build defines.
type LedgerStub struct {
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	Bytes uint64 `json:"bytes"`
}

// LedgerSource is a file of the program.
type LedgerSource struct {
	Path string `json:"path"`
	// Unit says that the compiler was given this file.
	Unit bool `json:"unit,omitempty"`
	// Text need not be UTF-8. Note says why it is missing, or why it may not fit the sites.
	Text []byte `json:"text,omitempty"`
	Note string `json:"note,omitempty"`
}

// The roles of a LedgerSite, as abi.Role numbers them.
const (
	RoleCondition = "condition"
	RoleFault     = "fault"
	RoleBranch    = "branch"
	RoleError     = "error"
	RoleLoop      = "loop"
	RoleHazard    = "hazard"
)

// The signs of a LedgerSite's operands.
const (
	SignSigned   = "signed"
	SignUnsigned = "unsigned"
)

// LedgerSite is a program.Site and what became of it.
type LedgerSite struct {
	Role      string          `json:"role"`
	Source    int             `json:"source,omitempty"`
	Function  string          `json:"function,omitempty"`
	Line      int             `json:"line"`
	Column    int             `json:"column"`
	Operands  trace.Operands  `json:"operands,omitempty"`
	Predicate trace.Predicate `json:"predicate,omitempty"`
	Branches  bool            `json:"branches,omitempty"`
	Case      bool            `json:"case,omitempty"`
	Pointers  bool            `json:"pointers,omitempty"`
	// The fields from here to Width are what the pass could tell of the operands. Where one is absent,
	// as in the ledger of an older fizz, nothing is known.
	Strings       bool   `json:"strings,omitempty"`
	LeftConstant  bool   `json:"left_constant,omitempty"`
	RightConstant bool   `json:"right_constant,omitempty"`
	Sign          string `json:"sign,omitempty"`
	Width         uint8  `json:"width,omitempty"`
	// Guard is, for a site that no run reached, 1 + the number of the nearest missed outcome that
	// leads to it. Without GuardCertain, the way there may depend on the value of a function pointer.
	Guard        int  `json:"guard,omitempty"`
	GuardCertain bool `json:"guard_certain,omitempty"`
	// Outcomes has false first.
	Outcomes [2]LedgerOutcome `json:"outcomes,omitzero"`
}

// Reached reports whether any run came to the site.
func (s *LedgerSite) Reached() bool { return s.Outcomes[0].Covered || s.Outcomes[1].Covered }

// IsShown is false for the sites that only serve the search, and stand for no test in the source.
func (s *LedgerSite) IsShown() bool { return s.Role != RoleLoop && s.Role != RoleHazard }

// LedgerOutcome is one outcome of a site.
type LedgerOutcome struct {
	Covered bool `json:"covered,omitempty"`
	// Test is the best test that covers it, from 1.
	Test int `json:"test,omitempty"`
	// Input, from 1, is the first that had it or else the one that came closest. Analysis made that
	// input, Seconds into the campaign.
	Input    int     `json:"input,omitempty"`
	Analysis string  `json:"analysis,omitempty"`
	Seconds  float32 `json:"seconds,omitempty"`
	// Left and Right are the closest operands: little-endian numbers, or the compared buffers.
	Left  []byte `json:"left,omitempty"`
	Right []byte `json:"right,omitempty"`
	// Advances counts the runs that came closer than all before them.
	Advances uint32 `json:"advances,omitempty"`
	// Attempts counts the solver's, which took Executions in all.
	Attempts   uint32 `json:"attempts,omitempty"`
	Executions uint64 `json:"executions,omitempty"`
}

// LedgerTest is a test of the suite.
type LedgerTest struct {
	// File is its name in test-suite/, if there is a suite, and Input its name in corpus/.
	File  string `json:"file,omitempty"`
	Input string `json:"input,omitempty"`
	// Unclean says that it crashed or ran into a limit.
	Unclean bool `json:"unclean,omitempty"`
}

// LedgerInput is the beginning of an input.
type LedgerInput struct {
	Size  int    `json:"size"`
	Bytes []byte `json:"bytes,omitempty"`
	// Types has the trace.Type of each value in Bytes, unless all are untyped.
	Types []byte `json:"types,omitempty"`
}

// WriteLedger replaces ledger.json.
func (d *Dir) WriteLedger(l *Ledger) error {
	l.Format = Format
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return d.write(LedgerFile, data, 0o666)
}

// ReadLedger reads the ledger of an output folder, and returns nil if it has none.
func ReadLedger(dir string) (*Ledger, error) {
	data, err := files.Read(filepath.Join(dir, LedgerFile), maxLedger)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var l Ledger
	if err := json.Unmarshal(data, &l); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", LedgerFile, err)
	}
	if l.Format != Format {
		return nil, fmt.Errorf("%s has format %d, and this fizz reads format %d", LedgerFile, l.Format, Format)
	}
	if slices.ContainsFunc(l.Sites, l.badSite) || slices.ContainsFunc(l.Inputs, badInput) || l.badCourse() {
		return nil, fmt.Errorf("%s is damaged: its parts do not fit together", LedgerFile)
	}
	return &l, nil
}

func (l *Ledger) badSite(s LedgerSite) bool {
	for _, o := range s.Outcomes {
		if uint(o.Test) > uint(len(l.Tests)) || uint(o.Input) > uint(len(l.Inputs)) || len(o.Left) != len(o.Right) {
			return true
		}
		wide := s.Operands >= trace.WideSigned
		n := len(o.Left)
		if n > 0 && s.Operands != trace.Buffers && (wide && n != trace.WideBytes || !wide && n != 8) {
			return true
		}
	}
	return uint(s.Source) >= uint(len(l.Sources)) || uint(s.Guard) > uint(2*len(l.Sites)) ||
		s.Operands >= trace.OperandsCount || s.Predicate >= trace.PredicateCount
}

func badInput(in LedgerInput) bool {
	size := 0
	for _, t := range in.Types {
		if trace.Type(t) >= trace.TypeCount {
			return true
		}
		size += trace.Type(t).Size()
	}
	return size > len(in.Bytes)
}
