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
	// A link of any name to fizz-c++ is for C++, and so is one named like c++ to fizz-cc.
	self, _ := os.Executable() // if it fails, so does finding the plugin, with a message
	cxx := strings.Contains(filepath.Base(os.Args[0]), "++") || strings.Contains(filepath.Base(self), "++")
	fmt.Fprintln(os.Stderr, "fizz-cc:", cc.Exec(context.Background(), os.Args[1:], cxx))
	os.Exit(2)
}
