package build

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fizz/server/build/cc"
	"fizz/server/target/sanitizer"
)

// plan is Options, checked and sorted by the step that needs them.
type plan struct {
	cc.Options
	sources      []string
	bits         int
	compileFlags []string
	linkFlags    []string
	sanitized    bool
	haltsUBSan   bool
	givenAsTask  bool
	// flags are all that another compiler would need.
	flags []string
}

var (
	cxxSource   = regexp.MustCompile(`\.(cc|cpp|cxx|c\+\+|C|ii)$`)
	linkerInput = regexp.MustCompile(`^[^-].*\.(o|a|so(\.\d+)*)$`)
	linkerFlag  = regexp.MustCompile(`^-(l|L|Wl,|Xlinker$|z$|u$|T|static|rdynamic$|fuse-ld=|-ld-path=|-?(rt|unwind)lib=|rpath$)`)
	sharedFlag  = regexp.MustCompile(`^-(f|m|B|pthread$|-?stdlib=|-sysroot|-gcc-|-coverage$)`)

	// flagsWithValue take the next argument, which goes where they go whatever it looks like.
	flagsWithValue = []string{
		"-l", "-L", "-Xlinker", "-z", "-u", "-T", "-rpath", "-B", "--sysroot", "-mllvm",
		"-D", "-U", "-I", "-include", "-Xclang", "-Xpreprocessor", "-MT",
	}
)

func newPlan(o Options) (*plan, error) {
	p := &plan{bits: 64, givenAsTask: o.Task, haltsUBSan: slices.Contains(o.Sanitize, "undefined")}
	if o.M32 {
		p.bits = 32
	}
	if err := p.addFiles(o.Files, o.Output); err != nil {
		return nil, err
	}
	flags, err := sanitizerFlags(o.Sanitize)
	if err != nil {
		return nil, err
	}
	for _, flag := range o.Flags {
		flags = append(flags, cc.KeepPlaces(p.Take(flag))...)
	}
	p.flags = slices.Clone(flags)
	if p.haltsUBSan {
		p.flags = append(p.flags, "-fno-sanitize-recover=undefined")
	}
	return p, p.addFlags(flags)
}

func sanitizerFlags(names []string) (flags []string, err error) {
	var known []string
	for _, each := range sanitizer.All {
		known = append(known, each.Name)
		if !slices.Contains(names, each.Name) {
			continue
		}
		for _, other := range each.Excludes {
			if slices.Contains(names, other) {
				return nil, fmt.Errorf("the sanitizers %s and %s cannot be combined; build a target for each", each.Name, other)
			}
		}
		flags = append(flags, "-fsanitize="+each.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown sanitizer %q; choose from %s", name, strings.Join(known, ", "))
		}
	}
	return flags, nil
}

func (p *plan) addFiles(files []string, output string) error {
	old, _ := os.Stat(output)
	if old != nil && !old.Mode().IsRegular() {
		return fmt.Errorf("the output %s is not a regular file; give -o a file name", output)
	}
	for _, file := range files {
		info, err := os.Stat(file)
		switch {
		case err != nil:
			return fmt.Errorf("cannot read a source: %w; check its path", err)
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is not a regular file; name the program's source files", file)
		case os.SameFile(info, old):
			return fmt.Errorf("the output would overwrite the input %s; choose another with -o", file)
		case filepath.Ext(file) == ".c" || filepath.Ext(file) == ".i" || cxxSource.MatchString(file):
			p.sources = append(p.sources, file)
		case linkerInput.MatchString(operand(file)):
			p.linkFlags = append(p.linkFlags, operand(file))
		default:
			return fmt.Errorf("%s is not a C or C++ source; name files that end in .c, .i, .cc or .cpp", file)
		}
	}
	if len(p.sources) == 0 {
		return errors.New("no source to build; name a file that ends in .c, .i, .cc or .cpp")
	}
	return nil
}

func (p *plan) addFlags(flags []string) error {
	for len(flags) > 0 {
		flag, n := flags[0], 1
		if slices.Contains(flagsWithValue, flag) {
			n = 2
		}
		switch {
		case n > len(flags):
			return fmt.Errorf("clang's flag %s lacks its value; add one after it", flag)
		case flag == "-m32" && p.bits != 32 || flag == "-m64" && p.bits != 64:
			return fmt.Errorf("clang's flag %s contradicts this %d-bit build; "+
				"choose the width with fizz's --m32, before --", flag, p.bits)
		case linkerFlag.MatchString(flag) || linkerInput.MatchString(flag):
			p.linkFlags = append(p.linkFlags, flags[:n]...)
		case sharedFlag.MatchString(flag):
			p.linkFlags = append(p.linkFlags, flags[:n]...)
			fallthrough
		default:
			p.compileFlags = append(p.compileFlags, flags[:n]...)
		}
		p.sanitized = p.sanitized || strings.HasPrefix(flag, "-fsanitize=")
		flags = flags[n:]
	}
	return nil
}

// flagsFor leaves out a -std= of the other language, so that C and C++ sources can be mixed.
func (p *plan) flagsFor(source string) []string {
	return slices.DeleteFunc(slices.Clone(p.compileFlags), func(flag string) bool {
		return strings.HasPrefix(flag, "-std=") && strings.Contains(flag, "++") != cxxSource.MatchString(source)
	})
}

// operand spells a path so that no tool takes it for a flag or a response file.
func operand(path string) string {
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@") {
		return "./" + path
	}
	return path
}
