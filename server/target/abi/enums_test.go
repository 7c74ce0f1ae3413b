package abi

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/trace"
)

// enumCheck is C that compiles only if the header's enum has exactly these members and values.
func enumCheck[T ~uint8](t *testing.T, enum string, count T, members map[string]T) string {
	require.Len(t, members, int(count), enum)
	var asserts, cases string
	for name, value := range members {
		asserts += fmt.Sprintf("_Static_assert(FIZZ_%s == %d, \"\");\n", name, value)
		cases += "case FIZZ_" + name + ":;"
	}
	return fmt.Sprintf("%svoid check_%s(enum fizz_%[2]s e) { switch (e) { %s } }\n", asserts, enum, cases)
}

func TestEnumsEqualTheHeaders(t *testing.T) {
	t.Parallel()
	source := "#include \"region.h\"\n" + enumCheck(t, "predicate", trace.PredicateCount, map[string]trace.Predicate{
		"EQUAL": trace.Equal, "NOT_EQUAL": trace.NotEqual, "LESS": trace.Less, "LESS_OR_EQUAL": trace.LessOrEqual,
		"GREATER": trace.Greater, "GREATER_OR_EQUAL": trace.GreaterOrEqual,
	}) + enumCheck(t, "operands", trace.OperandsCount, map[string]trace.Operands{
		"NO_OPERANDS": trace.NoOperands, "SIGNED": trace.Signed, "UNSIGNED": trace.Unsigned, "SINGLE": trace.Single,
		"DOUBLE": trace.Double, "WIDE_SIGNED": trace.WideSigned, "WIDE_UNSIGNED": trace.WideUnsigned,
		"EXTENDED": trace.Extended, "BUFFERS": trace.Buffers,
	}) + enumCheck(t, "type", trace.TypeCount, map[string]trace.Type{
		"UNTYPED": trace.Untyped, "BOOL": trace.Bool, "UINT8": trace.Uint8, "INT8": trace.Int8,
		"UINT16": trace.Uint16, "INT16": trace.Int16, "UINT32": trace.Uint32, "INT32": trace.Int32,
		"UINT64": trace.Uint64, "INT64": trace.Int64, "UINT128": trace.Uint128, "INT128": trace.Int128,
		"FLOAT32": trace.Float32, "FLOAT64": trace.Float64, "LETTER": trace.Letter,
	}) + enumCheck(t, "ending", trace.EndingCount, map[string]trace.Ending{
		"NORMAL": trace.Normal, "ABORTED": trace.Aborted, "ASSERTED": trace.Asserted, "CRASH": trace.Crash,
		"SANITIZED":     trace.Sanitized,
		"OUT_OF_MEMORY": trace.OutOfMemory, "TIMEOUT": trace.Timeout, "VIOLATION": trace.Violation,
	}) + enumCheck(t, "limit", trace.LimitCount, map[string]trace.Limit{
		"NO_LIMIT": trace.NoLimit, "RECORD_LIMIT": trace.RecordLimit, "BYTE_LIMIT": trace.ByteLimit,
		"DEPTH_LIMIT": trace.DepthLimit, "STEP_LIMIT": trace.StepLimit, "PADDING_LIMIT": trace.PaddingLimit,
	}) + enumCheck(t, "padding", trace.PaddingCount, map[string]trace.Padding{
		"PAD_ZERO": trace.PadZero, "PAD_85": trace.Pad85, "PAD_SMALL": trace.PadSmall,
		"PAD_RANDOM": trace.PadRandom, "PAD_ECHO": trace.PadEcho, "PAD_MIXED": trace.PadMixed,
	}) + enumCheck(t, "guess", trace.GuessCount, map[string]trace.Guess{
		"GUESS_ZERO": trace.GuessZero, "GUESS_EMPTY": trace.GuessEmpty, "GUESS_LINKED": trace.GuessLinked,
	}) + enumCheck(t, "mode", trace.Screen+1, map[string]trace.Mode{
		"TRACE": trace.Trace, "FOCUS": trace.Focus, "SCREEN": trace.Screen,
	})
	cmd := exec.Command("clang", "-fsyntax-only", "-Werror=switch", "-I.", "-x", "c", "-")
	cmd.Stdin = strings.NewReader(source)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}
