package libfuzzer

import (
	"context"
	"errors"

	"fizz/server/results/triage"
	"fizz/server/search/merge"
)

// merge adds to the first folder what the others cover beyond it. An input that fails is saved as an
// artifact, and the merge goes on.
func (j *job) merge(ctx context.Context) error {
	if len(j.paths) < 2 {
		return errors.New("a merge needs two or more folders: the one to add to, and then those to read")
	}
	limits := j.limits()
	limits.Bytes = j.maxLen(mostMaxLen)
	merged, err := merge.Run(ctx, merge.Options{
		Command: j.command(), Output: j.paths[0], Sources: withHiddenFiles(j.paths[1:]), Limits: limits,
		Progress: func(int, int) {},
		LeftOut:  func(why error) { j.printf("MERGE-OUTER: left out: %v", why) },
		Failed: func(run *triage.Run) {
			f := j.failureOf(run)
			if len(run.Report) > 0 {
				j.printf("%s", run.Report)
			}
			j.describe(f)
			j.save(f)
		},
	})
	if err != nil {
		return err
	}
	j.stats.runs, j.stats.added = uint64(merged.Present+merged.Read), merged.Added
	j.printf("MERGE-OUTER: %d files, %d in the initial corpus", merged.Present+merged.Read, merged.Present)
	j.printf("MERGE-OUTER: %d new files with %d new features added; %d branches are covered",
		merged.Added, merged.AddedFeatures, merged.BranchesCovered)
	j.writeProfile(ctx)
	return nil
}
