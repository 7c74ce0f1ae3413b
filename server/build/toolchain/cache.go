package toolchain

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"fizz"
)

const lockRetry = 100 * time.Millisecond

// announcement makes sure that the user is told of a build only once, however many parts are built.
var announcement sync.Once

// cache holds what fizz built for one LLVM from its embedded sources.
type cache struct {
	installation
	folder string
}

func openCache(in installation) (*cache, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("fizz has no folder to build its plugin in: %w; set XDG_CACHE_HOME to one", err)
	}
	// Two LLVMs of one version may be configured differently.
	hash := sha256.New()
	fmt.Fprintln(hash, in.root)
	err = fs.WalkDir(fizz.Sources, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fizz.Sources.ReadFile(name)
		fmt.Fprintf(hash, "%s %d\n%s", name, len(content), content)
		return err
	})
	name := fmt.Sprintf("llvm%d-%x", in.major, hash.Sum(nil)[:8])
	return &cache{installation: in, folder: filepath.Join(base, "fizz", name)}, err
}

func (c *cache) path(p part) string { return filepath.Join(c.folder, p.file) }

func (c *cache) has(p part) bool { return exists(c.path(p)) }

// provide builds the parts that are missing. A lock lets only one process build at a time. Readers
// need no lock, because a part is renamed into place only when it is complete.
func (c *cache) provide(ctx context.Context, parts ...part) error {
	parts = slices.DeleteFunc(parts, c.has)
	if len(parts) == 0 {
		return nil
	}
	lock := flock.New(filepath.Join(c.folder, "lock"))
	err := os.MkdirAll(c.folder, 0o777)
	if err == nil {
		_, err = lock.TryLockContext(ctx, lockRetry)
	}
	if err != nil {
		return fmt.Errorf("cannot build fizz's plugin and runtime: %w; set XDG_CACHE_HOME to a folder that you can write", err)
	}
	defer lock.Close()
	for _, p := range slices.DeleteFunc(parts, c.has) {
		announcement.Do(func() {
			what := fmt.Sprintf("%d-bit runtime", p.bits)
			if p.bits == 0 {
				what = "plugin and runtime"
			}
			fmt.Fprintf(os.Stderr, "fizz: building the %s for LLVM %d in %s; this happens once, and may take a minute\n",
				what, c.major, c.folder)
		})
		if err := c.build(ctx, p); err != nil {
			return fmt.Errorf("cannot build fizz's %s with %s; install what it needs (on Debian: apt install %s)\n%w",
				p.file, c.clang, p.needs(c.major), err)
		}
	}
	return nil
}

func (c *cache) build(ctx context.Context, p part) error {
	// A killed build leaves its folder, and perhaps a linker that still writes there.
	all := filepath.Join(c.folder, "work")
	if err := cmp.Or(os.RemoveAll(all), os.Mkdir(all, 0o777)); err != nil {
		return err
	}
	defer os.RemoveAll(all)
	work, err := os.MkdirTemp(all, "")
	if err != nil {
		return err
	}
	if err := p.build(ctx, c.installation, work); err != nil {
		return err
	}
	content, err := os.ReadFile(filepath.Join(work, p.file))
	if err != nil {
		return err
	}
	return renameio.WriteFile(c.path(p), content, 0o666, renameio.WithTempDir(all))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
