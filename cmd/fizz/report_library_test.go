package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xeipuuv/gojsonschema"

	"fizz/server/results"
	"fizz/server/results/report"
)

// TestReportOfALibrary fuzzes two harnesses of testdata/report/notes, into the folders read and spread.
func TestReportOfALibrary(t *testing.T) {
	library, err := filepath.Abs("../../testdata/report/notes")
	require.NoError(t, err)
	schema := sarifSchema(t)
	inFolder(t, nil)
	require.NoError(t, os.CopyFS(".", os.DirFS(library)))
	fizz(t, 0, "cc -O2 -fsanitize=fuzzer -c src/read.c src/util/common.c")
	for name, status := range map[string]int{"read": 0, "spread": 1} {
		fizz(t, 0, fmt.Sprintf("cc -O2 -fsanitize=fuzzer fuzz/%s.c read.o common.o -o %[1]s_fuzzer", name))
		fizz(t, status, fmt.Sprintf("fuzz --seed 1 --jobs 1 --time 10m --run-time 1m --max-execs 10000 -o %s %[1]s_fuzzer", name))
	}
	fizz(t, 0, "report read")

	t.Run("agrees with llvm-cov", agreesWithLLVMCov)
	t.Run("in a browser", worksInABrowser)
	t.Run("merges folders", mergesFolders)
	t.Run("writes SARIF", func(t *testing.T) { writesSARIF(t, schema) })
	t.Run("writes Markdown", writesMarkdown)
	t.Run("survives damage", survivesDamage)
}

// fileCoverage is a record of an lcov tracefile.
type fileCoverage struct {
	lines     map[int]bool
	functions map[string]bool
	// branches has, for a line, whether each outcome on it was taken.
	branches map[int][]bool
}

// readTracefile returns the records by their paths from the current folder.
func readTracefile(t *testing.T, text string) map[string]fileCoverage {
	here, err := os.Getwd()
	require.NoError(t, err)
	files := map[string]fileCoverage{}
	var file fileCoverage
	for line := range strings.Lines(text) {
		kind, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		fields := strings.Split(rest, ",")
		first, _ := strconv.Atoi(fields[0])
		last, _ := strconv.Atoi(fields[len(fields)-1])
		switch kind {
		case "SF":
			file = fileCoverage{map[int]bool{}, map[string]bool{}, map[int][]bool{}}
			files[strings.TrimPrefix(filepath.Clean(rest), here+"/")] = file
		case "DA":
			file.lines[first] = last > 0
		case "FNDA":
			name := fields[1][strings.LastIndex(fields[1], ":")+1:] // llvm-cov puts a static one's file first
			file.functions[name] = file.functions[name] || first > 0
		case "BRDA":
			file.branches[first] = append(file.branches[first], last > 0)
		}
	}
	return files
}

func shellOutput(t *testing.T, line string) string {
	var errs strings.Builder
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", line)
	cmd.Stderr = &errs
	out, err := cmd.Output()
	require.NoError(t, err, "%s\n%s", line, &errs)
	return string(out)
}

