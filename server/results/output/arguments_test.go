package output

import (
	"bytes"
	"math/rand/v2"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBashReadsSpelledArgumentsBack(t *testing.T) {
	t.Parallel()
	const alphabet = "\x00\x00\x00a1 \n\t'\"\\$`!*~#;-=\x1b\x7f\xff"
	random := rand.New(rand.NewPCG(1, 2))
	input := make([]byte, 4000)
	for i := range input {
		input[i] = alphabet[random.IntN(len(alphabet))]
	}
	input = append(input, 0)
	spelled := SpellArguments([]string{"a b", "@@", "c"}, input)
	require.Regexp(t, `^[ -~]*$`, spelled)
	echoed, err := exec.Command("bash", "-c", `printf '%s\0' `+spelled).Output()
	require.NoError(t, err)
	require.Equal(t, bytes.Join([][]byte{[]byte("a b\x00"), input, []byte("c\x00")}, nil), echoed)
}
