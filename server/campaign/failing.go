package campaign

import (
	"cmp"
	"context"

	"fizz/server/search/auto"
	"fizz/server/search/failing"
	"fizz/server/target/executor"
)

// failingJobs is how many jobs make allocations fail. They do it on this machine, so they are the
// local ones, or else the first.
func (j *job) failingJobs() int { return max(j.options.Jobs, 1) }

func (j *job) failsAllocations() bool { return j.options.FailAllocations && j.number < j.failingJobs() }

// searchWithFailures has the plain search take turns with one that makes allocations fail.
func (j *job) searchWithFailures(ctx context.Context, plain auto.Options) (err error) {
	judge, err := executor.New(ctx, j.target, executor.Judge)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(judge.Close(), err) }()
	quick, err := executor.New(ctx, j.target, j.kind)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(quick.Close(), err) }()
	guest := failing.New(j.engine, j.target.Program, failing.Options{
		Plain: plain, Judge: j.meter(judge), Quick: j.meter(quick), Job: j.number, Jobs: j.failingJobs(),
		Offer: j.keeper.OfferFailing, Fails: j.keeper.NoteFailure,
	})
	plain.Guest = guest
	if err := j.engine.Persist(auto.New(j.engine, j.target.Program, plain)); err != nil {
		return err
	}
	return guest.Finish()
}
