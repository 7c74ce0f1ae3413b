package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"fizz/server/build"
	"fizz/server/build/cc"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

const (
	sourceName      = "harness.c"
	sanitizedTarget = "sanitized"
	works           = "built and ran"

	// The harness reads past the end of its input if the first byte is 'Z'.
	harness = `#include <stddef.h>
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  volatile char byte = size && data[0] == 'Z' ? data[size] : 0;
  return byte & 0;
}
`
	library = `#include <string>
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  return std::string(data, size).at(0) == 'Z';
}
`
	harmless, overflowing = "A", "Z"
)

func (d *doctor) plain(ctx context.Context) (string, error) {
	return works, d.buildAndRun(ctx, build.Options{Output: d.path("plain")})
}

func (d *doctor) narrow(ctx context.Context) (string, error) {
	return works, d.buildAndRun(ctx, build.Options{Output: d.path("narrow"), M32: true})
}

func (d *doctor) sanitized(ctx context.Context) (string, error) {
	return "ASan and UBSan " + works, d.buildAndRun(ctx,
		build.Options{Output: d.path(sanitizedTarget), Sanitize: []string{"address", "undefined"}})
}

func (d *doctor) buildAndRun(ctx context.Context, o build.Options) error {
	o.Files, o.Clang, o.Lib = []string{d.path(sourceName)}, d.tools.Clang, d.lib
	if err := os.WriteFile(o.Files[0], []byte(harness), 0o600); err != nil {
		return err
	}
	if err := build.Run(ctx, o); err != nil {
		return err
	}
	return run(ctx, o.Output)
}

func (d *doctor) wrapped(ctx context.Context) (string, error) {
	for _, args := range [][]string{
		{"-shared", "-fPIC", "-x", "c++", "-", "-o", d.path("library.so")},
		{"-fsanitize=fuzzer", d.path("library.so"), "-o", d.path("wrapped")},
	} {
		cmd, err := cc.Command(ctx, append(args, "--clang="+d.tools.Clang), true, d.lib)
		if err != nil {
			return "", err
		}
		cmd.Stdin = strings.NewReader(library)
		if out, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("cannot build C++: %w; install its library (on Debian: apt install g++)\n%s", err, out)
		}
	}
	return works, run(ctx, d.path("wrapped"))
}

// run checks that a target starts, and reports the comparison of its input.
func run(ctx context.Context, path string) error {
	target, err := executor.Load(ctx, path, nil)
	if err != nil {
		return err
	}
	runner, err := executor.New(ctx, target, executor.InProcess)
	if err != nil {
		return err
	}
	defer runner.Close() //nolint:errcheck // the result of the check is already known
	seen := false
	limits := trace.Limits{Records: 1000, Bytes: 16, Steps: 1 << 20, Time: time.Minute, Memory: 1 << 30}
	err = runner.Run(&trace.Batch{Inputs: [][]byte{[]byte(harmless)}, Limits: limits}, func(_ int, r *trace.Result) bool {
		seen = r.Ending == trace.Normal && slices.ContainsFunc(r.Records, func(c trace.Record) bool {
			return c.Left == uint64(harmless[0]) && c.Right == uint64(overflowing[0])
		})
		return true
	})
	if err == nil && !seen {
		return errors.New("a target did not report its comparison; rebuild fizz with make clean all")
	}
	return err
}
