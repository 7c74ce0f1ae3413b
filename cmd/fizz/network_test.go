package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/network/broker/brokertest"
	"fizz/server/results/output"
)

// networkProgram has three bugs, and a branch that keeps the search going. It shows its environment.
const networkProgram = `#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int x = __VERIFIER_nondet_int();
  if (x == 77777) { fprintf(stderr, "%s", getenv("FIZZ_TOKEN")); reach_error(); }
  if (x == 88888) *(volatile int *)0 = 1;
  assert(x != 99999);
  if (x > 3 && x < 2) return 1;
}`

// peer is a fizz that runs beside the test.
type peer struct {
	*exec.Cmd
	log string
}

func startPeer(t *testing.T, format string, args ...any) peer {
	log, err := os.CreateTemp(".", "log")
	require.NoError(t, err)
	defer log.Close()
	p := peer{command(t, fmt.Sprintf(format, args...)), log.Name()}
	p.Stdout, p.Stderr = log, log
	require.NoError(t, p.Start())
	t.Cleanup(func() {
		p.kill()
		if t.Failed() {
			t.Log(p.Args, p.said())
		}
	})
	return p
}

func (p peer) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

func (p peer) said() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

func (p peer) awaitSaying(t *testing.T, text string) {
	t.Helper()
	brokertest.Await(t, text, func() bool { return strings.Contains(p.said(), text) })
}

func (p peer) interrupt(t *testing.T, status int) {
	t.Helper()
	require.NoError(t, p.Process.Signal(syscall.SIGINT))
	_ = p.Wait()
	require.Equal(t, status, p.ProcessState.ExitCode())
}

func awaitSummary(t *testing.T, folder, what string, done func(*output.Summary) bool) (s *output.Summary) {
	t.Helper()
	brokertest.Await(t, what, func() bool {
		var err error
		s, err = output.ReadSummary(folder)
		return err == nil && done(s)
	})
	return s
}

func TestWorkersComeAndGo(t *testing.T) {
	inFolder(t, map[string]string{"a.c": networkProgram, "b.c": safeProgram})
	fizz(t, 0, "build -o a a.c")
	fizz(t, 0, "build -o b b.c")
	t.Setenv("FIZZ_TOKEN", "hunter2")
	address := brokertest.Address(t)
	const worker = "worker --jobs 1 --connect nats://%s %s"

	stranger := startPeer(t, worker, address, "b")
	campaign := startPeer(t, "fuzz a -o out --jobs 0 --time 0 --executor fork --listen %s", address)
	stranger.awaitSaying(t, "hash differs")
	campaign.awaitSaying(t, "hash differs")
	s := awaitSummary(t, "out", "a summary", func(s *output.Summary) bool { return s.Seconds > 1 })
	require.Zero(t, s.Executions)
	stranger.interrupt(t, 0)

	// The first worker stalls, so its search must go on with the second, which then outlives the campaign.
	first := startPeer(t, worker, address, "a")
	awaitSummary(t, "out", "executions", func(s *output.Summary) bool { return s.Executions > 0 && s.Workers == 1 })
	require.NoError(t, first.Process.Signal(syscall.SIGSTOP))
	s = awaitSummary(t, "out", "the worker's absence", func(s *output.Summary) bool { return s.Workers == 0 })
	second := startPeer(t, worker, address, "a")
	awaitSummary(t, "out", "findings", func(now *output.Summary) bool { return now.Executions > s.Executions && len(now.Findings) == 3 })
	campaign.interrupt(t, 1)
	first.kill()

	fizz(t, 1, "fuzz a -o next --jobs 0 --time 0 --max-execs 15000 --listen "+address)
	require.EqualValues(t, 15000, readSummary(t, "next").Executions)
	second.interrupt(t, 0)

	found, _ := exec.Command("grep", "-r", "hunter2", ".").Output()
	require.Empty(t, string(found))
}

