package scale

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"fizz/bench/proc"
	"fizz/bench/task"
)

// aloneDriver runs a program for a second, changing one of eight values each time as a fuzzer
// would, and prints its rate.
const aloneDriver = `#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#undef main
static int values[8];
static unsigned next;
int __VERIFIER_nondet_int(void) { return values[next++ % 8]; }
int program(void);
int main(void) {
  long runs = 0;
  while (clock() < CLOCKS_PER_SEC)
    for (int i = 0; i < 100; i++, runs++) {
      values[rand() % 8] = rand() % 8000;
      program();
    }
  printf("%ld\n", runs);
}
`

// rateAlone is the rate of a generated program without any fuzzer or instrumentation. A processor
// runs a larger program more slowly for each instruction, and this shows by how much.
func (l Lab) rateAlone(ctx context.Context, t task.Task) (rate float64, err error) {
	if err := os.WriteFile(filepath.Join(l.Dir, "alone.c"), []byte(aloneDriver), 0o644); err != nil {
		return 0, err
	}
	err = onCores(1, func() error {
		compile := append([]string{"clang", "-Dmain=program", "-o", "alone", "alone.c"}, t.Source()...)
		if _, err := proc.Output(ctx, l.Dir, compile...); err != nil {
			return err
		}
		out, err := proc.Output(ctx, l.Dir, "./alone")
		if err == nil {
			rate, err = strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
		}
		return err
	})
	return rate, err
}
