package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"fizz/server/build/doctor"
)

func doctorCommand(ops *operands) *cli.Command {
	return &cli.Command{
		Name:      "doctor",
		Usage:     "check that this machine can build and run targets, and say what to install",
		UsageText: "fizz doctor [flags]",
		Description: `Exit status: 0 fizz is usable, though an optional part may be missing; 2 it is not.

Examples:
   fizz doctor
   fizz doctor --clang clang-19`,
		Flags: []cli.Flag{clangFlag()},
		Action: func(c *cli.Context) error {
			if len(ops.files) > 0 {
				return errors.New("fizz doctor takes no file; see fizz doctor --help")
			}
			usable, err := doctor.Run(c.Context, c.String("clang"), "", func(check doctor.Check) {
				verdict, detail := "ok", check.Found
				if check.Err != nil {
					verdict, detail = "missing", strings.TrimSpace(check.Err.Error())
					if check.Required {
						verdict = "FAILED"
					}
				}
				fmt.Fprintf(c.App.Writer, "%-8s %s: %s\n", verdict, check.Name, strings.ReplaceAll(detail, "\n", "\n\t "))
			})
			if err == nil && !usable {
				return errors.New("this machine cannot build targets yet; mend what failed, then run fizz doctor again")
			}
			return err
		},
	}
}
