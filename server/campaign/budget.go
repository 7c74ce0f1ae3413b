package campaign

import (
	"sync"

	"fizz/server/search/engine"
	"fizz/server/target/trace"
)

// budget is the executions that jobs may still make between them.
type budget struct {
	mu   sync.Mutex
	left uint64
}

func (b *budget) take(wanted uint64) (got uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	got = min(wanted, b.left)
	b.left -= got
	return got
}

func (b *budget) giveBack(unused uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.left += unused
}

// metered is an executor that draws on a budget.
type metered struct {
	engine.Executor
	budget *budget
}

func (m metered) Run(b *trace.Batch, visit trace.Visit) error {
	got, before := m.budget.take(uint64(len(b.Inputs))), m.Spent().Executions
	batch := *b
	batch.Inputs = b.Inputs[:got]
	err := m.Executor.Run(&batch, visit)
	m.budget.giveBack(got - min(got, m.Spent().Executions-before))
	if err == nil && len(batch.Inputs) < len(b.Inputs) {
		return engine.ErrSpent
	}
	return err
}
