package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// needsLongInputs has conditions for the solver and the hints, and no input that trimming can shorten.
const needsLongInputs = `#include <stddef.h>
#include <string.h>
volatile int sink;
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  if (size < 900000) return 0;
  unsigned first, last;
  memcpy(&first, data, 4);
  memcpy(&last, data + size - 4, 4);
  if (first == 0x12345678) sink++;
  if ((last ^ last >> 7) * last == 0x7654321) sink++;
  for (int i = 0; i < 64; i++) if (data[i * 1000] == i) sink++;
  return 0;
}`

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMemory runs fizz and returns the most MiB that it had resident. The figure of wait4 would
// not do, since it starts from that of the test's own process.
func peakMemory(t *testing.T, line string) (peak int) {
	var said strings.Builder
	cmd := command(t, line)
	cmd.Stderr = &said
	require.NoError(t, cmd.Start())
	for {
		time.Sleep(5 * time.Millisecond)
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		require.NoError(t, err)
		mark := highWaterMark.FindSubmatch(status)
		if mark == nil { // it has ended
			require.NoError(t, cmd.Wait(), &said)
			return peak >> 10
		}
		peak, err = strconv.Atoi(string(mark[1]))
		require.NoError(t, err)
	}
}

func TestMaxMemoryHoldsWithLongSeeds(t *testing.T) {
	inFolder(t, map[string]string{"long.c": needsLongInputs})
	require.NoError(t, os.Mkdir("seeds", 0o777))
	random, seed := rand.NewChaCha8([32]byte{}), make([]byte, 1_000_000)
	for i := range 10 {
		_, _ = random.Read(seed) // it never fails
		require.NoError(t, os.WriteFile(fmt.Sprint("seeds/", i), seed, 0o666))
	}
	fizz(t, 0, "build long.c")
	const line = "fuzz long.fizz --corpus seeds --seed 1 --time 0 --max-execs 800 --max-memory 64MiB --overwrite "
	for _, flags := range []string{"--jobs 1", "--jobs 2", "--jobs 1 --strategy paper"} {
		// The collector lags behind on a busy machine.
		require.Less(t, peakMemory(t, line+flags), 64*3/2, flags)
	}
	_, stderr := fizz(t, 0, line+"--jobs 8 --max-execs 8")
	require.Contains(t, stderr, "raise --max-memory, or lower --jobs or --max-len")
}
