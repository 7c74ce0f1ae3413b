package main

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"fizz/server/campaign"
	"fizz/server/search/corpus"
)

func importFlags() []cli.Flag {
	const category = "Inputs from other tools:"
	return []cli.Flag{
		&cli.GenericFlag{
			Name: "corpus", Value: new(pathList), Category: category,
			Usage: "start from the inputs or Test-Comp tests in `DIR` or a zip file, which is only read; repeatable",
		},
		&cli.GenericFlag{
			Name: "dict", Value: new(pathList), Category: category,
			Usage: "use the words in an AFL++ or libFuzzer dictionary `FILE`; repeatable",
		},
		&cli.StringFlag{
			Name: "sync", Category: category,
			Usage: "trade inputs with AFL++ or another fizz in `DIR`, the -o of afl-fuzz",
		},
	}
}

// importOptions checks the seeds, dictionaries and sync folder now, before fizz changes the output folder.
func importOptions(c *cli.Context) (imports campaign.Imports, err error) {
	seeds := *c.Generic("corpus").(*pathList)
	imports.Sync = c.String("sync")
	info, err := os.Stat(imports.Sync)
	isFile := err == nil && !info.IsDir()
	if isFile || c.IsSet("sync") && imports.Sync == "" {
		return imports, fmt.Errorf("--sync %q is not a folder; give the one that the other fuzzers write to", imports.Sync)
	}
	out := c.String("output")
	for _, path := range seeds {
		switch {
		case corpus.Within(path, out):
			return imports, fmt.Errorf("--corpus %s is in the output folder %s, where fizz could replace it; "+
				"choose another folder with -o, or go on from this one with --resume alone", path, out)
		case corpus.Within(out, path):
			return imports, fmt.Errorf("the output folder %s is in --corpus %s, which fizz only reads; "+
				"choose another folder with -o", out, path)
		}
	}
	if err := imports.AddSeeds(seeds...); err != nil {
		return imports, fmt.Errorf("--corpus: %w", err)
	}
	for _, path := range *c.Generic("dict").(*pathList) {
		if err := imports.AddDictionary(path); err != nil {
			return imports, err
		}
	}
	return imports, nil
}
