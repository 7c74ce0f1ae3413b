package files_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/files"
)

func TestTextIsTheSameInEveryEncoding(t *testing.T) {
	path := filepath.Join(t.TempDir(), "text")
	for _, saved := range []string{"hi", "\ufeffhi", "\xff\xfeh\x00i\x00", "\xfe\xff\x00h\x00i"} {
		require.NoError(t, os.WriteFile(path, []byte(saved), 0o666))
		text, err := files.ReadText(path, int64(len(saved)))
		require.NoError(t, err)
		require.Equal(t, "hi", string(text))
	}
}

func TestEndlessFileIsRefused(t *testing.T) {
	_, err := files.Read("/dev/zero", 1<<20)
	require.ErrorContains(t, err, "/dev/zero is larger than 1 MiB")
}
