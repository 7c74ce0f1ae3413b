package libfuzzer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fizz/server/build/files"
	"fizz/server/campaign"
	"fizz/server/search/corpus"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// maxSeedListSize holds the paths of far more seeds than one job can use.
const maxSeedListSize = 64 << 20

// imports are the seeds and the dictionary that the flags name, and those that lie beside the target.
func (j *job) imports() (imports campaign.Imports, err error) {
	listed, err := j.listedSeeds()
	if err != nil {
		return imports, err
	}
	seeds := slices.Concat(j.paths, listed)
	if j.companions.Seeds != "" {
		j.printf("INFO: using the seeds in %s", j.companions.Seeds)
		seeds = append(seeds, j.companions.Seeds)
	}
	imports.CutsSeeds = true
	if err := imports.AddSeeds(seeds...); err != nil {
		return imports, err
	}
	dictionary := j.text("dict")
	if dictionary == "" && j.companions.Dictionary != "" {
		dictionary = j.companions.Dictionary
		j.printf("INFO: using the dictionary %s", dictionary)
	}
	if dictionary == "" {
		return imports, nil
	}
	if err := imports.AddDictionary(dictionary); err != nil {
		return imports, err
	}
	for _, warning := range imports.Warnings {
		j.printf("WARNING: %s", warning)
	}
	imports.Warnings = nil
	j.tell("Dictionary: %d entries", len(imports.Dictionary))
	return imports, nil
}

func (j *job) listedSeeds() ([]string, error) {
	list := j.text("seed_inputs")
	if path, inFile := strings.CutPrefix(list, "@"); inFile {
		text, err := files.ReadText(path, maxSeedListSize)
		if err != nil {
			return nil, fmt.Errorf("cannot read the list of -seed_inputs: %w", err)
		}
		list = strings.TrimSpace(string(text))
	}
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' }), nil
}

// runSeeds runs the empty input and then every seed in one process, as libFuzzer does whatever its
// limits on runs and time. Under -fork a failure may be ignored, so there that is left to the campaign.
func (j *job) runSeeds(ctx context.Context, paths []string, maxLen int, folder *growingFolder) error {
	entries, err := corpus.ListSeeds(trace.Harness, paths...)
	if err != nil {
		return err
	}
	corpus.SmallestFirst(entries)
	j.printf("INFO: seed corpus: files: %d", len(entries))
	var p *player
	if j.number("fork") <= 0 || j.number("runs") == 0 {
		if p, err = j.newPlayer(ctx, executor.Shown); err != nil {
			return err
		}
		defer p.close()
	}
	err = j.runSeed(ctx, p, nil)
	reader := corpus.NewReader(trace.Harness, nil, trace.Limits{})
	for _, e := range entries {
		if err != nil || j.failed {
			return err
		}
		input, unreadable := reader.Read(e)
		if unreadable != nil {
			j.printf("WARNING: skipping a seed: %v", unreadable)
			continue
		}
		input = input[:min(len(input), maxLen)]
		if folder.isNew(input) {
			j.stats.corpus++
			err = j.runSeed(ctx, p, input)
		}
	}
	if err == nil && !j.failed {
		j.printProgress("INITED")
	}
	return err
}

func (j *job) runSeed(ctx context.Context, p *player, input []byte) error {
	if p == nil {
		return nil
	}
	f, err := p.play(ctx, input)
	if f != nil {
		j.describe(f)
		j.save(f)
		j.endWith(f)
	}
	return err
}
