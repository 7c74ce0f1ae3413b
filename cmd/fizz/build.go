package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"fizz/server/build"
)

func buildCommand(ops *operands) *cli.Command {
	return &cli.Command{
		Name:      "build",
		Usage:     "compile and instrument a C or C++ program",
		UsageText: "fizz build [flags] FILE... [-- CLANG_FLAGS]",
		Description: `Examples:
   fizz build program.c                 writes program.fizz
   fizz build --m32 -o target task.i
   fizz build --sanitize address harness.cpp library.c
   fizz build main.c parser.c -- -Iinclude -DNDEBUG -lz`,
		Flags: append([]cli.Flag{&cli.StringFlag{
			Name: "output", Aliases: []string{"o"}, Usage: "write the target to `FILE`",
			DefaultText: "NAME.fizz for NAME.c",
		}}, compilerFlags()...),
		Action: func(c *cli.Context) error {
			if len(ops.files) == 0 {
				return errors.New("no file to build; try fizz build FILE.c")
			}
			o := buildOptions(c, ops)
			name := filepath.Base(o.Files[0])
			o.Output = cmp.Or(c.String("output"), strings.TrimSuffix(name, filepath.Ext(name))+".fizz")
			if err := buildTarget(c, o); err != nil {
				return err
			}
			fmt.Fprintln(c.App.Writer, o.Output)
			return nil
		},
	}
}

func compilerFlags() []cli.Flag {
	return []cli.Flag{
		widthFlag(),
		&cli.StringSliceFlag{Name: "sanitize", Usage: "add sanitizers from the `LIST` address,undefined,memory,thread,leak"},
		clangFlag(),
	}
}

func widthFlag() cli.Flag {
	return &cli.BoolFlag{Name: "m32", Usage: "build for 32 bits (ILP32)", DisableDefaultText: true}
}

func clangFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "clang", Usage: "compile with `PROGRAM`",
		DefaultText: "$FIZZ_CLANG, or a clang on PATH that fizz has a plugin for",
	}
}

func buildOptions(c *cli.Context, ops *operands) build.Options {
	return build.Options{
		Files:    ops.files,
		M32:      c.Bool("m32"),
		Sanitize: c.StringSlice("sanitize"),
		Flags:    ops.rest,
		Clang:    c.String("clang"),
		Stderr:   c.App.ErrWriter,
	}
}

func buildTarget(c *cli.Context, o build.Options) error {
	err := build.Run(c.Context, o)
	if err != nil && c.Err() != nil {
		return errors.New("interrupted before the target was built")
	}
	return err
}
