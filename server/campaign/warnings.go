package campaign

import (
	"strings"

	"fizz/server/executor"
)

const maxObstaclesShown = 8

// warn says what will make the campaign slower or less useful than the user may expect.
func (c *campaign) warn() {
	p := c.target.Program
	if c.kind == executor.Fork && c.Executor == string(executor.Auto) && !c.target.Source.Untyped() {
		c.Log.Warn("forking for each input, which is much slower, because a reset cannot undo the target's use of: " +
			strings.Join(p.Obstacles[:min(len(p.Obstacles), maxObstaclesShown)], ", "))
	}
	if !p.Verifier && !c.target.Source.Untyped() {
		c.Log.Warn("the target reads no input, so there is nothing to search; " +
			"it must call __VERIFIER_nondet_*, define LLVMFuzzerTestOneInput, or read standard input or a file")
	}
	if c.Goal == Error && !p.CallsError() {
		c.Log.Warn("the goal is the error, but the target never calls reach_error; use --goal branches to stop once all is covered")
	}
	if c.Strategy == Paper && len(c.Without) > 0 {
		c.Log.Warn("--without has no effect on --strategy paper")
	}
}
