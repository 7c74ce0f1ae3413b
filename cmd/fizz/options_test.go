package main

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/urfave/cli/v2"

	"fizz/server/build"
	"fizz/server/build/buildtest"
	"fizz/server/campaign"
	"fizz/server/results/suite"
	"fizz/server/target/trace"
)

// parseRun returns what fizz run makes of a command line.
func parseRun(line string) (b build.Options, o campaign.Options, err error) {
	var ops operands
	app := newApp(&ops)
	app.Command("run").Action = func(c *cli.Context) (err error) {
		b, o, err = runOptions(c, &ops)
		return err
	}
	err = app.Run(ops.extract(app, strings.Fields("fizz run "+line)))
	return b, o, err
}

func TestDefaults(t *testing.T) {
	_, o, err := parseRun("a.c")
	require.NoError(t, err)
	require.Equal(t, campaign.Options{
		Time: time.Minute, Jobs: runtime.NumCPU(), Strategy: campaign.Auto, Goal: campaign.Branches,
		Executor: "auto", MaxMemory: 2 << 30,
	}, o)
}

func TestFlagsAroundFiles(t *testing.T) {
	b, o, err := parseRun(`--time 1.5 --m32 a.c --max-execs=9 -seed 8 -o -- help --jobs 7 --strategy paper
		--goal error --executor fork --max-memory 1GB --max-trace 1 --max-input-bytes 2 --max-stack 3
		--max-steps 4 --run-time 5ms --run-memory 6MiB --padding 85 --optimizer-time 1s
		--optimizer-max-input-bytes 10 --optimizer-max-steps 11 --without bits,chain --without states
		--sanitize address,undefined --clang cc -- --time -- x`)
	require.NoError(t, err)
	b.Stderr = nil
	require.Equal(t, build.Options{
		Files: []string{"a.c", "help"}, M32: true, Sanitize: []string{"address", "undefined"},
		Clang: "cc", Flags: []string{"--time", "--", "x"},
	}, b)
	require.Equal(t, campaign.Options{
		Time: 1500 * time.Millisecond, MaxExecs: 9, Seed: 8, Jobs: 7, Strategy: campaign.Paper,
		Goal: campaign.Error, Executor: "fork", MaxMemory: 1e9, Padding: trace.Pad85,
		Limits:        trace.Limits{Records: 1, Bytes: 2, Depth: 3, Steps: 4, Time: 5 * time.Millisecond, Memory: 6 << 20},
		OptimizerTime: time.Second, OptimizerLimits: trace.Limits{Bytes: 10, Steps: 11},
		Without: []string{"bits", "chain", "states"},
	}, o)
}

func TestBadFlags(t *testing.T) {
	for flags, want := range map[string]string{
		"--time -1":                   `--time cannot be "-1"`,
		"--time soon":                 "such as 90",
		"--time=":                     `--time cannot be ""`,
		"--time":                      "needs an argument",
		"--jobs 0":                    "--jobs 0",
		"-j0":                         "--jobs 0",
		"--seed -3":                   "whole number",
		"--max-trace 4294967296":      "to 2147483647",
		"--max-memory 2048":           "at least 1MiB",
		"--run-time 0":                "at least 1ms",
		"--strategy best":             "one of auto, paper",
		"--padding 1":                 "one of 0, 85",
		"--time 5 --optimizer-time 5": "leaves nothing",
		"-o=":                         "-o is empty",
		"--colour":                    "not defined: -colour; see fizz run --help",
		"task.yml":                    "the only file",
	} {
		_, _, err := parseRun("a.c " + flags)
		require.ErrorContains(t, err, want, flags)
	}
}

func TestTaskAndProperty(t *testing.T) {
	const definition = "{format_version: '2.0', input_files: /a.i, options: {language: C, data_model: ILP32}}"
	property := " --property " + buildtest.File(t, "p.prp", suite.CoverError)
	b, o, err := parseRun(buildtest.File(t, "t.yml", definition) + property)
	require.NoError(t, err)
	require.Equal(t, []string{"/a.i"}, b.Files)
	require.True(t, b.M32)
	require.Equal(t, campaign.Error, o.Goal)

	_, _, err = parseRun("a.c --goal branches" + property)
	require.ErrorContains(t, err, "--goal branches contradicts")
	_, _, err = parseRun("--m32 " + buildtest.File(t, "t.yml", strings.Replace(definition, "ILP32", "LP64", 1)))
	require.ErrorContains(t, err, "--m32 contradicts")
}
