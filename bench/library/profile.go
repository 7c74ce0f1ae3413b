package library

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"fizz/bench/proc"
)

// perfRecord samples by a timer, since a virtual machine often has no hardware counters.
var perfRecord = []string{
	"perf", "record", "--quiet", "--no-buildid", "--no-bpf-event", "--event=cpu-clock", "--freq=1000", "--output=perf.data", "--",
}

// systemLibrary matches the shared libraries that a subject uses with or without a fuzzer.
var systemLibrary = regexp.MustCompile(`^(libc|libm|libz|libstdc\+\+|libgcc_s)\.so`)

// padding matches the spaces with which perf fills its columns.
var padding = regexp.MustCompile(`(?m) *(^|;|$) *`)

// perfWorks reports whether perf is installed and may sample the kernel, without which the shares
// would be too high.
func perfWorks(ctx context.Context, dir string) bool {
	_, err := proc.Output(ctx, dir, "perf", "stat", "--event=cpu-clock:k", "true")
	return err == nil
}

// ownShare returns the percentage of the samples in dir that fell in the subject's code or a
// system library. It leaves the whole profile there, in profile.txt.
func ownShare(ctx context.Context, dir string, b build) (float64, error) {
	symbols, err := proc.Output(ctx, dir, append([]string{"nm", "--defined-only", "--format=just-symbols"}, b.objects...)...)
	if err != nil {
		return 0, err
	}
	profile, err := proc.Output(ctx, dir, "perf", "report", "--input=perf.data", "--stdio", "--quiet", "--no-demangle",
		"--show-nr-samples", "--sort=comm,dso,symbol", "--field-separator=;")
	if err != nil {
		return 0, err
	}
	profile = padding.ReplaceAll(profile, []byte("$1"))
	if err := os.WriteFile(filepath.Join(dir, "profile.txt"), profile, 0o644); err != nil {
		return 0, err
	}
	return shareOf(string(profile), strings.Fields(string(symbols)))
}

// shareOf tells the subject's code by its symbols, since the fuzzer's runtime is in the same file.
// What fizz's pass adds to the subject's objects does not count as the subject's.
func shareOf(profile string, symbols []string) (float64, error) {
	defined := map[string]bool{}
	for _, symbol := range symbols {
		defined[symbol] = !strings.HasPrefix(symbol, "__fizz")
	}
	var own, all int
	for line := range strings.Lines(profile) {
		// The percentage, the samples, the process, the file and the symbol.
		fields := strings.Split(strings.TrimSpace(line), ";")
		if len(fields) < 5 {
			continue
		}
		samples, err := strconv.Atoi(fields[1])
		if err != nil {
			return 0, err
		}
		process, file, symbol := fields[2], fields[3], strings.TrimPrefix(fields[4], "[.] ")
		all += samples
		if file == "target" && defined[symbol] || process == "target" && systemLibrary.MatchString(file) {
			own += samples
		}
	}
	if all == 0 {
		return 0, errors.New("perf recorded no samples")
	}
	return 100 * float64(own) / float64(all), nil
}
