package toolchain

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"fizz"
)

// A part is a file of the library. It is made of every source in a folder, compiled with the
// flags that the folder states. The Makefile and CMakeLists.txt follow the same rule.
type part struct {
	file, folder string
	bits         int // 0 for the plugin
}

func pluginPart(major int) part { return part{fmt.Sprintf(pluginName, major), "plugin", 0} }
func runtimePart(bits int) part { return part{fmt.Sprintf("libfizzrt%d.a", bits), "rt", bits} }
func shimPart(bits int) part    { return part{fmt.Sprintf("libfizzshim%d.a", bits), "rt/shim", bits} }

// build leaves the part in work, an empty folder.
func (p part) build(ctx context.Context, in installation, work string) error {
	if err := os.CopyFS(work, fizz.Sources); err != nil {
		return err
	}
	run := func(tool string, args ...[]string) error {
		cmd := exec.CommandContext(ctx, in.tool(tool), slices.Concat(args...)...)
		cmd.Dir, cmd.Env = work, append(os.Environ(), "TMPDIR=.")
		cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", tool, err, strings.TrimSpace(string(out)))
		}
		return nil
	}
	// Warnings are off, because a newer clang may add some and the user cannot fix fizz's sources.
	flags := append(p.flags(), "-w", "-fdebug-compilation-dir=fizz")
	if p.bits == 0 {
		// As one translation unit, because nearly all the time goes into LLVM's headers.
		for _, source := range p.sources(".cpp") {
			flags = append(flags, "-include", source)
		}
		// Compile and link in two commands. In one, clang would compile in a child process, which
		// would keep running if fizz were killed.
		compile := []string{"-isystem", filepath.Join(in.root, "include"), "-fPIC", "-c", "-o", "plugin.o"}
		if err := run("clang", flags, compile, []string{"-x", "c++", os.DevNull}); err != nil {
			return err
		}
		return run("clang", []string{"--driver-mode=g++", "-shared", "plugin.o", "-o", p.file})
	}
	sources := p.sources(".c")
	if err := run("clang", flags, []string{fmt.Sprintf("-m%d", p.bits), "-c"}, sources); err != nil {
		return err
	}
	archive := []string{"rcs", p.file}
	for _, source := range sources {
		archive = append(archive, strings.TrimSuffix(path.Base(source), ".c")+".o")
	}
	return run("llvm-ar", archive)
}

var cgoFlags = regexp.MustCompile(`#cgo CFLAGS:(.*)`)

func (p part) flags() []string {
	// Only the runtime is a cgo package.
	if source, err := fizz.Sources.ReadFile(p.folder + "/rt.go"); err == nil {
		line := string(cgoFlags.FindSubmatch(source)[1])
		return append(strings.Fields(strings.ReplaceAll(line, "${SRCDIR}", p.folder)), "-fPIC", "-g") // as cgo adds
	}
	return []string{"@" + p.folder + "/flags.txt", "-I."}
}

func (p part) sources(extension string) []string {
	sources, _ := fs.Glob(fizz.Sources, p.folder+"/*"+extension) // fails only on a bad pattern
	return sources
}

// needs names the Debian packages that building the part takes.
func (p part) needs(major int) string {
	if p.bits == 32 {
		return "gcc-multilib"
	}
	return fmt.Sprintf("g++ llvm-%d-dev", major)
}
