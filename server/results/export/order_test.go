package export

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"fizz/server/results/output"
)

func TestReadsInAnOpenOrderAreFound(t *testing.T) {
	const head = "int __VERIFIER_nondet_int(void), __VERIFIER_nondet_char(void);\n#define ANY __VERIFIER_nondet_int()\n" +
		"static int in(int most) { return ANY % most; }\nint main(void) {\n"
	for statement, open := range map[string]bool{
		"f(__VERIFIER_nondet_int(), __VERIFIER_nondet_int());": true,
		"f(in(1), 2, (char)ANY);":                              true,
		"x = in(1) - (1 + in(2));":                             true,
		"a[in(1)] = in(2);":                                    true,
		"f(in(1), x && in(2));":                                true,
		"int a = in(1), b = in(2);":                            false,
		"x = in(in(1));":                                       false,
		"if (in(1)) x = in(2);":                                false,
		"x = in(1) && in(2) ? in(3) : in(4);":                  false,
		"for (i = in(1); i < in(2); i++) f(in(3), 1);":         false,
		`f(in(1), "in(2)"); // f(in(1), in(2))`:                false,
	} {
		places := unorderedReads([]output.LedgerSource{{Path: "p.c", Text: []byte(head + statement + "\n}\n")}})
		if open {
			assert.Equal(t, []string{"p.c:5"}, places, statement)
		} else {
			assert.Empty(t, places, statement)
		}
	}
}
