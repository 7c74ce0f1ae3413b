package build

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"fizz/server/build/cc"
)

const verifierPrefix = "__VERIFIER_"

// wellKnown are symbols that the runtime or libc defines on both widths.
// A program that needs no others is spared the probe link.
var wellKnown = strings.Fields(`
	reach_error __VERIFIER_error __VERIFIER_assume
	__VERIFIER_nondet_bool __VERIFIER_nondet_char __VERIFIER_nondet_uchar
	__VERIFIER_nondet_short __VERIFIER_nondet_ushort __VERIFIER_nondet_int __VERIFIER_nondet_uint
	__VERIFIER_nondet_long __VERIFIER_nondet_ulong __VERIFIER_nondet_float __VERIFIER_nondet_double
	__assert_fail abort exit malloc calloc realloc free printf puts
	memcmp memcpy memmove memset strcmp strcpy strlen`)

var (
	nmLine         = regexp.MustCompile(`(?m)^\S* +(\S) (.+)$`)
	definitionLine = regexp.MustCompile(`(?m)^.* definition of (.+)\n`)
)

// resolve checks the module's symbols and returns those that need a stub. Only Test-Comp
// programs get stubs: most Linux driver tasks refer to kernel symbols that nothing defines.
func (b *builder) resolve(ctx context.Context, module string) (stubs []string, err error) {
	listing, err := b.run(b.command(ctx, b.tools.Nm, "--extern-only", module))
	if err != nil {
		return nil, fmt.Errorf("cannot list the program's symbols; "+
			"check that the flags after -- let clang write bitcode\n%w", err)
	}
	// An object or a library may hold the entry.
	hasEntry := slices.ContainsFunc(b.linkFlags, linkerInput.MatchString)
	var doubtful []string
	for _, m := range nmLine.FindAllStringSubmatch(listing, -1) {
		undefined, name := m[1] == "U", m[2]
		hasEntry = hasEntry || (name == "main" || name == cc.Harness) && !undefined
		b.haltsUBSan = b.haltsUBSan && name != "__ubsan_default_options"
		b.task = b.task || strings.HasPrefix(name, verifierPrefix)
		b.harness = b.harness || strings.HasPrefix(name, "LLVMFuzzer")
		if undefined && !slices.Contains(wellKnown, name) {
			doubtful = append(doubtful, name)
		}
	}
	if !hasEntry && strings.Contains(listing, cc.Harness+"PK") {
		return nil, fmt.Errorf(`%s has C++ linkage, so fizz cannot call it; put extern "C" before it`, cc.Harness)
	}
	if !hasEntry {
		return nil, fmt.Errorf("no main function and no %s in %s; add one that calls the code to test",
			cc.Harness, strings.Join(b.sources, ", "))
	}
	if !b.task || len(doubtful) == 0 {
		return nil, nil
	}

	if stubs, err = b.undefinedAmong(ctx, doubtful); err != nil || len(stubs) == 0 {
		return nil, err
	}
	unknown := slices.DeleteFunc(slices.Clone(stubs), func(name string) bool {
		return !strings.HasPrefix(name, verifierPrefix)
	})
	if len(unknown) > 0 {
		return nil, fmt.Errorf("fizz has no function %s for %d-bit programs; check the spelling "+
			"(as in __VERIFIER_nondet_int), or define it in the program", abridge(unknown), b.bits)
	}
	fmt.Fprintf(b.stderr, "fizz: nothing defines %s; such functions return 0 and such variables start at 0\n",
		abridge(stubs))
	return stubs, nil
}

// undefinedAmong links the libraries alone, with the linker tracing where each name is defined.
func (b *builder) undefinedAmong(ctx context.Context, names []string) ([]string, error) {
	args := []string{"-Wl,--unresolved-symbols=ignore-all", "-o", b.path("probe")}
	for _, name := range names {
		args = append(args, "-Xlinker", "--undefined="+name, "-Xlinker", "--trace-symbol="+name)
	}
	out, err := b.clang(ctx, args, b.libraries()).CombinedOutput()
	if err != nil {
		return nil, b.diagnose(ctx, fmt.Errorf("cannot link the libraries of %s: %w; "+
			"check the flags after --\n%s", b.sources[0], err, bytes.TrimSpace(definitionLine.ReplaceAll(out, nil))))
	}
	defined := map[string]bool{}
	for _, m := range definitionLine.FindAllSubmatch(out, -1) {
		defined[string(m[1])] = true
	}
	return slices.DeleteFunc(names, func(name string) bool { return defined[name] }), nil
}

// abridge keeps a list of names to one line.
func abridge(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
