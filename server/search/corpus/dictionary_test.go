package corpus_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/corpus"
)

const dictionary = `# a comment with a "quote

"plain"
  kw_1 = "a\"b\\c\x00\xFf"  
rare@2="#"é"
again="plain"
empty=""
`

func TestLoadDictionary(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.dict", dictionary)
	write(t, "my, b@1", "\ufeff"+strings.ReplaceAll(dictionary, "\n", "\r\n"))
	write(t, "mac.dict", strings.ReplaceAll(dictionary, "\n", "\r"))
	write(t, "folder/1", `"raw"`)
	all := "plain|a\"b\\c\x00\xff|#\"é"
	for path, want := range map[string]string{
		"a.dict": all, "my, b@1": all, "a.dict@2": all, "a.dict@1": "plain|a\"b\\c\x00\xff",
		"mac.dict": all, "folder": `"raw"`,
	} {
		d, err := corpus.LoadDictionary(path)
		require.NoError(t, err)
		require.Empty(t, d.Warnings)
		require.Equal(t, want, string(bytes.Join(d.Words, []byte("|"))), path)
	}
}

func TestDictionaryErrors(t *testing.T) {
	for _, line := range []string{`word`, `"`, `a="open`, `"a" b`, `"\q"`, `"\x4"`, `"a\"`, `"` + strings.Repeat("x", 5000) + `"`} {
		d, err := corpus.ParseDictionary("a.dict", []byte("# fine\n"+line+"\n\"good\""), corpus.AllLevels)
		require.NoError(t, err)
		require.Len(t, d.Warnings, 1)
		require.Contains(t, d.Warnings[0], "a.dict:2: ", line)
		require.Equal(t, [][]byte{[]byte("good")}, d.Words)
	}
	var many []byte
	for i := range corpus.MaxWords + 1 {
		many = fmt.Appendf(many, "\"%d\"\n", i)
	}
	_, err := corpus.ParseDictionary("a.dict", many, corpus.AllLevels)
	require.ErrorContains(t, err, "more than 100000 words")
	_, err = corpus.LoadDictionary("/dev/zero")
	require.ErrorContains(t, err, "larger than 16 MiB")
}

func FuzzParseDictionary(f *testing.F) {
	f.Add([]byte(dictionary))
	f.Fuzz(func(t *testing.T, data []byte) {
		d, err := corpus.ParseDictionary("name", data, corpus.AllLevels)
		if err != nil {
			require.ErrorContains(t, err, "name")
			return
		}
		var spelled []byte
		for _, word := range d.Words {
			spelled = append(spelled, '"')
			for _, b := range word {
				spelled = fmt.Appendf(spelled, `\x%02x`, b)
			}
			spelled = append(spelled, "\"\n"...)
		}
		again, err := corpus.ParseDictionary("name", spelled, 0)
		require.NoError(t, err)
		require.Equal(t, d.Words, again.Words)
	})
}
