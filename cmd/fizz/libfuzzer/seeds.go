package libfuzzer

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"regexp"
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

// temporaryName matches what corpus.Add, in another job, is about to rename.
var temporaryName = regexp.MustCompile(`^\.[0-9a-f]{40}`)

// imports are the seeds and the dictionary that the flags name, and those that lie beside the target.
func (j *job) imports() (imports campaign.Imports, err error) {
	seeds, err := j.seeds()
	if err != nil {
		return imports, err
	}
	imports.CutsSeeds = true
	imports.AddListed(seeds)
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

// seeds opens only the zip file beside the target. Any other is one input, as in libFuzzer.
func (j *job) seeds() ([]corpus.Entry, error) {
	listed, err := j.listedSeeds()
	if err != nil {
		return nil, err
	}
	seeds, err := corpus.List(trace.Harness, append(withHiddenFiles(j.paths), listed...)...)
	if err != nil || j.companions.Seeds == "" {
		return seeds, err
	}
	j.printf("INFO: using the seeds in %s", j.companions.Seeds)
	zipped, err := corpus.ListSeeds(trace.Harness, j.companions.Seeds)
	return append(seeds, zipped...), err
}

// withHiddenFiles adds the hidden files in folders. libFuzzer takes those, where fizz's own commands do not.
func withHiddenFiles(folders []string) []string {
	paths := slices.Clone(folders)
	for _, folder := range folders {
		// What cannot be read is reported when the folder is listed.
		_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, e fs.DirEntry, err error) error {
			switch {
			case err != nil, name == ".", !strings.HasPrefix(e.Name(), "."):
			case e.IsDir():
				return fs.SkipDir
			case e.Type().IsRegular() && !temporaryName.MatchString(e.Name()):
				paths = append(paths, folder+"/"+name)
			}
			return nil
		})
	}
	return paths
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
// limits on runs and time. It leaves in imports those to search from. Under -fork a seed that fails is
// saved and left out, as there.
func (j *job) runSeeds(ctx context.Context, imports *campaign.Imports, maxLen int, folder *growingFolder) error {
	entries := imports.Listed
	imports.Listed = nil
	corpus.SmallestFirst(entries)
	j.printf("INFO: seed corpus: files: %d", len(entries))
	p, err := j.newPlayer(ctx, executor.Shown)
	if err != nil {
		return err
	}
	defer p.close()
	f, err := j.runSeed(ctx, p, nil)
	if f != nil && !j.ignores(f.artifact) {
		j.endWith(f)
	}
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
		if !folder.isNew(input) {
			continue
		}
		f, err = j.runSeed(ctx, p, input)
		switch {
		case f == nil:
			j.stats.corpus++
			imports.Listed = append(imports.Listed, e)
		case j.number("fork") > 0:
			j.printf("WARNING: the seed %s fails; -fork goes on without it", e.Name)
		default:
			j.endWith(f)
		}
	}
	if err == nil && !j.failed {
		j.printProgress("INITED")
	}
	return err
}

// runSeed describes and saves a failure, and returns it.
func (j *job) runSeed(ctx context.Context, p *player, input []byte) (*failure, error) {
	f, err := p.play(ctx, input)
	if f != nil {
		j.describe(f)
		j.save(f)
	}
	return f, err
}
