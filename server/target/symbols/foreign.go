package symbols

import (
	"context"
	"debug/elf"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

var (
	// systemLibraries are the C, C++ and math libraries, and the compilers' own.
	systemLibraries = strings.Fields(`libc.so.6 libm.so.6 libmvec.so.1 libpthread.so.0 libdl.so.2 librt.so.1 libutil.so.1
		libresolv.so.2 libanl.so.1 libstdc++.so.6 libc++.so.1 libc++abi.so.1 libgcc_s.so.1 libatomic.so.1 libomp.so.5`)
	systemFolders = []string{"/usr/lib/x86_64-linux-gnu", "/lib/x86_64-linux-gnu", "/usr/lib64", "/lib64", "/usr/lib"}

	// runtimeName matches what no shared library lists: the names that C reserves for the compiler and
	// its runtimes, those of the C++ library, and what glibc and fizz link into each program.
	runtimeName = regexp.MustCompile(`^(__|_Z(N?K?S[tabsiod]|n[wa]|d[la])|LLVMFuzzer|Annotate[A-Z])` +
		`|^(HF_ITER|atexit|at_quick_exit|pthread_atfork|[fl]?stat(at)?(64)?|mknod(at)?)$`)
	// lddLine is one library in the output of ldd.
	lddLine = regexp.MustCompile(`(?m)^\t(?:.* => )?(.*/.*) \(0x[0-9a-f]+\)$`)
)

// Definition says where a function's code is.
type Definition struct {
	// Function is its name as the source spells it, and Object the path of an executable or library.
	Function, Object string
}

// Foreign finds the functions among some names that an executable uses. It leaves out those of the
// system's libraries and of the runtimes, wherever the link has put them.
func Foreign(ctx context.Context, executable string, names []string) (found []Definition) {
	names = withoutSystem(names)
	if len(names) == 0 {
		return nil
	}
	objects := append([]string{executable}, librariesOf(ctx, executable)...)
	types := make([]map[string]elf.SymType, len(objects))
	for i, object := range objects {
		types[i] = definedIn(object)
	}
	stripped := isStripped(executable)
	for _, name := range names {
		function := demangle.Filter(name, demangle.NoParams, demangle.NoTemplateParams)
		i := slices.IndexFunc(types, func(defined map[string]elf.SymType) bool {
			_, has := defined[name]
			return has
		})
		switch {
		case i < 0 && stripped: // no library has it, so the executable does
			found = append(found, Definition{function, executable})
		case i >= 0 && (types[i][name] == elf.STT_FUNC || types[i][name] == elf.STT_GNU_IFUNC):
			found = append(found, Definition{function, objects[i]})
		}
	}
	return found
}

// withoutSystem goes by names, since a static link or a sanitizer moves the functions into the executable.
func withoutSystem(names []string) []string {
	names = slices.DeleteFunc(slices.Clone(names), runtimeName.MatchString)
	for _, library := range systemLibraries {
		for _, folder := range systemFolders {
			if len(names) == 0 {
				return nil
			}
			defined := definedIn(filepath.Join(folder, library))
			names = slices.DeleteFunc(names, func(name string) bool {
				_, has := defined[name]
				return has
			})
			if len(defined) > 0 {
				break
			}
		}
	}
	return names
}

// librariesOf lists the shared libraries that the loader would load, in its order.
func librariesOf(ctx context.Context, executable string) (paths []string) {
	listing, _ := exec.CommandContext(ctx, "ldd", executable).Output() // it fails for a static link, which has none
	for _, line := range lddLine.FindAllStringSubmatch(string(listing), -1) {
		paths = append(paths, line[1])
	}
	return paths
}

// definedIn is empty for a file that cannot be read.
func definedIn(path string) map[string]elf.SymType {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	static, _ := file.Symbols()
	dynamic, _ := file.DynamicSymbols()
	defined := map[string]elf.SymType{}
	for _, s := range append(static, dynamic...) {
		// A hidden version serves old programs only, so a new one may use the name for itself.
		retired := s.HasVersion && s.VersionIndex.IsHidden()
		if s.Section != elf.SHN_UNDEF && !retired {
			defined[s.Name] = elf.ST_TYPE(s.Info)
		}
	}
	return defined
}

func isStripped(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return file.SectionByType(elf.SHT_SYMTAB) == nil
}
