package executor_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/executor"
	"fizz/server/target/executor/executortest"
	"fizz/server/target/trace"
)

// Each program shows some state, then changes it by its input.
var statefulPrograms = map[string]string{
	"globals and statics": `
		int zero, seven = 7; char text[] = "abc";
		int next(void) { static int calls = 3; return calls++; }
		int main(void) {
		  int x = INT, unset, row[8];
		  SHOW(zero); SHOW(seven); SHOW(text[1]); SHOW(next()); SHOW(unset); SHOW(row[3]);
		  zero = seven = text[1] = unset = row[3] = x;
		  while (x-- > 0) SHOW(next() + INT);
		}`,
	"tracked pages": `
		int big[1 << 18] = {1, 2, 3}, blank[1 << 18];
		int main(void) {
		  int x = INT;
		  for (int i = 0; i < 8; i++) SHOW(big[i << 15] + blank[i << 15]);
		  big[x << 15] += 5; blank[x << 15] = INT;
		  if (x == 3) memset(blank, 1, sizeof blank);
		  if (x == 4) ((void (*)(void))&big[x << 15])();
		}`,
	"heap": `
		int main(void) {
		  int x = INT, *p = malloc(40), *q = calloc(100000 * x + 1, 4);
		  SHOW(p); SHOW(p[2]); SHOW(q[100000 * x]);
		  p[2] = q[100000 * x] = x + 1;
		  if (x & 1) free(q);
		  p = realloc(p, 4000);
		  SHOW(p[2]); SHOW(strdup("text"));
		  if (x == 6) { free(p); free(p); }
		}`,
	"rand and errno": `
		int main(void) {
		  int x = INT;
		  SHOW(errno); SHOW(rand());
		  if (x & 1) srand(x);
		  SHOW(rand()); SHOW(strtol("99999999999999999999", 0, 10));
		}`,
	"rounding mode": `
		#include <fenv.h>
		int main(void) {
		  volatile float one = 1, three = 3;
		  int x = INT;
		  SHOW(fegetround()); SHOW(fetestexcept(FE_ALL_EXCEPT));
		  float third = one / three;
		  SHOW(third < 0.33333334f);
		  fesetround(x & 1 ? FE_DOWNWARD : FE_UPWARD);
		  if (x == 3) abort();
		}`,
	"results left on the x87": `
		double half(void) { return 0.5; }
		int main(void) {
		  int x = INT;
		  ((int (*)(void))half)();
		  SHOW(half() * x * 2);
		}`,
	"exit, abort and longjmp": `
		#include <setjmp.h>
		jmp_buf back; int depth;
		void dive(int x) {
		  if (++depth < 4) dive(x);
		  if (x == 0) exit(3);
		  if (x == 1) abort();
		  if (x == 2) longjmp(back, 1);
		  if (x == 3) _Exit(0);
		  if (x == 4) reach_error();
		  assert(x != 5);
		}
		int main(void) { int x = INT; if (!setjmp(back)) dive(x); SHOW(depth + INT); }`,
}

func TestExecutorsConform(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	var inputs [][]byte
	for i := range int32(24) {
		inputs = append(inputs, ints(i*3%8, random.Int32N(100)))
	}
	b := batch(inputs...)
	b.Padding, b.Seed = trace.PadMixed, 5
	for name, source := range statefulPrograms {
		t.Run(name, func(t *testing.T) {
			onBothWidths(t, source, func(t *testing.T, target *executor.Target) {
				executortest.Conform(t, target, b, start(t, target, executor.InProcess))
			})
		})
	}
}

// The batch is longer than one exchange, and than one epoch of page tracking.
func TestLongBatchStaysClean(t *testing.T) {
	const source = `int big[1 << 16]; int main(void) { int x = INT; SHOW(big[x % 64 << 10]++ + x); }`
	onBothWidths(t, source, func(t *testing.T, target *executor.Target) {
		b := batch()
		for i := range int32(9000) {
			b.Inputs = append(b.Inputs, ints(i))
		}
		e := start(t, target, executor.InProcess)
		for i, r := range run(t, e, b) {
			require.Equal(t, []int64{int64(i)}, shown(r))
		}
		require.EqualValues(t, 9000, e.Spent().Executions)
	})
}
