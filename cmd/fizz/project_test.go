package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/results/output"
)

// briefly makes a campaign short and the same every time.
const briefly = " -j1 --seed 1 --time 0 --max-execs 30000 "

const headers = `#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#define HARNESS int LLVMFuzzerTestOneInput(const uint8_t *d, size_t n)
#define APART __attribute__((noinline))
int __VERIFIER_nondet_int(void);
volatile int sink;
void *volatile held;
#line 1
`

// project is a folder with a program p.c. Unlike inFolder, it lets tests run side by side.
type project struct {
	*testing.T
	folder string
	env    []string
}

func newProject(t *testing.T, source string) *project {
	t.Parallel()
	p := &project{T: t, folder: t.TempDir()}
	p.put("p.c", headers+source)
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.folder, name) }

func (p *project) put(name, content string) {
	require.NoError(p, os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
	require.NoError(p, os.WriteFile(p.path(name), []byte(content), 0o666))
}

func (p *project) get(name string) string {
	data, err := os.ReadFile(p.path(name))
	require.NoError(p, err)
	return string(data)
}

// fizz returns all that the command wrote.
func (p *project) fizz(status int, line string) string {
	p.Helper()
	return p.finish(status, command(p.T, line))
}

// plain runs another program than fizz.
func (p *project) plain(status int, line string) string {
	p.Helper()
	words := strings.Fields(line)
	return p.finish(status, exec.CommandContext(p.Context(), words[0], words[1:]...))
}

func (p *project) finish(status int, cmd *exec.Cmd) string {
	p.Helper()
	cmd.Dir, cmd.Env = p.folder, append(cmd.Environ(), p.env...)
	out, err := cmd.CombinedOutput()
	require.Equal(p, status, cmd.ProcessState.ExitCode(), "%v: %v\n%s", cmd.Args, err, out)
	return string(out)
}

// harness builds p.c into the target t.
func (p *project) harness(flags string) {
	p.Helper()
	p.fizz(0, "cc -O1 -fsanitize=fuzzer p.c -o t "+flags)
}

// fuzz runs a short campaign on t.
func (p *project) fuzz(status int, flags string) string {
	p.Helper()
	return p.fizz(status, "fuzz t --overwrite"+briefly+flags)
}

func (p *project) summary() output.Summary { return readSummary(p.T, p.path("fizz-out")) }

// labels says what each finding is.
func (p *project) labels() (labels []string) {
	for _, f := range p.summary().Findings {
		labels = append(labels, f.Label())
	}
	return labels
}
