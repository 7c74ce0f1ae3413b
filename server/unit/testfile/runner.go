package testfile

import (
	"fmt"
	"strings"
)

// The lines that a file of tests prints begin with these, before a test's name.
const (
	PassedMark = "ok   "
	FailedMark = "FAIL "
)

const forkingRun = `
// Each test has a process of its own, which starts with the code's first state.
#include <stdio.h>
#undef exit
#undef fflush
#undef fork
#undef waitpid
void exit(int);
int fflush(FILE *), fork(void), waitpid(int, int *, int);
static void unit_run(void (*unit_test)(void)) {
  fflush(NULL);
%s  unit_failed = 0;
  int unit_child = fork();
  if (unit_child == 0) {
    unit_test();
%s    exit(unit_failed);
  }
  if (unit_child < 0 || waitpid(unit_child, &unit_failed, 0) < 0) unit_failed = 1;
}
`

const mainFunction = `
int main(int argc, char **argv) {
  int unit_runs = 0, unit_failures = 0;
  for (size_t unit_i = 0; unit_i < sizeof unit_tests / sizeof *unit_tests; unit_i++) {
    int unit_chosen = argc < 2;
    for (int unit_k = 1; unit_k < argc; unit_k++)
      unit_chosen |= unit_equal(argv[unit_k], unit_tests[unit_i].unit_name);
    if (!unit_chosen) continue;
    unit_run(unit_tests[unit_i].unit_test);
    (printf)("%s%s\n", unit_failed ? "` + FailedMark + `" : "` + PassedMark + `", unit_tests[unit_i].unit_name);
    unit_runs++;
    unit_failures += unit_failed != 0;
  }
  (printf)("%d passed, %d failed\n", unit_runs - unit_failures, unit_failures);
  return unit_failures > 0 || unit_runs == 0;
}
`

// runner returns the table of the cases, and the main that runs them.
func (f *File) runner() string {
	var b strings.Builder
	b.WriteString("\n#define UNIT_TEST(name) {#name, name}\nstatic const struct {\n  const char *unit_name;\n  void (*unit_test)(void);\n} unit_tests[] = {\n")
	for _, c := range f.Cases {
		fmt.Fprintf(&b, "    UNIT_TEST(%s),\n", c.Name)
	}
	b.WriteString("};\n")
	release := ""
	if f.Plan.Live != nil {
		release = "  while (unit_live_blocks > 0) unit_free(unit_blocks[0]);\n"
	}
	if f.forks() {
		fmt.Fprintf(&b, forkingRun, f.resets(), strings.Replace(release, "while", "  while", 1))
	} else {
		fmt.Fprintf(&b, "\nstatic void unit_run(void (*unit_test)(void)) {\n%s  unit_failed = 0;\n  unit_test();\n%s}\n", f.resets(), release)
	}
	return b.String() + mainFunction
}

// resets returns the statements that give each test the globals that the first one had.
func (f *File) resets() string {
	var b strings.Builder
	for _, g := range f.Plan.Globals {
		if g != f.Plan.Live {
			fmt.Fprintf(&b, "  RESET_GLOBAL(%s);\n", g.Name)
		}
	}
	if b.Len() == 0 {
		return ""
	}
	return "  static int unit_first = 1;\n" + b.String() + "  unit_first = 0;\n"
}
