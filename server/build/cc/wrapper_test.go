package cc_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhatMakesNoCodeIsAsWithClang(t *testing.T) {
	p := newProject(t, files{"hello.c": hello, "a.h": "int a;"})
	for _, args := range []string{
		"", "--version", "-v", "-dumpmachine", "-print-search-dirs", "-print-file-name=libc.so", "-E hello.c",
		"-dM -E - </dev/null", "-MM hello.c", "-Werror -fsyntax-only hello.c", "-c missing.c", "hello.c -o",
		"-Werror -x c-header a.h -o a.pch", "-Werror -c hello.c -lm", "-MD -MF - -c hello.c -o hello.o",
	} {
		want, wantErr := p.try("clang " + args)
		got, err := p.try("fizz-cc " + args)
		require.Equal(t, want, got, args)
		require.Equal(t, wantErr == nil, err == nil, args)
	}
	require.Equal(t, p.sh("clang --help"), p.sh("fizz cc --help"))
}

func TestEveryWayToAProgram(t *testing.T) {
	p := newProject(t, files{
		"hello.c": hello, "hello.txt": hello, "with space.c": hello, "other.s": ".section .note.GNU-stack\n",
		"plain.rsp": "-c\r\n\"with space.c\" -o 'a.o'\r\n", "outer.rsp": "\ufeff@inner.rsp -o a",
		"inner.rsp": "-fsanitize=fuzzer-no-link hello.c",
	})
	for _, script := range []string{
		"fizz cc -Werror -O3 hello.c -o a",
		"fizz-cc -Werror -Os -m32 hello.c -o a",
		"fizz-cc -Werror -x c - -o a <hello.txt",
		"fizz-cc -Werror -S -O1 hello.c; fizz-cc -Werror -c hello.s; fizz-cc -Werror hello.o other.s -o a",
		"fizz-cc -Werror -S -emit-llvm -O2 hello.c; fizz-cc -Werror hello.ll -o a",
		"fizz-cc -Werror @plain.rsp; fizz-cc -Werror -r a.o -o b.o; fizz-cc -Werror b.o -o a",
		"fizz-cc -Werror @outer.rsp",
		"echo -o a -- hello.c | fizz-cc @/dev/stdin",
		"fizz-cc -Werror -static -Wl,--fatal-warnings hello.c -o a",
		"fizz-cc -fPIC -ffunction-sections -Wl,--gc-sections -s hello.c -o a",
		"fizz-cc -nodefaultlibs hello.c -lc -o a",
		"fizz-cc -c hello.c; ar rcs libmain.a hello.o; fizz-cc -L. -lmain -o a",
		"fizz-cc -O2 -flto hello.c -o a",
		"fizz-cc -O2 -flto=thin -c hello.c; fizz-cc -flto=thin -fuse-ld=gold hello.o -o a",
		`eval "clang -Werror -c hello.c $(fizz flags); clang -Werror hello.o $(fizz flags) -o a"`,
		`eval "clang $(fizz flags compile) -c hello.c; gcc hello.o $(fizz flags link) -o a"`,
	} {
		require.Equal(t, "hello\n", p.sh("rm -f a; "+script+"; ./a"), script)
		require.Equal(t, []string{"main"}, p.branching("a"), script)
		require.Equal(t, 2, p.sites("a")[0].Line, script)
	}
}

func TestAProgramWithoutTheCLibrary(t *testing.T) {
	p := newProject(t, files{"start.c": `int n;
		void _start(void) { while (n < 300) n++; __asm__ volatile("syscall" : : "a"(60), "D"(n - 300)); }`})
	require.Empty(t, p.sh("fizz-cc -nostdlib -static start.c -o a; ./a"))
}

func TestLinksOfAnyName(t *testing.T) {
	p := newProject(t, files{
		"hello.c": hello, "throw.cc": "int main() { try { throw 1; } catch (int) { return 0; } }",
		"script": "#!/bin/sh\nexec \"$BIN/fizz-cc\" \"$@\"\n",
	})
	p.sh(`mkdir links scripts; ln -s "$BIN/fizz-cc" links/clang; ln -s clang links/cc; ln -s clang links/c++
		ln -s "$BIN/fizz-c++" links/odd; install script scripts/clang`)
	const path = `PATH="$PWD/scripts:$PWD/links:$PATH"; `
	for _, script := range []string{"cc hello.c", "clang hello.c", "FIZZ_CLANG=clang cc hello.c", "fizz build -o a.out hello.c"} {
		p.sh(path + "rm -f a.out; " + script)
		require.Equal(t, []string{"main"}, p.branching("a.out"), script)
	}
	p.sh(path + "c++ throw.cc; ./a.out; odd throw.cc; ./a.out")
	p.requireFails("fizz-cc --clang=links/cc hello.c", "fizz's own wrapper")
}

func TestMistakesAreNamed(t *testing.T) {
	p := newProject(t, files{"magic.c": magic, "harness.cc": harness, "bad.txt": "nonsense\n"})
	p.requireFails("fizz-cc magic.c", "undefined reference")
	p.requireFails("FIZZ_CLANG=gcc fizz-cc -c magic.c", "gcc as clang")
	p.requireFails("fizz-cc -c magic.c -fsanitize-coverage-ignorelist=none.txt", "none.txt: no such file")
	p.requireFails("fizz-cc -c magic.c -fsanitize-coverage-ignorelist=bad.txt", "malformed line 1")
	p.requireFails("fizz build harness.cc magic.c", `put extern "C" before it`)
	p.requireFails("fizz flags assemble", "one of compile, link and shared")
}

func TestAnOldTargetIsRefused(t *testing.T) {
	p := newProject(t, files{"hello.c": hello, "version": "\x01\x00\x00\x00"})
	p.sh("fizz-cc hello.c -o a; objcopy --update-section .fizz.abi=version a")
	p.requireFails("fizz fuzz ./a", "built by another version of fizz; build it again")
}

func TestTheProgramsAllocatorIsUsed(t *testing.T) {
	p := newProject(t, files{
		"main.c": `#include <stdlib.h>
			int main(void) { return *(char *)malloc(1) != 7; }`,
		"heap.c": `char heap[1 << 16] = {7}; unsigned long used;
			void *malloc(unsigned long size) { used += size + 15 & ~15; return heap + used - (size + 15 & ~15); }`,
	})
	p.sh(`clang -c heap.c; ar rcs libheap.a heap.o; fizz-cc main.c libheap.a -o a; ./a
		fizz-cc main.c heap.c -o a; ./a`)
	p.sh("fizz replay --fail-on exit ./a main.c")
}

func TestDoctor(t *testing.T) {
	p := newProject(t, files{"clang": `#!/bin/sh
		case "$*" in *-m32*) set -- --sysroot=/none "$@"; esac
		exec clang "$@"`})
	out := p.sh("chmod +x clang; fizz doctor --clang ./clang")
	require.Regexp(t, `missing +32-bit targets: .*apt install gcc-multilib`, out)
	require.Equal(t, 6, strings.Count("\n"+out, "\nok "), out)
	p.requireFails("fizz doctor --clang ./none", "FAILED")
}
