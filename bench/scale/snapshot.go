package scale

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"fizz/bench/proc"
	"fizz/server/results/output"
)

// wordCounter does what command-line programs do before and around their work.
const wordCounter = `#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
static char *name;
__attribute__((constructor)) static void construct(void) { name = strdup("words"); }
int main(int argc, char **argv) {
  setlocale(LC_ALL, "");
  int verbose = 0;
  for (int option; (option = getopt(argc, argv, "v")) != -1;) verbose += option == 'v';
  FILE *file = fopen(argv[optind], "r");
  if (!file) return 2;
  char *line = malloc(256), date[32];
  time_t words = 0;
  while (fgets(line, 256, file))
    for (char *word = strtok(line, " \n"); word; word = strtok(NULL, " \n"))
      words += isalpha((unsigned char)*word) ? 1 : 0;
  strftime(date, sizeof date, "%x", localtime(&words));
  if (verbose) printf("%s: %ld, %s\n", name, (long)words, date);
  free(line);
  return fclose(file);
}
`

// forkLoop runs a program in one child after another, on the same file and without any fuzzer.
const forkLoop = `#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#undef main
int program(int argc, char **argv);
int main(int argc, char **argv) {
  for (int i = 0; i < RUNS; i++) {
    if (!fork()) exit(program(argc, argv));
    wait(NULL);
  }
}
`

// loopRuns take a second or a few.
const loopRuns = 3000

// Snapshot compares fizz on a command-line program with a bare fork loop, with and without ASan. It
// counts the CPU time of all processes, so that a busy machine matters less.
func (l Lab) Snapshot(ctx context.Context) error {
	for name, source := range map[string]string{"words": wordCounter, "loop": forkLoop} {
		if _, err := l.write(name, source); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(l.Dir, "words.txt"), []byte("two words\n"), 0o644); err != nil {
		return err
	}
	return onCores(1, func() error {
		loop, fizz, err := l.wordRates(ctx, "-fno-sanitize=all")
		if err != nil {
			return err
		}
		atLeast("rate of fizz / rate of a bare fork loop", fizz/loop, 10)
		sanitizedLoop, sanitizedFizz, err := l.wordRates(ctx, "-fsanitize=address")
		if err != nil {
			return err
		}
		atLeast("rate of fizz under ASan / rate of the same loop, without ASan", sanitizedFizz/loop, 2)
		atLeast("rate of fizz under ASan / rate of the loop under ASan", sanitizedFizz/sanitizedLoop, 2)
		return nil
	})
}

// wordRates are the runs of wordCounter in a second of CPU time, if it is built with that flag.
func (l Lab) wordRates(ctx context.Context, flag string) (loop, fizz float64, err error) {
	for _, build := range [][]string{
		{"clang", "-O1", flag, "-Dmain=program", "-DRUNS=" + strconv.Itoa(loopRuns), "-o", "loop", "words.c", "loop.c"},
		{l.Fizz, "cc", "-O1", flag, "-o", "words", "words.c"},
	} {
		if _, err := proc.Output(ctx, l.Dir, build...); err != nil {
			return 0, 0, err
		}
	}
	loopTime, err := l.cpuTime(ctx, "env", "ASAN_OPTIONS=detect_leaks=0", "./loop", "-v", "words.txt")
	if err != nil {
		return 0, 0, err
	}
	fuzz := []string{l.Fizz, "fuzz", "words", "-o", "words.out", "--overwrite", "--jobs", "1", "--time", l.Time.String()}
	fuzz = append(fuzz, strings.Fields(l.Flags)...)
	fizzTime, err := l.cpuTime(ctx, append(fuzz, "--", "-v", "@@")...)
	if err != nil {
		return 0, 0, err
	}
	summary, err := output.ReadSummary(filepath.Join(l.Dir, "words.out"))
	if err != nil {
		return 0, 0, err
	}
	loop, fizz = loopRuns/loopTime.Seconds(), float64(summary.Executions)/fizzTime.Seconds()
	fmt.Printf("  with %s: the loop makes %.0f runs a second, and fizz %.0f by the executor %s\n", flag, loop, fizz, summary.Executor)
	return loop, fizz, nil
}

// cpuTime runs a command, and returns what it and all its children took.
func (l Lab) cpuTime(ctx context.Context, args ...string) (time.Duration, error) {
	cmd := proc.Command(ctx, l.Dir, args...)
	if err := cmd.Run(); err != nil {
		return 0, fmt.Errorf("%s: %w", strings.Join(args, " "), err)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}
