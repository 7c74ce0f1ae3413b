package source

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// Clang is the path of the compiler.
type Clang string

// Lenient are the flags that let clang accept old C without a word.
var Lenient = []string{"-w", "-Wno-everything", "-fbracket-depth=1024"}

// Run returns what clang prints. The error holds its diagnostics.
func (c Clang) Run(ctx context.Context, args ...[]string) ([]byte, error) {
	var diagnostics bytes.Buffer
	cmd := exec.CommandContext(ctx, string(c), slices.Concat(args...)...)
	cmd.Stderr = &diagnostics
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.TrimSpace(diagnostics.String()), err)
	}
	return out, nil
}

// Parse returns the syntax tree of a file.
func (c Clang) Parse(ctx context.Context, path string, flags []string) (*Node, error) {
	dump, err := c.Run(ctx, flags, Lenient, []string{"-fsyntax-only", "-Xclang", "-ast-dump=json", path})
	if err != nil {
		return nil, err
	}
	var root Node
	return &root, json.Unmarshal(dump, &root)
}
