package libfuzzer_test

import (
	"crypto/sha1"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// scripts run the same for both builds of testdata/moods.c. Each begins in a folder with the empty
// folders c and out. $T is the target with ASan, and $PLAIN the one without.
var scripts = map[string]struct {
	script string
	// searches says that the content of the files depends on the search, so that only their kinds are compared.
	searches bool
	// says matches a line that both must write.
	says string
}{
	"abort in a seed":    {script: `mkdir c/d c/.git; printf '!a' >c/d/.1; printf '!e' >c/.git/1; $T -runs=9 c`, says: `Test unit written to \./crash-\w{40}`},
	"overflow":           {script: `printf '!o' >c/1; $T -runs=0 -artifact_prefix=out/x- c`, says: `SUMMARY: AddressSanitizer: heap-buffer-overflow`},
	"sanitizer's status": {script: `printf '!o' >f; ASAN_OPTIONS=symbolize=0:exitcode=42 $T -error_exitcode=9 f`},
	"sanitizer aborts":   {script: `printf '!o' >f; ASAN_OPTIONS=symbolize=0:abort_on_error=1 $T -runs=1 f || exit`},
	"bad access":         {script: `printf '!s' >c/1; $PLAIN -runs=0 c`},
	"leak":               {script: `printf '!l' >c/1; $T -runs=0 -error_exitcode=9 c`, says: `ERROR: LeakSanitizer`},
	"ignored leak":       {script: `printf '!l' >c/1; ASAN_OPTIONS=leak_check_at_exit=0 $T -runs=0 -detect_leaks=0 c`},
	"timeout":            {script: `printf '!h' >c/1; $PLAIN -timeout=1 -timeout_exitcode=8 c`, says: `SUMMARY: libFuzzer: timeout`},
	"large block":        {script: `printf '!m' >c/1; $T -malloc_limit_mb=100 -exact_artifact_path=out/it c`, says: `SUMMARY: libFuzzer: out-of-memory`},
	"memory limit":       {script: `printf '!m' >c/1; $T -rss_limit_mb=200 c`},
	"exit":               {script: `printf '!e' >c/1; $PLAIN -runs=0 c`, says: `ERROR: libFuzzer: fuzz target exited`},
	"const input":        {script: `printf '!c' >c/1; $PLAIN -runs=0 c`, says: `SUMMARY: libFuzzer: overwrites-const-input`},
	"files":              {script: `printf x >f; printf '!a' >g; $PLAIN -runs=2 f g`, says: `Executed f in \d+ ms`},
	"a seed is cut":      {script: `printf '!a' >c/1; $PLAIN -runs=0 -max_len=1 c`},
	"listed seeds":       {script: `printf '!a' >f.zip; printf f.zip >list; $PLAIN -runs=0 -seed_inputs=@list`},
	"output":             {script: `printf '!w' >f; $PLAIN -runs=1 f 2>&1 | grep -c 'said on'`, says: `^2$`},
	"hidden output":      {script: `printf '!w' >f; $PLAIN -close_fd_mask=3 f 2>&1 | grep -c 'said on'`, says: `^0$`},
	"missing folder":     {script: `$PLAIN -runs=1 none`, says: `The required directory "none" does not exist`},
	"missing prefix":     {script: `$PLAIN -runs=1 -artifact_prefix=none/ c`},
	"made folders":       {script: `$PLAIN -runs=0 -create_missing_dirs=1 -artifact_prefix=a/ b; test -d a -a -d b`},
	"missing dictionary": {script: `$PLAIN -runs=1 -dict=none`},
	"unknown flag":       {script: `$PLAIN -runs=0 -bad=1 --own -use_value_profile=1`, says: `WARNING: unrecognized flag '-bad=1'`},
	"the harness's args": {script: `$PLAIN -runs=0 -ignore_remaining_args=1 -merge=1 none`},
	"help":               {script: `$PLAIN -help=1`, says: `max_total_time`},
	"merge": {
		script: `printf Hx >c/1; printf Hxy >c/2; printf ab >c/3; printf '!a' >c/4; $PLAIN -merge=1 out c`,
		says:   `MERGE-OUTER: 2 new files with \d+ new features added`,
	},
	"merge of nothing":  {script: `printf Hx >c/1; printf Hy >out/1; $PLAIN -merge=1 out c`},
	"minimize":          {script: `printf 'HI and more' >f; MOOD=a $PLAIN -seed=1 -minimize_crash=1 -runs=2000 -exact_artifact_path=out/small f`},
	"minimize no crash": {script: `printf x >f; $PLAIN -minimize_crash=1 -runs=9 f`, says: `did not crash`},
	"cleanse":           {script: `printf '!abc' >f; $PLAIN -cleanse_crash=1 -exact_artifact_path=out/clean f`},

	"clean search": {
		script: `MOOD=- $PLAIN -seed=1 -runs=20000 -print_final_stats=1 c out`, searches: true,
		says: `(?s)^#20000\tDONE .*^stat::number_of_executed_units: 20000`,
	},
	"found abort":    {script: `MOOD=a $PLAIN -seed=1 c`, searches: true, says: `SUMMARY: libFuzzer: deadly signal`},
	"found overflow": {script: `MOOD=o $T -seed=1 -close_fd_mask=2 c`, searches: true, says: `ERROR: AddressSanitizer`},
	"found leak":     {script: `MOOD=l $T -seed=1 -artifact_prefix=out/ c`, searches: true},
	"found timeout":  {script: `MOOD=h $PLAIN -seed=1 -timeout=1 c`, searches: true},
	"short inputs":   {script: `MOOD=L $PLAIN -seed=1 -runs=20000 -max_len=8 c`, searches: true},
	"text":           {script: `MOOD=T $PLAIN -seed=1 -runs=20000 -only_ascii=1 c`, searches: true},
	"jobs":           {script: `MOOD=a $PLAIN -seed=1 -jobs=2 -workers=1 c`, searches: true, says: `Job 1 exited with exit code 77`},
	"fork":           {script: `printf HH >c/1; MOOD=a $PLAIN -fork=1 -error_exitcode=9`, searches: true},
}

var hashInName = regexp.MustCompile(`[0-9a-f]{40}$`)

// leftBehind lists a folder's files with their content. After a search it lists only their kinds.
func leftBehind(f folder, searches bool) (files []string) {
	require.NoError(f, fs.WalkDir(os.DirFS(f.path), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(f.path, name))
		if hash := hashInName.FindString(name); hash != "" {
			require.Equal(f, fmt.Sprintf("%x", sha1.Sum(content)), hash)
		}
		if searches {
			files = append(files, hashInName.ReplaceAllString(name, "HASH"))
		} else {
			files = append(files, fmt.Sprintf("%s: %q", name, content))
		}
		return err
	}))
	return slices.Compact(files)
}

