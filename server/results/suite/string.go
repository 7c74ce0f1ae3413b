package suite

import (
	"fmt"
	"strings"

	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

// stringOf returns what __VERIFIER_nondet_string makes of its letters: those before the first that is
// not visible ASCII. TestCov refuses an empty string and strips quotes, so those become "0".
func stringOf(letters []byte) string {
	end := 0
	for end < len(letters) && letters[end] > ' ' && letters[end] <= '~' {
		end++
	}
	if end == 0 || letters[0] == '"' || letters[0] == '\'' {
		return "0"
	}
	return string(letters[:end])
}

// lettersOf undoes stringOf. Other tools may put a string in quotes.
func lettersOf(text string) ([]Literal, error) {
	text = strings.TrimSpace(text)
	if len(text) >= 2 && (text[0] == '"' || text[0] == '\'') {
		text = text[1 : len(text)-1]
	}
	padded := make([]byte, abi.StringLetters)
	copy(padded, text)
	if stringOf(padded) != text {
		return nil, fmt.Errorf("the string %.40q is not 1 to %d visible ASCII characters", text, abi.StringLetters)
	}
	letters := make([]Literal, len(padded))
	for i, letter := range padded {
		letters[i] = small(int64(letter))
		letters[i].Claimed = trace.Letter
	}
	return letters, nil
}
