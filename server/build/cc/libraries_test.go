package cc_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	versionScript = "{ global: check; local: *; };"
	// It loads the library twice, and goes round a loop often enough to fill a counter.
	loader = `#include <dlfcn.h>
int main(void) {
  for (int round = 0; round < 2; round++) {
    void *library = dlopen("./libmagic.so", RTLD_NOW);
    int (*check)(const char *, long) = dlsym(library, "check");
    for (int i = 0; i < 300; i++) check("none", 4);
    dlclose(library);
    if (dlopen("./libmagic.so", RTLD_NOW | RTLD_NOLOAD)) return 1;
  }
}`
)

func TestSharedLibraries(t *testing.T) {
	p := newProject(t, files{"magic.c": magic, "harness.c": harness, "map": versionScript, "loader.c": loader})
	for _, flags := range []string{"-O0 -m32", "-O2"} {
		p.sh(`fizz-cc ` + flags + ` -shared -fPIC -Wl,--no-undefined,--version-script=map magic.c -o libmagic.so
			fizz-cc ` + flags + ` -fsanitize=fuzzer harness.c -L. -lmagic -Wl,-rpath,"$PWD" -o linked`)
		require.Equal(t, []string{"LLVMFuzzerTestOneInput", "check", "check"}, p.branching("linked"))
		require.Contains(t, p.requireFinding("./linked"), "fiZZ")
	}
	require.Empty(t, p.sh("gcc loader.c -o plain; ./plain; fizz-cc loader.c -o alone; ./alone"))
}

func TestLibraryLoadedAtRunTime(t *testing.T) {
	p := newProject(t, files{"magic.c": magic, "map": versionScript, "harness.c": `#include <dlfcn.h>
		int (*check)(const char *, long);
		int LLVMFuzzerInitialize(int *argc, char ***argv) { check = dlsym(dlopen(LIBRARY, RTLD_NOW), "check"); return 0; }
		int LLVMFuzzerTestOneInput(const char *data, long size) { return check(data, size); }`})
	p.sh(`mkdir lib; fizz-cc -shared -fPIC -Wl,--no-undefined,--version-script=map magic.c -o lib/magic.so`)
	for _, script := range []string{
		`fizz-cc -fsanitize=fuzzer -DLIBRARY='"lib/magic.so"' harness.c -o target`,
		`fizz build -o target harness.c -- -DLIBRARY='"magic.so"' -Wl,-rpath,/none:lib`,
		// The rpath is that of the library that calls dlopen.
		`fizz-cc -O2 -shared -fPIC -DLIBRARY='"magic.so"' harness.c -Wl,-rpath,lib -o libharness.so
		 fizz-cc -fsanitize=fuzzer -L. -lharness -Wl,-rpath,. -o target`,
	} {
		p.sh(script)
		require.Contains(t, p.requireFinding("./target"), "fiZZ", script)
	}
}

func TestUninstrumentedLibraries(t *testing.T) {
	p := newProject(t, files{"harness.c": `#include <math.h>
		#include <stdlib.h>
		#include <zlib.h>
		int LLVMFuzzerTestOneInput(const Bytef *data, size_t size) {
		  if (size >= 2 && adler32(1, data, 1) == 0x00420042 && cbrt(data[1]) > 6.3) abort();
		  return 0;
		}`})
	p.sh("fizz-cc -O1 -fsanitize=fuzzer harness.c -lz -lm -o wrapped; fizz build -o built harness.c -- -lz")
	for _, target := range []string{"./wrapped", "./built"} {
		require.Equal(t, byte('A'), p.requireFinding(target)[0])
	}
}

func TestCArchiveInCxx(t *testing.T) {
	p := newProject(t, files{"magic.c": magic, "harness.cc": `#include <fuzzer/FuzzedDataProvider.h>
		extern "C" int check(const char *data, size_t size);
		static const std::string key = "key";
		extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
		  FuzzedDataProvider input(data, size);
		  try {
		    if (input.ConsumeIntegral<uint8_t>() == key[0]) throw input.ConsumeRemainingBytesAsString();
		  } catch (const std::string &text) { check(text.data(), text.size()); }
		  return 0;
		}`})
	p.sh(`fizz-cc -fPIC -fsanitize=fuzzer-no-link -c magic.c; ar rcs libmagic.a magic.o
		fizz-c++ -Werror -c harness.cc; ar rcs libharness.a harness.o
		fizz-c++ -fsanitize=fuzzer libharness.a libmagic.a -o wrapped
		eval "g++ harness.o libmagic.a $(fizz flags link) -o plain"
		fizz build -o built harness.cc libmagic.a -- -std=c++17 -fsanitize=fuzzer`)
	for _, target := range []string{"wrapped", "plain", "built"} {
		require.Subset(t, []string{"LLVMFuzzerTestOneInput", "check"}, p.branching(target))
		require.Regexp(t, "(?s)^fiZZ.*k$", p.requireFinding("./"+target))
	}
}

func TestAutoconfWithLibtool(t *testing.T) {
	p := newProject(t, files{
		"magic.c": magic, "harness.c": harness, "map": versionScript,
		"configure.ac": `AC_INIT([magic], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
LT_INIT([disable-static])
AC_CHECK_FUNC([malloc], [], [AC_MSG_ERROR([malloc is missing])])
AC_CHECK_FUNC([no_such_function], [AC_MSG_ERROR([anything links])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
`,
		"Makefile.am": `lib_LTLIBRARIES = libmagic.la
libmagic_la_SOURCES = magic.c
libmagic_la_LDFLAGS = -Wl,--no-undefined -Wl,--version-script=map
noinst_PROGRAMS = harness
harness_LDADD = libmagic.la
harness_LDFLAGS = -no-install -fsanitize=fuzzer
`,
	})
	p.sh("autoreconf -i; CC=fizz-cc ./configure; make")
	require.Contains(t, p.requireFinding("./harness"), "fiZZ")
}

func TestCMake(t *testing.T) {
	p := newProject(t, files{
		"magic.c": magic, "harness.c": harness, "hello.cc": hello,
		"CMakeLists.txt": `cmake_minimum_required(VERSION 3.20)
project(magic C CXX)
add_compile_options(-Werror)
add_library(magic SHARED magic.c)
add_executable(hello hello.cc)
add_executable(harness harness.c)
target_link_libraries(harness magic -fsanitize=fuzzer)
`,
	})
	p.sh("CC=fizz-cc CXX=fizz-c++ cmake -B build -DCMAKE_BUILD_TYPE=Release; cmake --build build")
	require.Equal(t, "hello\n", p.sh("build/hello"))
	require.Contains(t, p.requireFinding("build/harness"), "fiZZ")
}
