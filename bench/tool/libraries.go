package tool

import (
	"context"
	"path/filepath"
	"slices"

	"fizz/bench/harness"
	"fizz/bench/proc"
	"fizz/bench/task"
)

// libraryFlags are the same for every tool's compiler.
func libraryFlags(t task.Task, output string) []string {
	return []string{"-O2", "-g", "-w", "-fsanitize=fuzzer", t.Path, "-lm", "-o", output}
}

func (f *Fizz) buildLibrary(ctx context.Context, t task.Task, target string) error {
	compiler := filepath.Join(filepath.Dir(f.Command), t.Compiler("fizz-cc", "fizz-c++"))
	_, err := proc.Output(ctx, filepath.Dir(target), append([]string{compiler}, libraryFlags(t, target)...)...)
	return err
}

func libFuzzerLibraryRecipe(t task.Task) harness.Recipe {
	return harness.Recipe{
		Commands: [][]string{
			{"clang", "-O2", "-c", "c/libfuzzer_library.c", "-o", "harness.o"},
			append([]string{t.Compiler("clang", "clang++"), "harness.o", "-Wl,--wrap=LLVMFuzzerTestOneInput,--wrap=unlink"},
				libraryFlags(t, "target")...),
		},
		Keep: []string{"target"},
	}
}

// aflLibraryRecipe uses LTO, for edges that never collide and a dictionary of the program's constants.
func aflLibraryRecipe(t task.Task) harness.Recipe {
	compiler := t.Compiler("afl-clang-lto", "afl-clang-lto++")
	return harness.Recipe{
		Commands: [][]string{
			{"clang", "-O2", "-c", "c/cmplog.c"},
			slices.Concat([]string{"env", "AFL_QUIET=1", compiler, "cmplog.o"}, libraryFlags(t, "target")),
			slices.Concat([]string{"env", "AFL_QUIET=1", "AFL_LLVM_CMPLOG=1", compiler}, libraryFlags(t, "cmplog")),
		},
		Keep: []string{"target", "cmplog"},
	}
}
