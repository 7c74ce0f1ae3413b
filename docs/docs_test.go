// Package docs tests that the manual's commands work and that its links lead somewhere.
package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// These run the tests or need root. The tests of installing cover what they do.
	setUp   = regexp.MustCompile(`^(make (demo|test)|sudo) `)
	link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)`)
	flag    = regexp.MustCompile(`(?m)^\s+(--[a-z-]+)`)
	command = regexp.MustCompile(`(?m)^   ([a-z][a-z+]*)  `)
)

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func pages(t *testing.T) []string {
	paths, err := filepath.Glob("*.md")
	require.NoError(t, err)
	return append(paths, "../README.md", "../CONTRIBUTING.md")
}

// Each command must end with the status that its comment gives, or else with 0.
func TestCommandsWork(t *testing.T) {
	bin, err := filepath.Abs("../bin")
	require.NoError(t, err)
	for _, page := range []string{"../README.md", "guide.md"} {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			var script []string
			for _, block := range shellBlock.FindAllStringSubmatch(read(t, page), -1) {
				for line := range strings.Lines(block[1]) {
					status := "0"
					if strings.Contains(line, "# exit status 1") {
						status = "1"
					}
					if !setUp.MatchString(line) {
						script = append(script, line+"[ $? = "+status+" ] || exit 1\n")
					}
				}
			}
			require.Greater(t, len(script), 4)
			folder := t.TempDir()
			require.NoError(t, os.CopyFS(filepath.Join(folder, "examples"), os.DirFS("../examples")))
			shell := exec.CommandContext(t.Context(), "sh", "-xc", strings.Join(script, ""))
			shell.Dir, shell.Env = folder, append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "MAKEFLAGS=")
			output, err := shell.CombinedOutput()
			require.NoError(t, err, "%s", output)
		})
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(read(t, page), -1) {
			path := page
			if found[1] != "" {
				path = filepath.Join(filepath.Dir(page), found[1])
			}
			if !assert.FileExists(t, path, "linked from %s", page) || found[2] == "" {
				continue
			}
			var anchors []string
			for _, title := range heading.FindAllStringSubmatch(read(t, path), -1) {
				plain := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(title[1]), "")
				anchors = append(anchors, strings.ReplaceAll(plain, " ", "-"))
			}
			assert.Contains(t, anchors, found[2], "%s links to %s", page, path)
		}
	}
}

func TestEveryCommandAndFlagIsDescribed(t *testing.T) {
	help := func(args ...string) string {
		text, err := exec.CommandContext(t.Context(), "../bin/fizz", append(args, "--help")...).Output()
		require.NoError(t, err)
		return string(text)
	}
	var manual string
	for _, page := range pages(t) {
		manual += read(t, page)
	}
	_, list, _ := strings.Cut(help(), "COMMANDS:")
	commands := command.FindAllStringSubmatch(list, -1)
	require.Greater(t, len(commands), 8)
	for _, name := range commands {
		assert.Contains(t, read(t, "commands.md"), "fizz "+name[1])
		if name[1] == "cc" || name[1] == "c++" { // their flags are clang's
			continue
		}
		for _, option := range flag.FindAllStringSubmatch(help(name[1]), -1) {
			assert.True(t, strings.Contains(manual, option[1]), "fizz %s %s", name[1], option[1])
		}
	}
}
