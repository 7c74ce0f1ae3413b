package campaign

import (
	"time"

	"fizz/server/build"
	"fizz/server/results/ledger"
	"fizz/server/results/output"
	"fizz/server/target/abi"
	"fizz/server/target/sanitizer"
)

// writeLedger is called about once a second, and a last time when the suite is final.
func (c *campaign) writeLedger(final bool) error {
	if !final && !c.ledger.Due() {
		return nil
	}
	return c.ledger.Save(c.Output, c.ledgerState(), final)
}

func (c *campaign) ledgerState() *ledger.Campaign {
	state := &ledger.Campaign{File: c.ledgerFile, Covered: c.keeper.Covered(), Seconds: time.Since(c.start).Seconds()}
	for _, t := range c.keeper.Tests() {
		state.Tests = append(state.Tests, ledger.Test{
			LedgerTest: output.LedgerTest{File: t.File, Input: t.Input, Unclean: !t.Clean}, Goals: t.Goals,
		})
	}
	return state
}

func (c *campaign) ledgerFile() *output.Ledger {
	file := &output.Ledger{
		Target: c.target.Path(), Args: c.Args, Flags: c.compilerFlags(),
		Bits: c.target.Program.Bits, Input: c.target.SourceAlone().String(),
	}
	for _, stub := range build.Stubs(c.target.Path()) {
		file.Stubs = append(file.Stubs, output.LedgerStub(stub))
	}
	return file
}

// compilerFlags are those that another compiler needs. Of a target from fizz-cc, only the
// sanitizers are known.
func (c *campaign) compilerFlags() []string {
	flags := build.Flags(c.target.Path())
	if len(flags) > 0 {
		return flags
	}
	// The first runtime contains the others, but for UBSan's, which all contain.
	if c.target.Sanitizers.Has(func(s sanitizer.Sanitizer) bool { return s.HasHeap }) {
		flags = append(flags, "-fsanitize="+c.target.Sanitizers.Set[0].Name)
	}
	if c.target.Program.Needs.Uses(abi.ChecksUndefined) {
		flags = append(flags, "-fsanitize=undefined")
	}
	return flags
}
