package change_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build"
	"fizz/server/build/buildtest"
	"fizz/server/target/change"
	"fizz/server/target/executor"
	"fizz/server/target/program"
)

const oddName = "my lib/größe.c"

var oldFiles = map[string]string{
	"main.c": `#include "inc/clamp.h"
int __VERIFIER_nondet_int(void), one(int), two(int), odd(int), fresh(int), strcmp(const char *, const char *);
int main(void) {
  int x = clamp(__VERIFIER_nondet_int());
  if (x == 77) return 0;
  return one(x) + two(x) + odd(x) + fresh(x);
}
`,
	"inc/clamp.h":  "static inline int clamp(int x) {\n  if (x > 9) return 9;\n  return x;\n}\n",
	"one/util.c":   "int one(int x) {\n  x += 1;\n  return x;\n}\n",
	"two/util.c":   "int two(int x) {\n  x += 1;\n  return x;\n}\n",
	"tests/util.c": "int test(int x) {\n  x += 1;\n  return x;\n}\n",
	"before.c":     "// It is renamed.\n// Most of it stays.\nint odd(int x) {\n  x ^= 1;\n  x ^= 2;\n  return x;\n}\n",
	"gone.c":       "int gone;\n",
	"README":       "old\n",
}

var newFiles = map[string]string{
	"main.c":       strings.Replace(oldFiles["main.c"], "  if (x == 77) return 0;\n", "", 1),
	"inc/clamp.h":  "static inline int clamp(int x) {\n  if (x > 99) return 99;\n  return x;\n}\n",
	"one/util.c":   oldFiles["one/util.c"],
	"two/util.c":   "int two(int x) {\r\n  x += 2;\r\n  return x;\r\n}\r\n",
	"tests/util.c": "int test(int x) {\n  x += 3;\n  return x;\n}\n",
	oddName:        strings.Replace(oldFiles["before.c"], "^= 2", "^= 4", 1),
	"fresh.c": "\ufeff" + `int one(int), puts(const char *);
int fresh(int x) {
  // a comment
  int unused;

  if (x) {
    puts("magic");
    x = one(
        42);
  }
#if 0
  x = 5;
#endif
  return x;
}
struct { const char *name; int (*call)(int); } table[] = {
  {"row", fresh},
};`,
	"README": "new\n",
}

var wanted = []string{
	"fresh.c:2", "fresh.c:6", "fresh.c:7", "fresh.c:8", "fresh.c:9", "fresh.c:14", "inc/clamp.h:2", oddName + ":5",
	"two/util.c:1", "two/util.c:2", "two/util.c:3",
}

func writeTree(t *testing.T, root string, tree map[string]string) {
	for name, text := range tree {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	}
}

func shell(t *testing.T, folder, script string) string {
	const git = `git() { command git -c user.name=a -c user.email=a@example.org "$@"; }; `
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", git+script)
	cmd.Dir, cmd.Stderr = folder, t.Output()
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
	out, err := cmd.Output()
	require.NoError(t, err, script)
	return string(out)
}

// repository has the old files in the folder old. In new, it has a commit of them, one that is half
// way, and one of the new files.
func repository(t *testing.T) (root, target string) {
	root = t.TempDir()
	tree := filepath.Join(root, "new")
	writeTree(t, filepath.Join(root, "old"), oldFiles)
	writeTree(t, tree, oldFiles)
	shell(t, tree, "git init -q; git add .; git commit -qm old; git tag old; rm before.c gone.c")
	writeTree(t, tree, newFiles)
	writeTree(t, tree, map[string]string{"inc/clamp.h": "// This goes again.\n\n" + newFiles["inc/clamp.h"]})
	shell(t, tree, "git add .; git commit -qm half")
	writeTree(t, tree, newFiles)
	shell(t, tree, "git commit -qam new")

	o := build.Options{Output: filepath.Join(root, "target"), Lib: buildtest.Lib(), Stderr: t.Output()}
	for _, name := range []string{"main.c", "one/util.c", "two/util.c", oddName, "fresh.c"} {
		o.Files = append(o.Files, filepath.Join(tree, name))
	}
	require.NoError(t, build.Run(t.Context(), o))
	return root, o.Output
}

func load(t *testing.T, target string) *program.Program {
	loaded, err := executor.Load(t.Context(), target, nil)
	require.NoError(t, err)
	return loaded.Program
}

