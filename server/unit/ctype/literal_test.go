package ctype

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTextStaysTextInC(t *testing.T) {
	const awkward = "??/\\\"'\x00\n\r07a*\xff"
	random := rand.New(rand.NewPCG(1, 1))
	var program strings.Builder
	var want []byte
	for range 300 {
		text := make([]byte, random.IntN(8))
		for i := range text {
			text[i] = awkward[random.IntN(len(awkward))]
		}
		fmt.Fprintf(&program, "// %s\nfwrite(%s, 1, %d, stdout);\n", Comment(string(text)), Quote(text), len(text))
		for _, c := range text {
			fmt.Fprintf(&program, "putchar(%s);\n", Char.Literal(Char.Fit(uint64(c), 0)))
		}
		want = append(append(want, text...), text...)
	}
	path := filepath.Join(t.TempDir(), "text")
	require.NoError(t, os.WriteFile(path+".c", fmt.Appendf(nil, "#include <stdio.h>\nint main(void) {\n%s}\n", &program), 0o666))
	said, err := exec.CommandContext(t.Context(), "gcc", "-std=c99", "-Wall", "-Werror", path+".c", "-o", path).CombinedOutput()
	require.NoError(t, err, "%s", said)
	got, err := exec.CommandContext(t.Context(), path).Output()
	require.NoError(t, err)
	require.Equal(t, want, got)
}