// pageData decodes one of the elements that hold a page's data.
func pageData(t *testing.T, page, id string, into any) {
	m := regexp.MustCompile(`id="` + id + `">([^<]*)<`).FindStringSubmatch(page)
	require.NotNil(t, m, id)
	if id == "index" {
		require.NoError(t, json.Unmarshal([]byte(m[1]), into))
		return
	}
	packed, err := base64.StdEncoding.DecodeString(m[1])
	require.NoError(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	require.NoError(t, json.NewDecoder(reader).Decode(into))
}

// agreesWithLLVMCov runs the corpus on a build without fizz.
func agreesWithLLVMCov(t *testing.T) {
	truth := readTracefile(t, shellOutput(t, `
		clang -fsanitize=fuzzer -fprofile-instr-generate -fcoverage-mapping fuzz/read.c src/read.c src/util/common.c -o plain
		LLVM_PROFILE_FILE=plain.raw ./plain read/corpus/*
		llvm-profdata merge plain.raw -o plain.data
		llvm-cov export -format=lcov -instr-profile plain.data plain`))
	// llvm-cov takes every call to return, and so also the code after a switch to follow each label.
	afterLongjmp := lineOf(t, "src/read.c", "total = 2;")
	truth["src/read.c"].lines[afterLongjmp], truth["src/read.c"].lines[afterLongjmp+1] = false, false

	page := contentOf(t, "read/report.html")
	var index struct {
		Files     []struct{ Name string }
		Functions []struct {
			Name    string
			File    int
			Why     []any
			Unknown bool
		}
	}
	pageData(t, page, "index", &index)
	paths := map[string]string{"read.c": "src/read.c", "notes.h": "src/notes.h", "util/common.c": "src/util/common.c", "fuzz/read.c": "fuzz/read.c"}
	require.Len(t, index.Files, len(paths))

	var unknown []string
	entered := map[string]map[string]bool{}
	for _, path := range paths {
		entered[path] = map[string]bool{}
	}
	for _, f := range index.Functions {
		entered[paths[index.Files[f.File].Name]][f.Name] = f.Why == nil
		if f.Unknown {
			unknown = append(unknown, f.Name)
		}
	}
	require.Equal(t, []string{"remember"}, unknown, "only a callback without a condition is in doubt")

	tracefile := readTracefile(t, contentOf(t, "read/coverage.info"))
	for number, file := range index.Files {
		path := paths[file.Name]
		assert.Equal(t, truth[path].functions, entered[path], path)
		assert.Len(t, tracefile[path].functions, len(truth[path].functions), path)
		checkListing(t, page, number, path, truth[path], tracefile[path])
	}
}

func lineOf(t *testing.T, path, text string) int {
	return 1 + slices.IndexFunc(strings.Split(contentOf(t, path), "\n"), func(line string) bool { return strings.Contains(line, text) })
}

// checkListing holds the lines and conditions of a file on the page against the truth and the tracefile.
func checkListing(t *testing.T, page string, number int, path string, truth, tracefile fileCoverage) {
	var listing struct {
		Rows []struct {
			State string `json:"s"`
			Why   int    `json:"w"`
		}
		Sites []struct {
			Line              int
			Lead, Text, State string
			Outcomes          []struct{ Covered bool }
		}
	}
	pageData(t, page, fmt.Sprint("file-", number), &listing)
	source := strings.Split(contentOf(t, path), "\n")
	for i, row := range listing.Rows {
		where := fmt.Sprintf("%s:%d: %s", path, i+1, source[i])
		ran, hasCode := truth.lines[i+1]
		isStatement := hasCode && strings.HasSuffix(source[i], ";") && !strings.Contains(source[i], "static ")
		assert.True(t, row.State != "" || !isStatement, "no mark at %s", where)
		if row.State == "" || row.State == "open" {
			continue
		}
		assert.Equal(t, ran, row.State != "none", where)
		if strings.Contains(source[i], "!tuning") { // it ran at start-up, where branches are not counted
			continue
		}
		assert.Equal(t, ran, tracefile.lines[i+1], where)
	}

	// llvm-cov puts the branches of switches and macros elsewhere, and adds up a header's.
	taken := map[int][]bool{}
	for _, site := range listing.Sites {
		isPlain := site.Lead == "" && !strings.HasPrefix(site.Text, "case") && !strings.HasSuffix(site.Text, `"ti")`)
		if isPlain && site.State != "safe" && strings.HasSuffix(path, ".c") {
			for _, outcome := range site.Outcomes {
				taken[site.Line] = append(taken[site.Line], outcome.Covered)
			}
		}
	}
	for line, outcomes := range taken {
		if !strings.Contains(source[line-1], "setjmp") { // a macro of the C library
			assert.Equal(t, truth.branches[line], outcomes, "%s:%d", path, line)
		}
	}
}

func mergesFolders(t *testing.T) {
	stdout, _ := fizz(t, 0, "report read spread")
	require.Equal(t, "report.html\ncoverage.info\n", stdout)
	page := contentOf(t, "report.html")
	require.Contains(t, page, "<title>read_fuzzer, spread_fuzzer · fizz report</title>")
	require.Contains(t, page, "read_signed")
	require.NotContains(t, page, "have it call", "the other harness sets the option")

	fizz(t, 0, "report spread")
	both := readTracefile(t, contentOf(t, "coverage.info"))
	first, second := readTracefile(t, contentOf(t, "read/coverage.info")), readTracefile(t, contentOf(t, "spread/coverage.info"))
	require.Len(t, both, 5)
	for _, path := range []string{"src/read.c", "src/util/common.c"} {
		for line, ran := range both[path].lines {
			require.Equal(t, first[path].lines[line] || second[path].lines[line], ran, "%s:%d", path, line)
			require.Len(t, both[path].branches[line], len(first[path].branches[line]))
		}
	}

	t.Log("a job in another checkout has the same sources")
	here, err := os.Getwd()
	require.NoError(t, err)
	require.NoError(t, os.CopyFS("moved", os.DirFS("spread")))
	require.NoError(t, os.WriteFile("moved/ledger.json", []byte(strings.ReplaceAll(contentOf(t, "spread/ledger.json"), here, "/elsewhere")), 0o666))
	fizz(t, 0, "report read moved")
	require.Equal(t, both["src/read.c"], readTracefile(t, contentOf(t, "coverage.info"))["src/read.c"])

	t.Log("the first release gave the same bug another id")
	require.NoError(t, os.CopyFS("aged", os.DirFS("spread")))
	ageLedger(t, "aged")
	summary := strings.ReplaceAll(contentOf(t, "aged/summary.json"), readSummary(t, "aged").Findings[0].ID, "former@0")
	require.NoError(t, os.WriteFile("aged/summary.json", []byte(summary), 0o666))
	fizz(t, 0, "report spread aged")
	require.Contains(t, contentOf(t, "report.html"), "<b>1 finding</b>")
}

// sarifSchema returns OASIS's schema, which go-sarif has in a constant that it does not export.
func sarifSchema(t *testing.T) gojsonschema.JSONLoader {
	folder := strings.TrimSpace(shellOutput(t, "go list -m -f {{.Dir}} github.com/owenrumney/go-sarif/v3"))
	code := contentOf(t, filepath.Join(folder, "pkg/report/v210/sarif/schema.go"))
	return gojsonschema.NewStringLoader(code[strings.Index(code, "{") : strings.LastIndex(code, "}")+1])
}

func writesSARIF(t *testing.T, schema gojsonschema.JSONLoader) {
	id := readSummary(t, "spread").Findings[0].ID
	require.NoError(t, os.Mkdir(".git", 0o777))
	t.Chdir("fuzz")
	for _, folders := range []string{"../read ../spread ../moved", "../moved"} {
		fizz(t, 0, "report --sarif fizz.sarif "+folders)
		check, err := gojsonschema.Validate(schema, gojsonschema.NewStringLoader(contentOf(t, "fizz.sarif")))
		require.NoError(t, err)
		require.Empty(t, check.Errors())
		log, err := sarif.Open("fizz.sarif")
		require.NoError(t, err)
		require.Len(t, log.Runs[0].Results, 1)
		result := log.Runs[0].Results[0]
		require.Equal(t, []string{"SIGFPE", "error", id}, []string{*result.RuleID, result.Level, result.PartialFingerprints["primaryLocationLineHash"]})
		place := result.Locations[0].PhysicalLocation
		require.Equal(t, "src/util/common.c", *place.ArtifactLocation.URI)
		require.Equal(t, lineOf(t, "../src/util/common.c", "1200 /"), *place.Region.StartLine)
		require.Equal(t, "fuzz/spread.c", *result.Stacks[0].Frames[1].Location.PhysicalLocation.ArtifactLocation.URI)
	}
	fizz(t, 0, "report --sarif fizz.sarif ../read")
	require.Contains(t, contentOf(t, "fizz.sarif"), `"results": []`, "that closes the alerts of mended bugs")
}

func writesMarkdown(t *testing.T) {
	fizz(t, 0, "report --markdown summary.md read spread")
	summary := contentOf(t, "summary.md")
	for _, want := range []string{
		"## fizz on `read_fuzzer, spread_fuzzer`: 1 new finding\n", "at `util/common.c:", "| Library |", "| Harness |",
		"1. `stored == notes_crc(data, size)` at `read.c:", "checksum",
	} {
		require.Contains(t, summary, want)
	}
	replay := regexp.MustCompile(`(?m)^  fizz (replay .*)$`).FindStringSubmatch(summary)
	require.NotNil(t, replay, summary)
	require.Contains(t, replay[1], " spread_fuzzer spread/findings/")
	fizz(t, 1, replay[1])
}

// survivesDamage changes one digit of a ledger at a time. What is still accepted must give a report.
func survivesDamage(t *testing.T) {
	const trials = 100
	ledger := contentOf(t, "spread/ledger.json")
	numbers := regexp.MustCompile(`[:,\[]\d`).FindAllStringIndex(ledger, -1)
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		damaged := []byte(ledger)
		damaged[numbers[random.IntN(len(numbers))][0]+1] = byte('0' + random.IntN(10))
		require.NoError(t, os.WriteFile("moved/ledger.json", damaged, 0o666))
		folder, err := results.Open("moved")
		require.NoError(t, err)
		if folder.Ledger != nil {
			accepted++
			r := report.New(folder)
			_, err = r.HTML()
			require.NoError(t, err)
			require.Contains(t, string(r.Lcov(true)), "end_of_record")
		}
		require.NoError(t, folder.Close())
	}
	require.Greater(t, accepted, trials/2)
}
