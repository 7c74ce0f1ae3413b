// Command fizz-cc stands in for clang, and under the name fizz-c++ for clang++.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"fizz/server/build/cc"
)

func main() {
	// Compile C++ if "++" is in the name of the link that was called, or of the file that it leads to.
	self, _ := os.Executable() // a failure is reported later, when the plugin is looked for
	cxx := strings.Contains(filepath.Base(os.Args[0]), "++") || strings.Contains(filepath.Base(self), "++")
	fmt.Fprintln(os.Stderr, "fizz-cc:", cc.Exec(context.Background(), os.Args[1:], cxx))
	os.Exit(2)
}
