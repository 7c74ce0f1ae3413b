package library

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fizz/bench/harness"
	"fizz/bench/proc"
	"fizz/bench/score"
	"fizz/bench/tool"
)

// With the counters in a mapped file, a run counts even if it crashes, and forks add to one profile.
var coverageFlags = []string{"-O0", "-fprofile-instr-generate", "-fcoverage-mapping", "-mllvm", "-runtime-counter-relocation"}

const mappedProfile = "LLVM_PROFILE_FILE=%craw"

// outsideCall matches a line of nm that names a way to a socket, a resolver or another program.
var outsideCall = regexp.MustCompile(`(?m) (socket|connect|getaddrinfo|getnameinfo|get(host|net|proto|serv)by\w+|` +
	`ether_hostton|ether_ntohost|_*res_\w+|dlopen|system|popen|exec[lv]\w*|posix_spawnp?)(@|$)`)

// Coverage counts the outcomes of branches, as llvm-cov does.
type Coverage struct {
	Goals   int `json:"count"`
	Covered int `json:"covered"`
}

// Score returns what the inputs cover of a subject.
func Score(ctx context.Context, cache harness.Cache, s Subject, tests []score.Test) (Coverage, error) {
	p, err := s.prepare(ctx, cache)
	if err != nil {
		return Coverage{}, err
	}
	return p.score(ctx, tests)
}

// replayer returns the build for coverage. It has no fuzzer's runtime, and so also shows what the
// subject itself calls. That is checked in each benchmark, since a package's source may change.
func (p *prepared) replayer(ctx context.Context) (string, error) {
	if p.checkedReplayer != "" {
		return p.checkedReplayer, nil
	}
	clang, err := tool.Clang()
	if err != nil {
		return "", err
	}
	replayer, err := builder{p, clang, coverageFlags}.withDriver(ctx, "alone.c")
	if err != nil {
		return "", err
	}
	imports, err := proc.Output(ctx, p.source, "nm", "--dynamic", "--undefined-only", replayer.target)
	if err != nil {
		return "", err
	}
	if call := outsideCall.FindSubmatch(imports); call != nil {
		return "", fmt.Errorf("it calls %s, so its inputs could reach a network: compile that call out, or add a stub", call[1])
	}
	p.checkedReplayer = replayer.target
	return replayer.target, nil
}

// replay runs the tests in dir, where they leave their profile. It returns the program that ran.
func (p *prepared) replay(ctx context.Context, dir string, tests []score.Test, environment ...string) (string, error) {
	replayer, err := p.replayer(ctx)
	if err != nil {
		return "", err
	}
	command := slices.Concat([]string{"env", mappedProfile}, environment, []string{replayer, "replay"})
	for i, test := range tests {
		name := fmt.Sprint(i)
		if err := os.WriteFile(filepath.Join(dir, name), test.Data, 0o644); err != nil {
			return "", err
		}
		command = append(command, name)
	}
	_, err = proc.Output(ctx, dir, command...)
	return replayer, err
}

func (p *prepared) score(ctx context.Context, tests []score.Test) (Coverage, error) {
	dir, err := os.MkdirTemp("", "bench-replay-")
	if err != nil {
		return Coverage{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	replayer, err := p.replay(ctx, dir, tests)
	if err != nil {
		return Coverage{}, err
	}
	var export []byte
	for _, command := range [][]string{
		{"llvm-profdata", "merge", "raw", "-o", "profile"},
		{"llvm-cov", "export", "-summary-only", "-instr-profile=profile", "-ignore-filename-regex=" + p.uncounted(), replayer},
	} {
		if export, err = proc.Output(ctx, dir, command...); err != nil {
			return Coverage{}, err
		}
	}
	var summary struct {
		Data [1]struct{ Totals struct{ Branches Coverage } }
	}
	err = json.Unmarshal(export, &summary)
	return summary.Data[0].Totals.Branches, err
}

// uncounted matches the paths of the driver and the harness.
func (s Subject) uncounted() string {
	paths := []string{`alone\.c`, `driver\.h`}
	if !s.Program {
		paths = append(paths, strings.Fields(regexp.QuoteMeta(s.Entry))...)
	}
	return "/(" + strings.Join(paths, "|") + ")$"
}
