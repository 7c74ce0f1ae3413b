package build

import (
	"context"
	"fmt"
	"strings"
)

// diagnose returns failure, unless the machine cannot build even an empty program in this
// way. Then the cause is a missing package, and the error names it.
func (b *builder) diagnose(ctx context.Context, failure error) error {
	if err := b.buildEmptyProgram(ctx); err != nil {
		libraries := "libc6-dev"
		if b.bits == 32 {
			libraries = "gcc-multilib"
		}
		return fmt.Errorf("the %d-bit C libraries are missing; install them "+
			"(on Debian: apt install %s)\n%w", b.bits, libraries, err)
	}
	if b.sanitized {
		if err := b.buildEmptyProgram(ctx, "-fsanitize=address"); err != nil {
			return fmt.Errorf("clang's sanitizer libraries are missing; install them "+
				"(on Debian: apt install libclang-rt-%d-dev)\n%w", b.tools.Major, err)
		}
	}
	return failure
}

func (b *builder) buildEmptyProgram(ctx context.Context, flags ...string) error {
	cmd := b.clang(ctx, flags, []string{"-x", "c", "-", "-o", b.path("empty")})
	cmd.Stdin = strings.NewReader("#include <errno.h>\nint main(void) { return 0; }\n")
	_, err := b.run(cmd)
	return err
}
