package triage

import (
	"context"
	"errors"
	"sync"

	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// confirmer runs the target to check what a search saw, and gives the outcome to the keeper. It is
// for one goroutine at a time. It never takes the keeper's lock: each method of the keeper that it
// calls takes that lock for itself, so no one waits for the keeper while the target runs.
type confirmer struct {
	keeper *Keeper
	target *executor.Target
	// Kept inputs are many, so forks of an untouched process judge them. Findings are confirmed by
	// spawns, which start a new process for each run and give its standard error.
	forks, spawns *Examiner
}

func (k *Keeper) newConfirmer(ctx context.Context) (*confirmer, error) {
	forks, err := newExaminer(ctx, k.target, executor.Judge, &k.symbols)
	if err != nil {
		return nil, err
	}
	spawns, err := newExaminer(ctx, k.target, executor.Spawn, &k.symbols)
	if err != nil {
		return nil, errors.Join(err, forks.Close())
	}
	return &confirmer{keeper: k, target: k.target, forks: forks, spawns: spawns}, nil
}

func (c *confirmer) close() error { return errors.Join(c.forks.Close(), c.spawns.Close()) }

func (c *confirmer) priming(limits trace.Limits) executor.Priming {
	const witnesses = 4 // a guess
	novel := c.keeper.novelInputs()
	return executor.Priming{
		Witnesses: novel[max(len(novel)-witnesses, 0):],
		Judge:     c.forks.Executor, Limits: limits,
		Crashed: func(r *trace.Result) error { return c.considerFindings(r, false, true) },
	}
}

// Each confirmer costs the memory of two more target processes, so many jobs share a few.
const maxConfirmers = 4

// confirmerPool lends confirmers to the jobs. It makes another only when all are in use.
type confirmerPool struct {
	create func() (*confirmer, error)
	// lent holds a token for each confirmer in use.
	lent chan struct{}

	mu   sync.Mutex
	idle []*confirmer
}

// use calls work with a confirmer that no one else has meanwhile.
func (p *confirmerPool) use(work func(*confirmer) error) error {
	p.lent <- struct{}{}
	defer func() { <-p.lent }()
	c, err := p.take()
	if err != nil {
		return err
	}
	defer p.giveBack(c)
	return work(c)
}

func (p *confirmerPool) take() (*confirmer, error) {
	p.mu.Lock()
	last := len(p.idle) - 1
	if last < 0 {
		p.mu.Unlock()
		return p.create()
	}
	defer p.mu.Unlock()
	c := p.idle[last]
	p.idle = p.idle[:last]
	return c, nil
}

func (p *confirmerPool) giveBack(c *confirmer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
}

// close must come after the last use.
func (p *confirmerPool) close() (err error) {
	for _, c := range p.idle {
		err = errors.Join(err, c.close())
	}
	return err
}