func TestWorkersTakeEveryKindOfInput(t *testing.T) {
	const check = `if (n >= 2 && d[0] == 'o' && d[1] == 'k') abort(); return 0; }`
	const header = "#include <stdio.h>\n#include <stdlib.h>\n"
	inFolder(t, map[string]string{
		"harness.c": header + `int LLVMFuzzerTestOneInput(const unsigned char *d, size_t n) {` + check,
		"reader.c":  header + `int main(int c, char **v) { char d[2]; int n = fread(d, 1, 2, c > 1 ? fopen(v[1], "r") : stdin);` + check,
	})
	fizz(t, 0, "build -o harness harness.c")
	fizz(t, 0, "build -o reader reader.c")
	for kind, target := range map[string]string{"harness": "harness", "stdin": "reader", "file": "reader -- @@"} {
		address := brokertest.Address(t)
		worker := startPeer(t, "worker --jobs 1 --connect %s %s", address, target)
		campaign := startPeer(t, "fuzz -o out-%s --jobs 0 --time 0 --listen %s %s", kind, address, target)
		s := awaitSummary(t, "out-"+kind, kind, func(s *output.Summary) bool { return len(s.Findings) == 1 })
		require.Equal(t, kind, s.Input)
		campaign.interrupt(t, 1)
		worker.interrupt(t, 0)
	}
}

func TestSummaryOutlastsAWorkerKilledInItsFirstBatch(t *testing.T) {
	inFolder(t, map[string]string{"a.c": `#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) { if (getenv("MARK") && fopen(getenv("MARK"), "w")) pause(); return getchar() == 'x'; }`})
	fizz(t, 0, "build -o a a.c")
	address, mark := brokertest.Address(t), filepath.Join(t.TempDir(), "running")
	campaign := startPeer(t, "fuzz a -o out --jobs 0 --time 0 --listen %s", address)
	t.Setenv("MARK", mark)
	worker := startPeer(t, "worker a --jobs 1 --connect %s", address)
	brokertest.Await(t, "the first batch", func() bool {
		_, err := os.Stat(mark)
		return err == nil
	})
	worker.kill()
	require.NoError(t, campaign.Process.Signal(syscall.SIGINT))
	_ = campaign.Wait()
	require.NotEqual(t, output.Running, readSummary(t, "out").StopReason)
}

func TestWorkerNeedsTheCampaignsArguments(t *testing.T) {
	inFolder(t, map[string]string{"a.c": `#include <stdio.h>
#include <stdlib.h>
int main(int count, char **args) { if (getchar() == 'x' && count == 3) abort(); }`})
	fizz(t, 0, "build -o a a.c")
	address := brokertest.Address(t)
	long := strings.Repeat("x", 200) // what differs comes after all that a message shows
	campaign := startPeer(t, "fuzz a -o out --jobs 0 --time 0 --listen %s -- %s one", address, long)
	for _, args := range []string{"", "-- " + long + " two"} {
		worker := startPeer(t, "worker a --jobs 1 --connect %s %s", address, args)
		worker.awaitSaying(t, "arguments differ")
		worker.interrupt(t, 0)
		require.Contains(t, worker.said(), "executions  0")
	}
	campaign.awaitSaying(t, "and the worker has none")
	startPeer(t, "worker a --jobs 1 --connect %s -- %s one", address, long)
	awaitSummary(t, "out", "the finding", func(s *output.Summary) bool { return len(s.Findings) == 1 })
	campaign.interrupt(t, 1)
}

