package libfuzzer

import (
	"context"
	"errors"
	"time"

	"fizz/server/results/triage"
	"fizz/server/target/executor"
)

// player runs given inputs, without fizz's shortcuts.
type player struct {
	job      *job
	kind     executor.Kind
	target   *executor.Target
	examiner *triage.Examiner
}

func (j *job) newPlayer(ctx context.Context, kind executor.Kind) (p *player, err error) {
	p = &player{job: j, kind: kind}
	if p.target, err = executor.Open(ctx, j.command()); err != nil {
		return nil, err
	}
	p.examiner, err = triage.NewExaminerOf(ctx, p.target, kind)
	return p, err
}

func (p *player) close() {
	if p.examiner != nil {
		_ = p.examiner.Close() // nothing is left to lose
	}
}

// play returns the input's failure, or nil. It prints what the target could not print itself.
func (p *player) play(ctx context.Context, input []byte) (*failure, error) {
	for {
		began := time.Now()
		run, err := p.examiner.Examine(triage.Sequence{input}, p.job.limits())
		if errors.Is(err, executor.ErrNewLibrary) {
			err = p.reload(ctx)
			if err == nil {
				continue
			}
		}
		if err != nil {
			return nil, err
		}
		p.job.stats.noteRun(time.Since(began))
		if p.kind == executor.Shown && p.job.hidesStderr() && len(run.Report) > 0 {
			p.job.printf("%s", run.Report)
		}
		if run.LeaksUnchecked && len(run.Report) > 0 {
			p.job.printf("WARNING: %s", triage.UncheckedLeaks(&run.Result))
		}
		return p.job.failureOf(run), nil
	}
}

func (p *player) reload(ctx context.Context) error {
	target, err := p.target.Reload(ctx)
	if err != nil {
		return err
	}
	examiner, err := triage.NewExaminerOf(ctx, target, p.kind)
	if err != nil {
		return err
	}
	p.target, p.examiner, err = target, examiner, p.examiner.Close()
	return err
}
