package cc

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// line is what a command line asks of clang.
type line struct {
	Options
	clang string // from --clang=
	bits  int

	compiles     bool // some input is a source or a header
	linkable     bool // some input could go to the linker
	preprocesses bool // clang only preprocesses
	stops        bool // clang stops before linking, or links only partly (-r)
	shared       bool
	bare         bool // the C library does not start the program
	noLibraries  bool
	// noCXXLibrary says that the user sees to the C++ library, and libcxx that it is LLVM's.
	noCXXLibrary, libcxx bool

	llvmOptions []string // the names of the LLVM options that the user sets, as with -mllvm

	language string // from the last -x
	pending  string // a flag whose value comes next
}

var (
	sourceExtensions = strings.Fields(".c .i .cc .cp .cpp .cxx .c++ .C .CC .CPP .CXX .ii .cppm .m .mm .ll .bc")
	headerExtensions = strings.Fields(".h .hh .hpp .hxx .H")

	takesValue = regexp.MustCompile(`^-(o|x|[ABDFILTUeluz]|M[FJQT]|X(a|c|l|o|p)[\w-]+|mllvm|target|arch|rpath|` +
		`include(-pch)?|i(dirafter|macros|prefix|quote|sysroot|system(-after)?|vfsoverlay|withprefix(before)?)|` +
		`cxx-isystem|resource-dir|working-directory|dependency-file|-?serialize-diagnostics|` +
		`-(config|language|output|param|sysroot|std))$`)
	x86Target = regexp.MustCompile(`^i[3-6]86`)
)

// maxNesting bounds the depth of response files, which may name each other in a cycle. A deeper
// file is passed on unread, and clang reports the cycle.
const maxNesting = 16

// read notes the arguments, and returns those that clang should get.
func (l *line) read(args []string, depth int) []string {
	var kept []string
	for _, arg := range args {
		inner, ok := responseFile(arg)
		if !ok || depth == maxNesting {
			kept = append(kept, l.note(arg)...)
			continue
		}
		// A response file may hold more than fits on a command line, so clang gets the file itself
		// unless its content had to change.
		changed := l.read(inner, depth+1)
		if slices.Equal(changed, inner) && isRegular(arg[1:]) {
			kept = append(kept, arg)
		} else {
			kept = append(kept, changed...)
		}
	}
	return kept
}

// isRegular tells a file from a pipe, which clang could not read again after fizz has read it.
func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func responseFile(arg string) ([]string, bool) {
	path, ok := strings.CutPrefix(arg, "@")
	if !ok {
		return nil, false
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, false
	}
	args, err := shellquote.Split(strings.NewReplacer("\ufeff", "", "\r\n", "\n").Replace(string(text)))
	return args, err == nil
}

func (l *line) note(arg string) []string {
	flag := l.pending
	switch {
	case flag != "":
		l.pending = ""
		l.noteValue(flag, arg)
		if flag == "-Xlinker" {
			return []string{keepSymbols(arg)}
		}
	case libFuzzerArchive.MatchString(arg):
		l.replaceLibFuzzer(arg)
		return nil
	case arg == "-" || !strings.HasPrefix(arg, "-"):
		l.noteInput(arg)
	case arg == "--": // after it, clang would take the flags that fizz appends for file names
		return nil
	case takesValue.MatchString(arg):
		l.pending = arg
	case strings.HasPrefix(arg, "--clang="):
		l.clang = strings.TrimPrefix(arg, "--clang=")
		return nil
	default:
		l.noteFlag(arg)
		return KeepPlaces(l.Take(arg))
	}
	return []string{arg}
}

func (l *line) noteInput(path string) {
	source := slices.Contains(sourceExtensions, filepath.Ext(path))
	header := slices.Contains(headerExtensions, filepath.Ext(path))
	if l.language != "" && l.language != "none" {
		source, header = !strings.HasPrefix(l.language, "assembler"), strings.HasSuffix(l.language, "-header")
	}
	l.compiles = l.compiles || source || header
	l.linkable = l.linkable || !header
}

func (l *line) noteFlag(flag string) {
	switch flag {
	case "-E", "-M", "-MM", "--preprocess":
		l.preprocesses = true
	case "-c", "-S", "-r", "-fsyntax-only", "-emit-ast", "--compile", "--assemble", "--precompile", "--analyze":
		l.stops = true
	case "-shared", "--shared":
		l.shared = true
	case "-nostdlib", "-nostartfiles":
		l.bare = true
	case "-nodefaultlibs", "-nolibc":
		l.noLibraries = true
	case "-nostdlib++":
		l.noCXXLibrary = true
	case "-stdlib=libc++", "--stdlib=libc++":
		l.libcxx = true
	case "-m32":
		l.bits = 32
	case "-m64":
		l.bits = 64
	}
	for _, prefix := range []string{"-x", "--language=", "-l", "-Wl,", "--target=", "-mllvm="} {
		if value, ok := strings.CutPrefix(flag, prefix); ok {
			l.noteValue(strings.TrimRight(prefix, "=,"), value)
		}
	}
}

func (l *line) noteValue(flag, value string) {
	switch flag {
	case "-x", "--language":
		l.language = value
	case "-target", "--target":
		if x86Target.MatchString(value) && l.bits == 0 {
			l.bits = 32
		}
	case "-mllvm", "-Xclang":
		name, _, _ := strings.Cut(value, "=")
		l.llvmOptions = append(l.llvmOptions, strings.TrimLeft(name, "-"))
	case "-l":
		l.linkable = true
	case "-Wl", "-Xlinker":
		l.linkable = true
		for word := range strings.SplitSeq(value, ",") {
			l.stops = l.stops || word == "-r" || word == "--relocatable"
			l.shared = l.shared || word == "-shared" || word == "--shared"
		}
	}
}
