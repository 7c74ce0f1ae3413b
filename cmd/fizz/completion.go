package main

import (
	"embed"
	"errors"
	"strings"
	"text/template"

	"al.essio.dev/pkg/shellescape"
	"github.com/urfave/cli/v2"
)

// completions holds fizz's own scripts. Those of the cli package would run fizz on the unfinished
// command line, and would offer no file names.
//
//go:embed completion
var completions embed.FS

func completionCommand(ops *operands) *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print the script that completes fizz's commands and flags in a shell",
		UsageText: "fizz completion bash|zsh|fish",
		Description: `Examples:
   source <(fizz completion bash)
   fizz completion zsh > "${fpath[1]}/_fizz"
   fizz completion fish > ~/.config/fish/completions/fizz.fish`,
		Action: func(c *cli.Context) error {
			scripts := template.Must(template.New("").Funcs(template.FuncMap{
				"flags": completedFlags, "quote": shellescape.Quote,
			}).ParseFS(completions, "completion/*"))
			script := scripts.Lookup(strings.Join(ops.files, " ") + ".tmpl")
			if script == nil {
				return errors.New("fizz completion takes one of bash, zsh and fish")
			}
			return script.Execute(c.App.Writer, c.App.VisibleCommands())
		},
	}
}

type completedFlag struct {
	Name, Usage string
	TakesValue  bool
}

// Spelling is the flag as it is typed.
func (f completedFlag) Spelling() string { return "--"[:min(2, len(f.Name))] + f.Name }

func completedFlags(command *cli.Command) (flags []completedFlag) {
	for _, f := range command.VisibleFlags() {
		if f == cli.HelpFlag {
			continue // cli adds it only to the running command, so it is appended below for all
		}
		usage := strings.ReplaceAll(f.(cli.DocGenerationFlag).GetUsage(), "`", "")
		for _, name := range f.Names() {
			flags = append(flags, completedFlag{name, usage, takesValue(command, name)})
		}
	}
	return append(flags, completedFlag{Name: "help", Usage: "show help"})
}