func TestWorkerFollowsTheCampaignsFolderAndFailOn(t *testing.T) {
	inFolder(t, map[string]string{"data": "q", "a.c": `#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int c = getchar();
  FILE *data = fopen("data", "r");
  if (data && c == getc(data)) exit(3);
}`})
	fizz(t, 0, "build -o a a.c")
	address := brokertest.Address(t)
	campaign := startPeer(t, "fuzz a -o out --jobs 0 --time 0 --cwd . --fail-on exit --listen %s", address)
	startPeer(t, "worker a --jobs 1 --connect %s", address).awaitSaying(t, "give the worker --cwd")
	campaign.awaitSaying(t, "give the worker --cwd")
	startPeer(t, "worker a --jobs 1 --cwd . --connect %s", address)
	awaitSummary(t, "out", "the exit", (*output.Summary).Fails)
	campaign.interrupt(t, 1)
}

// The first member keeps an input that is neither a test nor a finding for it, and that shows a bug
// only with the second's arguments.
func TestMembersRunEachOthersInputsWithinServerLimits(t *testing.T) {
	inFolder(t, map[string]string{"a.c": `#include <stdio.h>
#include <stdlib.h>
int main(int count, char **args) {
  int marks = 0;
  for (int c; (c = getchar()) != EOF;) if (c == 'x') marks++;
  return 100 / (marks - (count > 1 ? 80 : -1));
}`})
	require.NoError(t, os.Mkdir("seeds", 0o777))
	for name, seed := range map[string]string{"a": "ax", "b": strings.Repeat("a", 3000) + strings.Repeat("x", 80)} {
		require.NoError(t, os.WriteFile("seeds/"+name, []byte(seed), 0o666))
	}
	fizz(t, 0, "build -o a a.c")
	address := brokertest.Configure(t, "max_payload: 1024, jetstream { limits { max_request_batch: 2 } }")
	worker := startPeer(t, "worker --jobs 1 --connect %s a", address)
	fizz(t, 0, "fuzz a -o first --jobs 0 --time 0 --max-execs 20 --corpus seeds --connect "+address)
	worker.interrupt(t, 0)
	fizz(t, 1, "fuzz a -o second --jobs 1 --time 0 --max-execs 1 --connect "+address+" -- strict")
}

func TestMembersShareSequencesAndLongInputs(t *testing.T) {
	inFolder(t, map[string]string{"long": strings.Repeat("x", 300), "a.c": `#include <stdlib.h>
static int armed;
int LLVMFuzzerTestOneInput(const unsigned char *d, size_t n) {
  if (n == 300 && d[299] == 'x') __builtin_trap();
  if (n == 1 && d[0] == 'a') armed = 1;
  if (n == 1 && d[0] == 'b' && armed) abort();
  return 0;
}`})
	fizz(t, 0, "build -o a a.c")
	address := brokertest.Configure(t, "")
	first := startPeer(t, "fuzz a -o first --jobs 1 --time 0 --corpus long --connect %s", address)
	awaitSummary(t, "first", "both findings", func(s *output.Summary) bool {
		return len(s.Findings) == 2 && len(s.Findings[0].Earlier)+len(s.Findings[1].Earlier) > 0
	})
	first.interrupt(t, 1)
	const collect = "fuzz a --jobs 1 --time 0 --max-execs 1 --connect %s -o %s"
	fizz(t, 1, fmt.Sprintf(collect, address, "live --max-len 8"))

	address = brokertest.Configure(t, "")
	fizz(t, 1, fmt.Sprintf(collect, address, "first --resume"))
	fizz(t, 1, fmt.Sprintf(collect, address, "held --max-len 8"))
	for _, folder := range []string{"live", "held"} {
		require.ElementsMatch(t, findingNames(readSummary(t, "first")), findingNames(readSummary(t, folder)), folder)
	}
}

