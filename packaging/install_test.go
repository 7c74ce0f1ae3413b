package packaging

import (
	"bufio"
	"debug/elf"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	buggy   = "int main(void) { if (__VERIFIER_nondet_int() == 77777) reach_error(); return 0; }"
	harness = `int LLVMFuzzerTestOneInput(const char *data, unsigned long size) {
		if (size > 1 && data[0] == 'h' && data[1] == 'i') __builtin_trap();
		return 0;
	}`
)

// TestWaysToInstall installs a copy of the checkout in each way, and deletes the copy.
func TestWaysToInstall(t *testing.T) {
	root := publicFolder(t)
	// With its times, so that make builds no plugin again.
	sh(t, "..", `cp -a --reflink=auto -t "$1" Makefile CMakeLists.txt LICENSE README.md CHANGELOG.md CONTRIBUTING.md *.go go.* \
		cmd docs examples include lib packaging plugin rt server`, sh(t, root, `mkdir source; echo "$PWD/source"`))
	sh(t, root, `
		GOBIN=$PWD/go/bin go install -C source ./cmd/fizz
		mkdir source/bin; cp go/bin/fizz source/bin # saves linking it again
		make -C source install DESTDIR="$PWD/staged" PREFIX=/opt/fizz
		make -C source install PREFIX="$PWD/other"
		touch other/bin/kept
		make -C source uninstall PREFIX="$PWD/other"
		make -C source dist LLVM_VERSIONS= DIST_FLAGS=
		mv source/dist .
		rm -r source
		mkdir archive
		tar -C archive --strip-components=1 -xf dist/*.tar.gz
		dpkg-deb -x dist/*.deb deb
		unzip -q dist/*.zip`)

	for way, prefix := range map[string]string{"make install": "staged/opt/fizz", "archive": "archive", "deb": "deb/usr"} {
		t.Run(way, func(t *testing.T) {
			u := newUser(t, filepath.Join(root, prefix, "bin"))
			u.findsBugs("fizz-cc")
			require.NoDirExists(t, filepath.Join(u.home, ".cache"))
			require.Regexp(t, `^fizz version \S+\n.*\nLLVM \d+: .*, plugin installed`, u.sh("fizz --version"))
			require.Len(t, strings.Fields(sh(t, filepath.Join(root, prefix, "share"), "ls bash*/*/fizz zsh/*/_fizz fish/*/fizz.fish")), 3)
		})
	}
	t.Run("uninstall", func(t *testing.T) {
		require.Equal(t, "other/bin/kept", sh(t, root, "find other ! -type d"))
	})
	t.Run("depends", func(t *testing.T) {
		require.Regexp(t, `^libc6 .*libstdc\+\+6 .*, clang-\d+, llvm-\d+`, sh(t, root, "dpkg-deb -f dist/*.deb Depends"))
	})
	t.Run("go install", func(t *testing.T) { testFirstUse(newUser(t, filepath.Join(root, "go", "bin"))) })
	t.Run("Test-Comp", func(t *testing.T) { testCompetition(t, filepath.Join(root, "fizz")) })
	t.Run("libraries", func(t *testing.T) { testLibraries(t, filepath.Join(root, "fizz")) })
}

// findsBugs does the main job in both ways of building.
func (u user) findsBugs(compiler string) {
	u.write("bug.c", buggy)
	u.write("harness.c", harness)
	u.sh(`fizz run bug.c --m32 --jobs 1 --goal error -o task || [ $? = 1 ]`)
	require.Contains(u.t, u.sh("cat task/findings/*/test.xml"), "77777")
	u.sh(compiler + ` -fsanitize=fuzzer harness.c -o target
		fizz fuzz target --jobs 1 --stop-at-first -o bytes || [ $? = 1 ]`)
	require.Equal(u.t, "hi", u.sh("head -c2 bytes/findings/*/input"))
}

func testFirstUse(u user) {
	t := u.t
	require.Contains(t, u.sh("fizz --version"), "will be built on first use")
	u.write("part.c", "int part(int x) { return x > 1 ? x : 0; }")

	killed := u.command("exec fizz cc -c part.c")
	stderr, err := killed.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, killed.Start())
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	require.Contains(t, line, "building the plugin")
	u.sh("until ls .cache/fizz/*/work/*/server; do sleep 0.05; done")
	require.NoError(t, killed.Process.Kill())
	require.Error(t, killed.Wait())
	require.Equal(t, "lock\nwork", u.sh("ls .cache/fizz/*"))

	// As under make -j: one of them builds, and says so.
	said := u.sh(`ln -s "$(command -v fizz)" fizz-cc; seq 4 | xargs -P4 -I{} ./fizz-cc -c part.c -o {}.o`)
	require.Regexp(t, "^fizz: building the plugin and runtime for LLVM .*$", said)
	require.Len(t, strings.Fields(u.sh("grep -l __fizz_ ?.o")), 4)

	u.findsBugs("fizz cc")
	require.Empty(t, u.sh(`ln -s "$(command -v fizz)" fizz-c++; ./fizz-c++ -shared -fPIC -x c++ part.c -o part.so`))
	require.Contains(t, u.sh("fizz --version"), "plugin in the cache")
}

// testLibraries checks that the binaries ask only for what Ubuntu 24.04 has.
func testLibraries(t *testing.T, tool string) {
	const newestGlibc = 39
	files, err := filepath.Glob(filepath.Join(tool, "lib", "fizz", "*.so"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range append(files, filepath.Join(tool, "bin", "fizz")) {
		f, err := elf.Open(file)
		require.NoError(t, err)
		defer f.Close()
		needs, err := f.DynamicVersionNeeds()
		require.NoError(t, err)
		for _, library := range needs {
			require.Regexp(t, `^lib(c|m|resolv|gcc_s|stdc\+\+)\.so`, library.Name, file)
			for _, need := range library.Needs {
				var minor int
				if _, err := fmt.Sscanf(need.Dep, "GLIBC_2.%d", &minor); err == nil {
					require.LessOrEqual(t, minor, newestGlibc, file)
				}
			}
		}
	}
}
