package scale

import (
	"context"
	"fmt"
	"path/filepath"

	"fizz/bench/proc"
	"fizz/bench/tool"
)

// idleConditions have two outcomes each, which makes more than SQLite has.
const idleConditions = 100_000

// smallHarness calls idle behind a branch that nothing can take. It links without idle too.
const smallHarness = `#include <stddef.h>
#include <stdint.h>
int never, total;
__attribute__((weak)) void idle(void) {}
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (never) idle();
  for (size_t i = 0; i < size && i < 16; i++) {
    if (data[i] == 'a' + i) total += 3;
    else if (data[i] > 200) total ^= data[i];
  }
  return 0;
}
`

// idleProgram defines idle, which calls functions that have that many conditions in all.
func idleProgram(conditions int) string {
	const perFunction = 100
	var functions, calls []byte
	for first := 0; first < conditions; first += perFunction {
		calls = fmt.Appendf(calls, "  from%d();\n", first)
		functions = fmt.Appendf(functions, "void from%d(void) {\n", first)
		for i := range perFunction {
			functions = fmt.Appendf(functions, "  if (total == %d) total++;\n", i)
		}
		functions = append(functions, "}\n"...)
	}
	return fmt.Sprintf("extern int total;\n%svoid idle(void) {\n%s}\n", functions, calls)
}

// Idle compares a small harness that is linked with much code that never runs to the harness alone.
func (l Lab) Idle(ctx context.Context) error {
	harness, err := l.write("harness", smallHarness)
	if err != nil {
		return err
	}
	idle, err := l.write("idle", idleProgram(idleConditions))
	if err != nil {
		return err
	}
	fizz := l.fizz(1)
	compiler, err := fizz.Compiler()
	if err != nil {
		return err
	}
	// Code that never runs gains nothing from the optimiser, which would take minutes.
	if _, err := proc.Output(ctx, l.Dir, compiler.C, "-O0", "-c", idle.Path, "-o", "idle.o"); err != nil {
		return err
	}
	fuzz := func(name string, objects ...string) (tool.Outcome, error) {
		return l.measure(ctx, fizz, name, &tool.Bytes{}, 1, func(dir string) (string, error) {
			target := filepath.Join(dir, "target")
			command := []string{compiler.C, "-O2", "-fsanitize=fuzzer", "-o", target, harness.Path}
			_, err := proc.Output(ctx, l.Dir, append(command, objects...)...)
			return target, err
		})
	}
	alone, err := fuzz("harness")
	if err != nil {
		return err
	}
	linked, err := fuzz("harness-and-idle", "idle.o")
	if err != nil {
		return err
	}
	atLeast(fmt.Sprintf("rate with %d idle branch outcomes / rate alone", 2*idleConditions), linked.Rate()/alone.Rate(), 0.7)
	return nil
}
