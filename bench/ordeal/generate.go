package ordeal

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	// maxFeatures keeps enough programs so plain that they need no snapshot.
	maxFeatures = 4

	headers = `#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <xmmintrin.h>
// No optimiser can see through these.
static volatile int zero;
static void *volatile kept;
`
)

// inputKind is a way for a program to take its four bytes and give them to process.
type inputKind struct {
	name, entry string
	// driver is what a plain build needs besides, and args are the target's arguments.
	driver, args string
}

var inputKinds = []inputKind{
	{name: "nondet", entry: `unsigned char __VERIFIER_nondet_uchar(void);
int main(void) {
  unsigned char data[4];
  for (int i = 0; i < 4; i++) data[i] = __VERIFIER_nondet_uchar();
  process(data);
  return 0;
}`, driver: `#include <stdio.h>
#include <stdlib.h>
unsigned char __VERIFIER_nondet_uchar(void) {
  int c = getchar();
  if (c == EOF) exit(0);
  return c;
}`},
	{name: "harness", entry: `int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  if (size >= 4) process(data);
  return 0;
}`, driver: `#include <stdio.h>
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size);
int main(void) {
  static unsigned char data[4096];
  return LLVMFuzzerTestOneInput(data, fread(data, 1, sizeof data, stdin));
}`},
	{name: "stdin", entry: `int main(void) {
  unsigned char data[4];
  if (fread(data, 1, 4, stdin) == 4) process(data);
  return 0;
}`},
	{name: "file", args: " -- @@", entry: `int main(int argc, char **argv) {
  unsigned char data[4];
  FILE *file = fopen(argv[1], "rb");
  size_t size = fread(data, 1, 4, file);
  fclose(file);
  if (size == 4) process(data);
  return 0;
}`},
}

const noSanitizer = "none"

// sanitizers has nine entries, a number with no factor in common with the others that a seed cycles through.
var sanitizers = []string{noSanitizer, "address", noSanitizer, "undefined", noSanitizer, "memory", "thread", noSanitizer, "leak"}

// specimen is a generated program, and how it is built.
type specimen struct {
	input     inputKind
	sanitizer string
	// wrapped says that fizz-cc builds it, at the given level, and not fizz build.
	wrapped                bool
	level                  int
	static, m32, fortified bool

	features []snippet
	// fault is nil in a correct program.
	fault *snippet
	// trigger is an input that reaches the fault, and benign is one that does not. Both use all features.
	trigger, benign []byte
}

// generate cycles through the kinds of input and the sanitizers, so that a few seeds in a row have all.
func generate(seed uint64) *specimen {
	random := rand.New(rand.NewPCG(seed, 0))
	s := &specimen{input: inputKinds[seed%uint64(len(inputKinds))], sanitizer: sanitizers[seed%uint64(len(sanitizers))]}
	s.wrapped = random.IntN(3) > 0
	if s.wrapped {
		s.level = random.IntN(3)
	}
	s.static = s.wrapped && s.sanitizer == noSanitizer && random.IntN(3) == 0
	s.m32 = slices.Contains([]string{noSanitizer, "address", "undefined"}, s.sanitizer) && random.IntN(4) == 0
	s.fortified = s.level > 0 && s.sanitizer == noSanitizer && random.IntN(2) == 0

	s.features = s.draw(random, features)[:random.IntN(maxFeatures+1)]
	if seed%5 < 3 {
		candidates := s.draw(random, faults)
		// Half the time, a sanitizer gets one of the faults that it is made for.
		own := slices.IndexFunc(candidates, func(f snippet) bool { return slices.Contains(f.sanitizers, s.sanitizer) })
		s.fault = &candidates[own*random.IntN(2)]
	}
	key, value := byte(random.Uint32()), byte(random.Uint32())
	s.trigger = []byte{key, byte(1 + random.IntN(254)), 0xff, value}
	s.benign = []byte{key, s.trigger[1] - 1, 0xff, value}
	return s
}

// draw returns the snippets that suit the specimen, shuffled.
func (s *specimen) draw(random *rand.Rand, all []snippet) []snippet {
	suited := slices.DeleteFunc(slices.Clone(all), func(c snippet) bool {
		return c.sanitizers != nil && !slices.Contains(c.sanitizers, s.sanitizer) || c.suits != nil && !c.suits(s)
	})
	random.Shuffle(len(suited), func(i, j int) { suited[i], suited[j] = suited[j], suited[i] })
	return suited
}

// source has a bit of the third byte turn on each feature, and the first two bytes guard the fault.
func (s *specimen) source() string {
	var definitions, calls strings.Builder
	define := func(c snippet, condition string) {
		fmt.Fprintf(&definitions, "\n%s\nstatic void %s(int value) {\n  %s\n}\n", c.globals, c.name, c.body)
		fmt.Fprintf(&calls, "  if (%s) %s(data[3]);\n", condition, c.name)
	}
	for i, feature := range s.features {
		define(feature, fmt.Sprintf("data[2] & %d", 1<<i))
	}
	fault := snippet{name: "no_fault", body: "zero = 0;"}
	if s.fault != nil {
		fault = *s.fault
	}
	define(fault, fmt.Sprintf("data[0] == %d && data[1] >= %d", s.trigger[0], s.trigger[1]))
	return fmt.Sprintf("%s%s\nstatic void process(const unsigned char *data) {\n%s}\n\n%s\n",
		headers, &definitions, &calls, s.input.entry)
}

// buildCommands make "target" with fizz and "plain" without it.
func (s *specimen) buildCommands() (target, plain string) {
	flags, options := fmt.Sprintf("-O%d", s.level), ""
	if s.sanitizer != noSanitizer {
		flags += " -fsanitize=" + s.sanitizer
		options += " --sanitize " + s.sanitizer
	}
	if s.m32 {
		flags += " -m32"
		options += " --m32"
	}
	if s.static {
		flags += " -static"
	}
	if s.fortified {
		flags += " -D_FORTIFY_SOURCE=2"
	}
	plain = "clang -w " + flags + " -o plain program.c driver.c -lm"
	if s.wrapped {
		return "fizz-cc -w " + flags + " -o target program.c -lm", plain
	}
	return "fizz build" + options + " -o target program.c -- -w", plain
}
