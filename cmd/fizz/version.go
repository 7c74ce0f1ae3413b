package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"fizz/server/build/toolchain"
)

func printVersion(c *cli.Context) {
	fmt.Fprintln(c.App.Writer, "fizz version", version)
	shipped, found, err := toolchain.Survey(c.Context)
	if err != nil {
		printError(err)
		return
	}
	fmt.Fprintln(c.App.Writer, "plugins installed for LLVM:", cmp.Or(strings.Trim(fmt.Sprint(shipped), "[]"), "none"))
	for _, compiler := range found {
		fmt.Fprintf(c.App.Writer, "LLVM %d: %s, %v\n", compiler.Major, compiler.Clang, compiler.Plugin)
	}
	if len(found) == 0 {
		fmt.Fprintln(c.App.Writer, "no clang on PATH; see fizz doctor")
	}
}