func place(t *testing.T, p *program.Program, diff string) (c *change.Change, lines []string) {
	d, err := change.Parse("d", []byte(diff))
	require.NoError(t, err)
	c = d.In(p, [][]byte{[]byte("<CLAMP>"), []byte("unrelated")})
	for _, line := range c.Lines {
		lines = append(lines, fmt.Sprintf("%s:%d", strings.TrimPrefix(line.File, "new/"), line.Number))
	}
	return c, lines
}

func TestFindsTheLinesOfRealDiffs(t *testing.T) {
	root, target := repository(t)
	tree, p := filepath.Join(root, "new"), load(t, target)
	plain := shell(t, tree, "git diff old")
	for name, diff := range map[string]string{
		"git":          plain,
		"no prefix":    shell(t, tree, "git diff --no-prefix old"),
		"mnemonic":     shell(t, tree, "git -c diff.mnemonicPrefix -c core.quotePath=false diff old"),
		"no context":   shell(t, tree, "git diff -U0 old"),
		"colour":       shell(t, tree, "git diff --color=always old"),
		"mails":        shell(t, tree, "git format-patch --stdout old"),
		"log":          shell(t, tree, "git log -p old.."),
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
	} {
		c, lines := place(t, p, diff)
		require.ElementsMatch(t, wanted, lines, name)
		require.Equal(t, []string{"tests/util.c"}, c.Absent, name)
		require.Subset(t, c.Words, [][]byte{[]byte("magic"), []byte("row"), []byte("<CLAMP>")}, name)
		require.NotContains(t, c.Words, []byte("unrelated"), name)
	}

	t.Run("two trees", func(t *testing.T) {
		c, lines := place(t, p, shell(t, root, "diff -ruN -x .git old new || true"))
		require.Subset(t, lines, wanted) // and the rest of the file that was renamed
		require.Len(t, lines, len(wanted)+3)
		require.Empty(t, c.Unmatched)
	})
	t.Run("a removed check steers, but is no line", func(t *testing.T) {
		for _, context := range []string{"-U3", "-U0"} {
			c, lines := place(t, p, shell(t, tree, "git diff "+context+" old main.c"))
			require.Empty(t, lines)
			require.NotEmpty(t, c.Goals)
			for _, step := range c.Goals {
				require.Contains(t, c.Course.Steps[step].Lines, 5)
			}
		}
	})
	t.Run("a copy of the tree was built", func(t *testing.T) {
		_, lines := place(t, p, strings.ReplaceAll(shell(t, tree, "git diff old inc"), "/inc/", "/src/include/"))
		require.Equal(t, []string{"src/include/clamp.h:2"}, lines)
	})
	t.Run("another version was built", func(t *testing.T) {
		c, lines := place(t, p, shell(t, tree, "git diff -R --no-prefix old inc"))
		require.Empty(t, lines)
		require.Equal(t, []string{"inc/clamp.h"}, c.Unmatched)
	})
	t.Run("a source was edited after the build", func(t *testing.T) {
		writeTree(t, tree, map[string]string{"fresh.c": "\n" + newFiles["fresh.c"]})
		c, lines := place(t, load(t, target), shell(t, tree, "git diff old fresh.c"))
		require.Empty(t, lines)
		require.Equal(t, []string{"fresh.c"}, c.Edited)
	})
	t.Run("the sources are gone", func(t *testing.T) {
		require.NoError(t, os.RemoveAll(tree))
		_, lines := place(t, load(t, target), plain)
		require.ElementsMatch(t, wanted, lines)
	})
}

func TestRefusesWhatIsNoDiff(t *testing.T) {
	const head = "--- a/p.c\n+++ b/p.c\n"
	for text, complaint := range map[string]string{
		"int main(void);\n":                      "not a unified diff",
		"\x00\xff\x01":                           "not a unified diff",
		"2c2\n< a\n---\n> b\n":                   "not a unified diff",
		head + "@@ -1,3 +1,3 @@\n a\n":           "damaged",
		head + "@@ -1 +99999999999 @@\n-a\n+b\n": "damaged",
		"diff --cc p.c\n":                        "merge",
	} {
		_, err := change.Parse("d", []byte(text))
		require.ErrorContains(t, err, complaint, "%q", text)
	}
	for _, text := range []string{"", "\n", "diff --git a/x b/y\nrename from x\nrename to y\n", "Only in new: p.c\n"} {
		_, err := change.Parse("d", []byte(text))
		require.NoError(t, err, "%q", text)
	}
}