func TestWorkerAndCampaignLearnOfALibraryTogether(t *testing.T) {
	inFolder(t, map[string]string{
		"late.c": "#include <stdlib.h>\nvoid late(int c) { if (c > 127) abort(); }",
		"host.c": `#include <dlfcn.h>
#include <stdio.h>
int main(void) { if (getchar() > 127) ((void (*)(int))dlsym(dlopen(LATE, RTLD_NOW), "late"))(getchar()); }`,
	})
	fizz(t, 0, "cc -shared -fPIC -o late.so late.c")
	late, err := filepath.Abs("late.so")
	require.NoError(t, err)
	fizz(t, 0, fmt.Sprintf("cc -DLATE=%q -o host host.c -ldl", late))
	address := brokertest.Address(t)
	startPeer(t, "worker --jobs 1 --connect %s host", address)
	campaign := startPeer(t, "fuzz host -o out --jobs 0 --time 0 --listen %s", address)
	awaitSummary(t, "out", "the library's branches", func(s *output.Summary) bool {
		return s.Coverage.BranchesCovered == 4 && s.Workers == 1
	})
	campaign.interrupt(t, 1)
}

func TestMembersMergeThroughAnotherServer(t *testing.T) {
	inFolder(t, map[string]string{"a.c": networkProgram})
	fizz(t, 0, "build -o a a.c")
	address, store := brokertest.Address(t), t.TempDir()
	server := brokertest.Start(t, address, "-js", "-sd", store)
	member := "fuzz a --time 0 --connect " + address
	merged := func(folder string) {
		t.Helper()
		want, got := readSummary(t, "first"), readSummary(t, folder)
		require.Len(t, got.Findings, 3)
		require.ElementsMatch(t, findingNames(want), findingNames(got))
		require.Equal(t, want.Coverage.BranchesCovered, got.Coverage.BranchesCovered)
		tests, _ := filepath.Glob(folder + "/test-suite/*.xml")
		require.Greater(t, len(tests), 3)
	}
	worker := startPeer(t, "worker --jobs 1 --connect %s a", address)
	fizz(t, 1, member+" -o first --jobs 0 --max-execs 100000")
	worker.interrupt(t, 0)

	// One execution finds nothing, so all comes from the stream, which outlasts a crash.
	server.Kill()
	server = brokertest.Start(t, address, "-js", "-sd", store)
	fizz(t, 1, member+" -o late --jobs 1 --max-execs 1")
	merged("late")

	// A member fills a new stream from its folder.
	server.Kill()
	server = brokertest.Start(t, address, "-js", "-sd", t.TempDir())
	fizz(t, 1, member+" -o late --resume --jobs 1 --max-execs 1")
	idle := startPeer(t, "%s -o idle --jobs 0", member)
	awaitSummary(t, "idle", "findings", func(s *output.Summary) bool { return len(s.Findings) == 3 && s.Tests >= readSummary(t, "late").Tests })
	require.NoError(t, server.Process.Signal(syscall.SIGSTOP))
	idle.interrupt(t, 1)
}

func TestNoSocketWithoutNetworkFlags(t *testing.T) {
	inFolder(t, map[string]string{"a.c": networkProgram})
	fizz(t, 0, "build -o a a.c")
	campaign := startPeer(t, "fuzz a -o out --jobs 1 --time 0")
	awaitSummary(t, "out", "executions", func(s *output.Summary) bool { return s.Executions > 0 })
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", campaign.Process.Pid))
	require.NotEmpty(t, files)
	for _, file := range files {
		link, _ := os.Readlink(file)
		require.NotContains(t, link, "socket:")
	}
	require.NoDirExists(t, "out/stream")
}

// The target does not exist, so even without the guard nothing would be bound or dialled.
func TestNetworkFlagsAreRefusedEarly(t *testing.T) {
	inFolder(t, nil)
	t.Setenv("FIZZ_TOKEN", "")
	for line, want := range map[string]string{
		"fuzz missing --listen 0.0.0.0:4222":      "FIZZ_TOKEN",
		"worker missing --connect host.invalid:1": "FIZZ_TOKEN",
		"fuzz missing --jobs 0":                   "--listen or --connect",
		"worker missing":                          "--connect",
	} {
		_, stderr := fizz(t, 2, line)
		require.Contains(t, stderr, want)
	}
}
