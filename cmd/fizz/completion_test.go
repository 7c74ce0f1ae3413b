package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBashCompletion(t *testing.T) {
	script, _ := fizz(t, 0, "completion bash")
	inFolder(t, map[string]string{"completion": script, "program.c": "", "inputrc": ""})
	// An interactive bash reads these lines with readline, so each tab completes for real.
	lines := [][2]string{
		{"fizz ru\tprog\t--stop-at\t", "run program.c --stop-at-first"},
		{"fizz build --san\t", "build --sanitize"},
		{"fizz fuzz --dict=prog\t", "fuzz --dict=program.c"},
		{"fizz fuzz t -- --stop-at\t", "fuzz t -- --stop-at"},
		{"fizz help doc\t", "help doctor"},
	}
	typed, want := ". ./completion; fizz() { echo \"$*\"; }\n", ""
	for _, line := range lines {
		typed, want = typed+line[0]+"\n", want+line[1]+"\n"
	}
	bash := exec.CommandContext(t.Context(), "setsid", "-w", "bash", "--norc", "-i")
	bash.Env, bash.Stdin = []string{"TERM=dumb", "HISTFILE=", "INPUTRC=inputrc"}, strings.NewReader(typed)
	out, err := bash.Output()
	require.NoError(t, err)
	require.Equal(t, want, string(out))
}

func TestOtherShells(t *testing.T) {
	for shell, want := range map[string]string{"zsh": "--max-execs:'stop after N", "fish": "-l max-execs -r"} {
		script, _ := fizz(t, 0, "completion "+shell)
		require.Contains(t, script, want)
	}
	_, stderr := fizz(t, statusFailed, "completion csh")
	require.Contains(t, stderr, "bash, zsh and fish")
}

func TestEveryCommandHasExamples(t *testing.T) {
	for _, command := range newApp(new(operands)).VisibleCommands() {
		stdout, _ := fizz(t, 0, "help "+command.Name)
		require.Regexp(t, `Examples?:\n +\S`, stdout, command.Name)
	}
}