func TestSameResultsAsLibFuzzer(t *testing.T) {
	t.Parallel()
	source, err := filepath.Abs("testdata/moods.c")
	require.NoError(t, err)
	built := newFolder(t, "")
	built.sh(0, fmt.Sprintf(`for cc in clang fizz-cc; do
		$cc -g -fsanitize=fuzzer,address '%[1]s' -o $cc-asan; $cc -g -fsanitize=fuzzer '%[1]s' -o $cc-plain; done`, source))
	for name, c := range scripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			results := map[string][]string{}
			var outputs string
			for _, cc := range []string{"clang", "fizz-cc"} {
				f := newFolder(t, "")
				status, output := f.try(fmt.Sprintf("T=%[1]s-asan PLAIN=%[1]s-plain; mkdir c out\n"+
					"export ASAN_OPTIONS=symbolize=0 UBSAN_OPTIONS=symbolize=0\n%s", filepath.Join(built.path, cc), c.script))
				require.Regexp(t, "(?m)"+c.says, output, cc)
				results[cc] = append(leftBehind(f, c.searches), fmt.Sprint("status ", status))
				outputs += output
			}
			require.Equal(t, results["clang"], results["fizz-cc"], outputs)
		})
	}

	t.Run("every flag is known", func(t *testing.T) {
		t.Parallel()
		f := folder{t, built.path}
		var flags []string
		for _, line := range regexp.MustCompile(`(?m)^ (\w+) *\t`).FindAllStringSubmatch(f.sh(0, "./clang-plain -help=1"), -1) {
			flags = append(flags, "-"+line[1]+"=0")
		}
		require.Greater(t, len(flags), 70)
		output := f.sh(1, "./fizz-cc-plain "+strings.Join(flags, " "))
		require.NotContains(t, output, "unrecognized")
		require.Contains(t, output, "INFO: -use_value_profile=0 tunes libFuzzer's own search")
		require.Contains(t, output, "ERROR: -exit_on_item=0 asks for a job that fizz cannot do")
	})
}
