package output

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fizz/server/target/trace"
)

// SpellArguments quotes for a shell the arguments that a program gets under --input-args: the given
// ones, with the input's in the place of @@ or after them. The result is printable ASCII.
func SpellArguments(given []string, input []byte) string {
	var madeUp []string
	for _, arg := range trace.SplitArguments(input) {
		madeUp = append(madeUp, string(arg))
	}
	words := slices.Concat(given, madeUp)
	mark := slices.Index(given, "@@")
	if mark >= 0 {
		words = slices.Concat(given[:mark], madeUp, given[mark+1:])
	}
	for i, word := range words {
		words[i] = quote(word)
	}
	return strings.Join(words, " ")
}

func isPrintable(b byte) bool { return ' ' <= b && b <= '~' }

// quote uses the $'...' of bash, zsh and ksh for a word that has other bytes than printable ones.
func quote(word string) string {
	if !slices.ContainsFunc([]byte(word), func(b byte) bool { return !isPrintable(b) }) {
		return shellescape.Quote(word)
	}
	quoted := []byte("$'")
	for _, b := range []byte(word) {
		if isPrintable(b) && !strings.ContainsRune(`'\!`, rune(b)) {
			quoted = append(quoted, b)
		} else {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		}
	}
	return string(quoted) + "'"
}
