package harness

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// lockRetry is short beside any build.
const lockRetry = 50 * time.Millisecond

// Cache is a folder of finished builds, each named by the hash of all that went into it.
type Cache string

// Folder returns the folder of that kind for the key, whose parts are strings or collections of
// them. If there is none, fill makes it, and others that ask for it meanwhile wait.
func (c Cache) Folder(ctx context.Context, kind string, key []any, fill func(dir string) error) (string, error) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", key))
	result := filepath.Join(string(c), fmt.Sprintf("%s-%x", kind, sum[:12]))
	if err := os.MkdirAll(string(c), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(result + ".lock")
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	if _, err := os.Stat(result); err == nil {
		return result, nil
	}
	work, err := os.MkdirTemp(string(c), "work-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(work) }()
	if err := fill(work); err != nil {
		return "", err
	}
	return result, os.Rename(work, result)
}
