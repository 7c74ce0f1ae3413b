package libfuzzer_test

import (
	"archive/zip"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func zipOf(t *testing.T, members map[string]string) string {
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	for name, content := range members {
		member, err := w.Create(name)
		require.NoError(t, err)
		_, err = member.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return archive.String()
}

// The variables are those of OSS-Fuzz's builder for libFuzzer and ASan.
const ossFuzzBuild = `export CC=fizz-cc CXX=fizz-c++ LIB_FUZZING_ENGINE=-fsanitize=fuzzer OUT=$PWD/out
export CFLAGS="-O1 -fno-omit-frame-pointer -gline-tables-only -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION \
  -fsanitize=address -fsanitize-address-use-after-scope -fsanitize=fuzzer-no-link"
export CXXFLAGS="$CFLAGS"
$CC $CFLAGS -c p.c; ar rc libp.a p.o; $CXX $CXXFLAGS $LIB_FUZZING_ENGINE libp.a -o $OUT/t`

func TestFilesBesideATarget(t *testing.T) {
	t.Parallel()
	// The options rule out all faults but the first.
	f := newFolder(t, sesame+`void *volatile held;
	HARNESS {
	  if (is_open_sesame(d, n)) abort();
	  assert(n <= 11);
	  held = malloc(1), held = NULL;
	  free(held = malloc(-1));
	  return 0;
	}`)
	f.put("out/t.options", "\ufeff[libfuzzer]\r\n# short\r\nmax_len = 11 # bytes\r\ndetect_leaks=0\r\n[asan]\r\nallocator_may_return_null = 1\r\n")
	f.put("out/t.dict", "\"open \"\nno word\n\"sesame\"\n")
	f.sh(0, ossFuzzBuild)
	output := f.sh(1, "fizz fuzz out/t --stop-at-first"+briefly+"--max-execs 200000")
	for _, line := range []string{"using the options in out/t.options", "using the dictionary out/t.dict", "out/t.dict:2: ", "abort-"} {
		require.Contains(t, output, line)
	}
	f.sh(0, "rm out/t.dict; fizz replay out/t fizz-out/corpus")

	f.put("out/t_seed_corpus.zip", zipOf(t, map[string]string{"../../escaped": "open sesame and more", "folder/": ""}))
	require.Contains(t, f.sh(1, "fizz fuzz out/t"+briefly+"--max-execs 1"), "using the seeds in out/t_seed_corpus.zip")
	require.Contains(t, f.sh(77, "out/t -runs=0"), "t_seed_corpus.zip")
	require.Equal(t, "open sesame", f.sh(0, "cat crash-*; test ! -e ../escaped -a ! -e ../../escaped"))
	f.sh(0, "out/t -runs=0 -max_len=4")

	f.put("out/t.options", "max_len = 11")
	require.Contains(t, f.sh(2, "fizz fuzz out/t"+briefly), "max_len is in no section")
}

func TestZipOfSeeds(t *testing.T) {
	t.Parallel()
	f := newFolder(t, `HARNESS {
	  if (n > 1 && !memcmp(d, "PK", 2)) abort();
	  assert(n != 5 || *d != 'i');
	  return 0;
	}
	int main(void) { return 0; }`)
	f.put("zips/a.zip", zipOf(t, map[string]string{"deep/.seed": "inner", "__MACOSX/._seed": "PK", "huge": strings.Repeat("x", 17<<20)}))
	f.put("cut.zip", "PK")
	f.sh(0, build)
	const seeded = "fizz fuzz t" + briefly + "--max-execs 1 --corpus "
	require.Regexp(t, `(?s)huge is larger than 16 MiB.*assert-`, f.sh(1, seeded+"zips/a.zip"))
	require.Regexp(t, `(?s)FAIL findings/assert-.*failed an assert.* 1 failed`, f.sh(1, exported), "the harness runs, not its main")
	require.Contains(t, f.sh(1, seeded+"zips"), "abort-", "in a folder it is one input")
	require.Contains(t, f.sh(2, seeded+"cut.zip"), "put it into a folder")

	var locked strings.Builder
	w := zip.NewWriter(&locked)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "seed", Flags: 1})
	require.NoError(t, errors.Join(err, w.Close()))
	f.put("locked.zip", locked.String())
	require.Contains(t, f.sh(2, seeded+"locked.zip"), "it has a password")
}
