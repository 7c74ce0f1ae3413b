package ordeal

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
)

// Nine seeds in a row have every kind of input and every sanitizer. One executor each keeps it quick.
func TestVerdictsAreThoseOfAPlainBuild(t *testing.T) {
	var report strings.Builder
	o := &Ordeal{Fizz: filepath.Join(buildtest.Lib(), "../../bin/fizz"), Dir: t.TempDir(), Report: &report}
	for seed := 1; seed <= len(sanitizers); seed++ {
		require.NoError(t, o.Verdicts(t.Context(), uint64(seed), 1, Executors[seed%len(Executors)]))
	}
	require.Zero(t, o.Faults, report.String())
}

// It takes the first programs with a main whose features all change their process.
func TestSnapshotsGiveTheVerdictsOfAPlainBuild(t *testing.T) {
	var report strings.Builder
	o := &Ordeal{Fizz: filepath.Join(buildtest.Lib(), "../../bin/fizz"), Dir: t.TempDir(), Report: &report}
	changesProcess := func(c snippet) bool {
		return slices.ContainsFunc(processFeatures, func(p snippet) bool { return p.name == c.name })
	}
	for _, sanitizer := range []string{noSanitizer, "address"} {
		for seed := uint64(0); ; seed++ {
			s := generate(seed)
			changes := slices.DeleteFunc(s.features, func(c snippet) bool { return !changesProcess(c) })
			if hasMain(s) && s.sanitizer == sanitizer && len(changes) == maxFeatures {
				require.NoError(t, o.Verdicts(t.Context(), seed, 1, "auto"))
				break
			}
		}
	}
	require.Zero(t, o.Faults, report.String())
}

func TestWrongVerdictIsNoticed(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, map[string]string{"fizz": "#!/bin/sh\n", "fizz-cc": "#!/bin/sh\n"})
	var report strings.Builder
	o := &Ordeal{Fizz: filepath.Join(dir, "fizz"), Dir: dir, Report: &report}
	require.NoError(t, o.Verdicts(t.Context(), 2, 1))
	require.Regexp(t, `(?s)seed 2: status 0, not 1, from fizz replay target seeds/trigger.*int main.*\$ clang `, report.String())
}

func TestEverySnippetIsDrawn(t *testing.T) {
	drawn := map[string]bool{}
	for seed := range uint64(500) {
		s := generate(seed)
		for _, feature := range s.features {
			drawn[feature.name] = true
		}
		if s.fault != nil {
			drawn[s.fault.name] = true
		}
	}
	require.Len(t, drawn, len(features)+len(faults))
}
