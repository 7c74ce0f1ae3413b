package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// operands are a command's arguments other than its flags.
type operands struct {
	files []string
	rest  []string // after "--"
}

// joinedJobs matches -j with its number attached, as in make -j8.
var joinedJobs = regexp.MustCompile(`^-j\d+$`)

// extract takes the operands out of a command line and returns what is left for the parser,
// which would otherwise stop at the first file name.
func (o *operands) extract(app *cli.App, args []string) []string {
	if len(args) < 2 || app.Command(args[1]) == nil {
		return args
	}
	command := app.Command(args[1])
	if command.SkipFlagParsing {
		return args
	}
	left := slices.Clone(args[:2])
	for i := 2; i < len(args); i++ {
		arg := args[i]
		switch {
		case arg == "--":
			o.rest = args[i+1:]
			return left
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			o.files = append(o.files, arg)
		case joinedJobs.MatchString(arg):
			left = append(left, "--jobs", arg[len("-j"):])
		case takesValue(command, strings.TrimLeft(arg, "-")) && i+1 < len(args):
			i++
			left = append(left, arg, args[i])
		default:
			left = append(left, arg)
		}
	}
	return left
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(f cli.Flag) bool {
		_, isBool := f.(*cli.BoolFlag)
		return !isBool && slices.Contains(f.Names(), name)
	})
}
