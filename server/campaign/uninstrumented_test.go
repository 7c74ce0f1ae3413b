package campaign_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/campaign"
)

var mixedSources = map[string]string{
	"lib.c": `int table[2];
int decode(int c) { return c == 7; }`,
	"middle.c": `int decode(int);
int forward(int c) { return decode(c); }`,
	"main.c": `#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
extern int table[2];
int CALLED(int);
__attribute__((weak)) void optional(void);
static void bye(void) {}
int main(void) {
  char c = 0;
  atexit(bye);
  if (optional) optional();
  if (read(0, &c, 1) != 1 || !pthread_self() || j0(c) > 2) return 1;
  return CALLED(c) + table[0];
}`,
	"lib.cc": `namespace codec { int decode(int c) { return c; } }`,
	"main.cc": `#include <string>
namespace codec { int decode(int); }
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  return size > 0 && codec::decode(std::string(data, size).find("a")) == 9;
}`,
	"ignored": "src:*lib.c\n",
}

func TestCodeBuiltWithoutFizzIsNamed(t *testing.T) {
	t.Parallel()
	const (
		link     = "fizz-cc -DCALLED=decode -o target main.c "
		inObject = "calls decode in an object or archive, built without fizz"
		inShared = "calls decode in libplain.so, built without fizz"
		shared   = "clang -shared -fPIC -o libplain.so lib.c; "
		nearby   = ` -L. -Wl,-rpath,"$PWD" -lm`
	)
	for name, c := range map[string]struct{ script, want string }{
		"static archive": {"clang -c lib.c; ar rc lib.a lib.o; " + link + "lib.a -static -lm", inObject},
		"sanitizers":     {"clang -c lib.c; " + link + "lib.o -fsanitize=address,undefined -lm", inObject},
		"shared":         {shared + link + "-lplain" + nearby, inShared},
		"behind an instrumented library": {shared + "fizz-cc -shared -fPIC -o libmiddle.so middle.c -lplain" + nearby +
			"; fizz-cc -DCALLED=forward -o target main.c -lmiddle -lplain" + nearby, inShared},
		"stripped C++": {"clang -c lib.cc; fizz-c++ -s -static-libstdc++ -o target main.cc lib.o", "calls codec::decode in an object"},
		"excluded":     {link + "lib.c -fsanitize-coverage-ignorelist=ignored -lm", ""},
	} {
		parallel(t, name, func(t *testing.T) {
			folder := t.TempDir()
			for file, text := range mixedSources {
				require.NoError(t, os.WriteFile(filepath.Join(folder, file), []byte(text), 0o666))
			}
			cmd := exec.CommandContext(t.Context(), "sh", "-ec", c.script)
			cmd.Dir = folder
			cmd.Env = append(os.Environ(), "PATH="+filepath.Join(buildtest.Lib(), "../../bin")+":"+os.Getenv("PATH"))
			said, err := cmd.CombinedOutput()
			require.NoError(t, err, string(said))

			logs := warningsOf(t, t.TempDir(), options(filepath.Join(folder, "target"), campaign.Auto, 10))
			logs = logs.FilterMessageSnippet("without fizz")
			if c.want == "" {
				require.Empty(t, logs.All())
				return
			}
			require.Len(t, logs.All(), 1)
			requireWarning(t, logs, c.want)
		})
	}
}
