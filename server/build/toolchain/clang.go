package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Probe is an environment variable that fizz sets when it asks a compiler for its version. If that
// compiler is fizz-cc, perhaps behind a link or a script, it prints Probe in place of an answer.
// This is how fizz-cc avoids choosing itself as its clang.
const Probe = "FIZZ_PROBE"

var errWrapper = errors.New("it is fizz's own wrapper")

// installation is a clang, with the root folder and the major version of its LLVM.
type installation struct {
	clang, root string
	major       int
}

func (in installation) tool(name string) string { return filepath.Join(in.root, "bin", name) }

// onPath lists every program of a name, in PATH's order. A name with a slash stands for itself.
func onPath(name string) []string {
	var found []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if strings.Contains(name, "/") || !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			found = append(found, path)
		}
	}
	if len(found) == 0 {
		return []string{name}
	}
	return found
}

var debianClang = regexp.MustCompile(`^(/usr/lib/llvm-(\d+))/bin/clang$`)

func identify(ctx context.Context, clang string) (installation, error) {
	// Starting clang takes as long as compiling a small file, so Debian's clang is recognised by its path.
	if file, err := filepath.EvalSymlinks(clang); err == nil {
		m := debianClang.FindStringSubmatch(file)
		if m != nil {
			major, err := strconv.Atoi(m[2])
			return installation{clang, m[1], major}, err
		}
	}
	// The resource folder is ROOT/lib/clang/VERSION, also behind a wrapper such as ccache.
	ask := exec.CommandContext(ctx, clang, "-print-resource-dir")
	ask.Env = append(os.Environ(), Probe+"=1")
	out, err := ask.Output()
	resources := strings.TrimSpace(string(out))
	if resources == Probe {
		err = errWrapper
	}
	if err != nil {
		return installation{}, fmt.Errorf("cannot run the compiler %s as clang: %w", clang, err)
	}
	version, _, _ := strings.Cut(filepath.Base(resources), ".")
	major, err := strconv.Atoi(version)
	if err != nil {
		return installation{}, fmt.Errorf("the compiler %s is not clang", clang)
	}
	return installation{clang, filepath.Join(resources, "..", "..", ".."), major}, nil
}
