package campaign_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/campaign"
)

func TestOneCheckIsSolvedThroughEveryWayOfReading(t *testing.T) {
	t.Parallel()
	for way, code := range map[string]string{
		"read":  `if (read(fileno(in), text, 15) < 0) return 1;`,
		"fread": `fread(text, 1, 15, in);`,
		"getc":  `for (int i = 0, c; i < 15 && (c = getc(in)) != EOF; i++) text[i] = c;`,
		"fgets": `fgets(text, 16, in);`,
		"scanf": `fscanf(in, "%15s", text);`,
	} {
		parallel(t, way, func(t *testing.T) {
			target := source(t, `#include <stdio.h>
			#include <string.h>
			#include <unistd.h>
			int main(int argc, char **argv) {
				FILE *in = argc > 1 ? fopen(argv[1], "rb") : stdin;
				char text[16] = "";
				`+code+`
				if (!strncmp(text, "key=", 4) && atoi(text + 4) == 271828) reach_error();
			}`)
			for input, args := range map[string][]string{"stdin": nil, "file": {"@@"}} {
				o := options(target, campaign.Auto, 1_000_000)
				o.Goal, o.Args = campaign.Error, args
				require.Equal(t, input, solve(t, o).Input)
			}
		})
	}
}

func TestSolvesThroughFuzzedDataProvider(t *testing.T) {
	t.Parallel()
	o := options(buildtest.Target(t, buildtest.File(t, "harness.cpp", `#include <fuzzer/FuzzedDataProvider.h>
	extern "C" void reach_error();
	extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
		FuzzedDataProvider in(data, size);
		int level = in.ConsumeIntegralInRange(-100000, 100000);
		auto key = in.ConsumeIntegral<uint64_t>();
		if (level == -4242 && key == 0x0123456789abcdef && in.ConsumeRandomLengthString(20) == "open sesame") reach_error();
		return 0;
	}`), false), campaign.Auto, 2_000_000)
	o.Goal = campaign.Error
	solve(t, o)
}

func TestPaperDescendsOnTheBitsOfUntypedInput(t *testing.T) {
	t.Parallel()
	o := options(source(t, `int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
		if (size > 20 && (data[19] << 8 | data[20]) == 0xbeef) reach_error();
		return 0;
	}`), campaign.Paper, 200_000)
	o.Goal = campaign.Error
	require.Positive(t, solve(t, o).Analyses["bit_descent"].Goals)
}
