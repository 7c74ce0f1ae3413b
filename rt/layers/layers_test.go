// Package layers_test checks the structure of the runtime. It has a folder of its own because the
// runtime's C files link only into a target.
package layers_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
)

// layers go from the bottom to the top; see rt/base.h.
var layers = []string{"base", "counters", "endings", "hooks", "input", "reset", "protocol"}

// layerOf is the index of the layer whose header the file includes.
func layerOf(t *testing.T, file string) int {
	source, err := os.ReadFile(filepath.Join("..", file))
	require.NoError(t, err)
	for i, layer := range slices.Backward(layers) {
		if strings.Contains(string(source), `#include "`+layer+`.h"`) {
			return i
		}
	}
	require.Fail(t, file+" includes no layer's header")
	return 0
}

func sources(t *testing.T) []string {
	paths, err := filepath.Glob("../*.c")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for i, path := range paths {
		paths[i] = filepath.Base(path)
	}
	return paths
}

// dependencies maps each C file of the built runtime to the files whose symbols it uses.
func dependencies(t *testing.T) map[string][]string {
	archive := filepath.Join(buildtest.Lib(), "libfizzrt64.a")
	listing, err := exec.Command("nm", "--debug-syms", "--no-sort", "--portability", archive).Output()
	require.NoError(t, err)
	ours := sources(t)
	definer, used := map[string]string{}, map[string][]string{}
	file := ""
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		switch {
		case len(fields) < 2: // the next object
			file = ""
		case fields[1] == "a" && slices.Contains(ours, fields[0]):
			file = fields[0]
		case file == "":
		case strings.ContainsAny(fields[1], "Uwv"): // undefined
			used[file] = append(used[file], fields[0])
		case strings.ContainsAny(fields[1], "BDRTVW"): // defined and global
			definer[fields[0]] = file
		}
	}
	uses := map[string][]string{}
	for file, symbols := range used {
		for _, symbol := range symbols {
			if definer[symbol] != "" {
				uses[file] = append(uses[file], definer[symbol])
			}
		}
	}
	require.Contains(t, uses["input.c"], "input_stdin.c", "the listing of nm was misread")
	return uses
}

func TestNoFileUsesAHigherLayer(t *testing.T) {
	t.Parallel()
	for file, others := range dependencies(t) {
		for _, other := range others {
			require.LessOrEqual(t, layerOf(t, other), layerOf(t, file), "%s uses %s", file, other)
		}
	}
}

func TestFilesFormNoCycle(t *testing.T) {
	t.Parallel()
	uses, checked := dependencies(t), map[string]bool{}
	var visit func(path []string, file string)
	visit = func(path []string, file string) {
		require.NotContains(t, path, file, "these files need each other")
		if checked[file] {
			return
		}
		for _, other := range uses[file] {
			visit(append(path, file), other)
		}
		checked[file] = true
	}
	for file := range uses {
		visit(nil, file)
	}
}

func TestOnlyTheTablesAskWhichKindItIs(t *testing.T) {
	t.Parallel()
	for _, file := range sources(t) {
		source, err := os.ReadFile(filepath.Join("..", file))
		require.NoError(t, err)
		if file != "input.c" && file != "reset.c" {
			require.NotRegexp(t, `setup(\.|->)(source|reset)\b`, string(source), file)
		}
	}
}
