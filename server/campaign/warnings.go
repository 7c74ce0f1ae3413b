package campaign

import (
	"os"
	"slices"

	"fizz/server/results/output"
	"fizz/server/target/executor"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// warn says what will make the campaign slower or less useful than the user may expect.
func (c *campaign) warn() {
	p := c.target.Program
	for _, note := range c.Imports.Notes {
		c.Log.Info(note)
	}
	for _, warning := range c.Imports.Warnings {
		c.Log.Warn(warning)
	}
	if c.kind == executor.Fork && c.Executor == string(executor.Auto) {
		c.Log.Warn("forking for each input, which is much slower, because " + c.target.WhyNotInProcess())
	}
	if !p.Verifier && !c.target.Source.Untyped() && !c.FailAllocations {
		c.Log.Warn("the target reads no input, so there is nothing to search; " +
			"it must call __VERIFIER_nondet_*, define LLVMFuzzerTestOneInput, or read standard input or a file")
	}
	if c.isTask() && c.target.Source == trace.Stdin {
		c.Log.Warn("the task calls no __VERIFIER_nondet_* function, so fizz searches over its standard input; " +
			"a Test-Comp validator gives it none, so there the suite covers only what the empty input does")
	}
	if !slices.ContainsFunc(p.Sites, func(s program.Site) bool { return s.Branches }) && c.target.Source.Untyped() {
		c.Log.Warn("the target has no instrumented branch, so the search is blind; " +
			"if it calls a library, rebuild that with fizz-cc")
	}
	for _, arg := range c.target.Unstaged() {
		c.Log.Warn("the argument " + arg + " names more than fizz copies into the scratch folder, so the target finds nothing there; " +
			"if it must read that, give its absolute path or add --cwd DIR")
	}
	if c.target.WarningsAtStart != nil {
		c.Log.Warn("UBSan reports in the target's start, for which no input is to blame, and will not report those places again; " +
			"mend them first" + quoteStderr(c.target.WarningsAtStart))
	}
	if c.target.OwnMutatorOnly() {
		c.Log.Info("the harness's custom mutator makes all inputs; if it takes any bytes, fizz fuzz --mutators all lets fizz's own search join in")
	}
	if c.target.CustomMutator && c.Strategy == Paper {
		c.Log.Warn("--strategy paper does not use the harness's custom mutator, so the harness must take any bytes")
	}
	if c.target.MissesLoop() {
		c.Log.Info("main does not come to a loop of __AFL_LOOP or HF_ITER with more than one turn, so all of main runs for each input")
	}
	if c.InputName != "" && c.target.SourceAlone() != trace.File {
		c.Log.Warn("--input-name has no effect, because the target takes no file; put @@ where its name goes, after --")
	}
	was := c.history.Target
	if was != "" && was != c.target.Path() {
		c.Log.Warn("the earlier results are those of " + was + "; if that is another program, choose another folder with -o")
	}
	if slices.ContainsFunc(c.Known, func(f output.Finding) bool { return f.Name == "" }) {
		c.warnOfMissingSource()
	}
	if c.Goal == Error && !p.CallsError() {
		c.Log.Warn("the goal is the error, but the target never calls reach_error; use --goal branches to stop once all is covered")
	}
	if c.Strategy == Paper && len(c.Without) > 0 {
		c.Log.Warn("--without has no effect on --strategy paper")
	}
}

func (c *campaign) warnOfMissingSource() {
	for _, path := range c.target.Program.Sources {
		if _, err := os.Stat(path); err != nil {
			c.Log.Warn("cannot read " + path + ", so its findings get other ids, which --known matches only in an output folder; " +
				"keep the sources where they were compiled")
			return
		}
	}
}
