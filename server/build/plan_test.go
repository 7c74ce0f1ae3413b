package build

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFlagsGoWhereTheyAreNeeded(t *testing.T) {
	p := &plan{bits: 64}
	require.NoError(t, p.addFlags(strings.Fields(
		"-O2 -D FILE=a.o -lz -l png -Llib -I -lib x.o y.so.1 -pthread -Xclang -ffoo -Wl,-s -Wall -fwrapv")))
	require.Equal(t, "-O2 -D FILE=a.o -I -lib -pthread -Xclang -ffoo -Wall -fwrapv",
		strings.Join(p.compileFlags, " "))
	require.Equal(t, "-lz -l png -Llib x.o y.so.1 -pthread -Wl,-s -fwrapv", strings.Join(p.linkFlags, " "))

	p = &plan{bits: 64}
	require.NoError(t, p.addFlags(strings.Fields("-stdlib=libc++ --rtlib=compiler-rt --ld-path=mold -rpath lib")))
	require.Equal(t, "-stdlib=libc++", strings.Join(p.compileFlags, " "))
	require.Equal(t, "-stdlib=libc++ --rtlib=compiler-rt --ld-path=mold -rpath lib", strings.Join(p.linkFlags, " "))

	require.ErrorContains(t, p.addFlags([]string{"-m32"}), "fizz's --m32")
	require.ErrorContains(t, p.addFlags([]string{"-I"}), "lacks its value")
}
