package driver

import (
	"cmp"
	"context"
	"time"

	"fizz/server/target/executor"
	"fizz/server/target/trace"
	"fizz/server/unit/plan"
)

// limits end a run that would make no unit test. The steps allow a pass over the largest buffer.
var limits = trace.Limits{Records: 60_000, Steps: 60_000, Depth: 400, Bytes: 1 << 20, Time: 5 * time.Second, Memory: 1 << 30}

// usualJunk leads nowhere as a pointer, and stands out as a number.
const usualJunk = 0xa5

// Runner runs tests in one process. It is for one goroutine.
type Runner struct {
	*Driver
	executor *executor.Executor
	script   script
	inputs   [][]byte
	outcome  Outcome
}

// With calls use with a new runner, whose runs fail once ctx is done.
func (d *Driver) With(ctx context.Context, use func(*Runner) error) error {
	e, err := executor.New(ctx, d.target, executor.InProcess)
	if err != nil {
		return err
	}
	return cmp.Or(use(&Runner{Driver: d, executor: e}), e.Close())
}

// Run runs tests in order, until visit returns false. An outcome is valid only during its visit.
func (r *Runner) Run(tests []*plan.Value, visit func(i int, o *Outcome) bool) error {
	return r.RunWithin(limits.Steps, tests, visit)
}

// RunWithin is Run with a lower limit on steps.
func (r *Runner) RunWithin(steps uint64, tests []*plan.Value, visit func(i int, o *Outcome) bool) error {
	lower := limits
	lower.Steps = min(steps, limits.Steps)
	return r.run(tests, func(int) variant { return variant{junk: usualJunk} }, lower, visit)
}

func (r *Runner) run(tests []*plan.Value, variantOf func(int) variant, limits trace.Limits, visit func(int, *Outcome) bool) error {
	for i, test := range tests {
		if i == len(r.inputs) {
			r.inputs = append(r.inputs, nil)
		}
		r.inputs[i] = r.script.encode(test, variantOf(i), r.inputs[i])
	}
	if len(tests) == 0 {
		return nil
	}
	batch := trace.Batch{Inputs: r.inputs[:len(tests)], Limits: limits, Mode: trace.Trace, Analysis: "unit"}
	return r.executor.Run(&batch, func(i int, result *trace.Result) bool {
		r.read(result)
		if number := r.outcome.block; number != none {
			r.script.encode(tests[i], variant{}, nil)
			if number >= 0 && number < len(r.script.owners) {
				r.outcome.Buffer = r.script.owners[number]
			}
		}
		return visit(i, &r.outcome)
	})
}
