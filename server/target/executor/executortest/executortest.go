// Package executortest runs real targets for tests, and keeps their results.
package executortest

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// Prelude declares what most test programs use. The program after it starts on line 1.
const Prelude = `#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
int __VERIFIER_nondet_int(void);
void reach_error(void);
#define INT __VERIFIER_nondet_int()
// SHOW puts a value into the trace, where executortest.Shown finds it.
#define SHOW(value) do { long long shown = (long long)(value); shown = shown == 0x5ca1ab1e; } while (0)
#line 1
`

// Shown returns the values that a run passed to SHOW.
func Shown(r *trace.Result) []int64 {
	var values []int64
	for _, record := range r.Records {
		if record.Right == 0x5ca1ab1e {
			values = append(values, int64(record.Left))
		}
	}
	return values
}

// Ints is the input that gives these values to __VERIFIER_nondet_int.
func Ints(values ...int32) []byte {
	var input []byte
	for _, v := range values {
		input = binary.LittleEndian.AppendUint32(input, uint32(v))
	}
	return input
}

// Batch traces inputs, with all hits, under limits that only a runaway reaches.
func Batch(inputs ...[]byte) *trace.Batch {
	return &trace.Batch{Inputs: inputs, AllHits: true, Limits: trace.Limits{
		Records: 100_000, Bytes: 4096, Steps: 10_000_000, Time: time.Minute, Memory: 64 << 20,
	}}
}

// Load loads a target.
func Load(t testing.TB, path string) *executor.Target {
	t.Helper()
	target, err := executor.Load(t.Context(), path, nil)
	require.NoError(t, err)
	return target
}

// Start returns an executor that lasts as long as the test.
func Start(t testing.TB, target *executor.Target, kind executor.Kind) *executor.Executor {
	t.Helper()
	kind, err := target.Choose(kind)
	require.NoError(t, err)
	e, err := executor.New(t.Context(), target, kind)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, e.Close()) })
	return e
}

// Run returns a copy of each input's result, or nil where it was not visited.
func Run(t testing.TB, runner trace.Runner, b *trace.Batch) []*trace.Result {
	t.Helper()
	results := make([]*trace.Result, len(b.Inputs))
	require.NoError(t, runner.Run(b, func(i int, r *trace.Result) bool {
		require.Nil(t, results[i], "input %d was visited twice", i)
		c := *r
		c.Input, c.Values, c.Records = clone(r.Input), clone(r.Values), clone(r.Records)
		c.Blob, c.Hits, c.Approaches = clone(r.Blob), clone(r.Hits), clone(r.Approaches)
		results[i] = &c
		return true
	}))
	return results
}

// Conform requires that each runner, which must be new, reports for the batch what a fork for each
// input does, apart from what it tells of its process's past. It returns those results.
func Conform(t testing.TB, target *executor.Target, b *trace.Batch, runners ...trace.Runner) []*trace.Result {
	t.Helper()
	want := Run(t, Start(t, target, executor.Fork), b)
	require.NotEmpty(t, want[0].Records)
	require.NotEmpty(t, want[0].Hits)
	for k, runner := range runners {
		for i, got := range Run(t, runner, b) {
			require.NotNil(t, got, "runner %d, input %d", k, i)
			got.Evidence, got.AfterCut = want[i].Evidence, false
			require.Equal(t, want[i], got, "runner %d, input %d", k, i)
		}
	}
	return want
}

// clone makes all empty slices nil, so that results compare equal.
func clone[T any](s []T) []T {
	if len(s) == 0 {
		return nil
	}
	return slices.Clone(s)
}
