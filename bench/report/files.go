package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Write replaces results.json, table.txt and each tool's TSV in dir.
func (r *Results) Write(dir string) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	files := map[string][]byte{"results.json": text, "table.txt": []byte(r.Table())}
	g := r.grid()
	for _, tool := range r.Tools {
		if len(r.Bugs) == 0 { // a search for bugs is not scored by its coverage
			files[tool+".tsv"] = r.tsv(g, tool)
		}
	}
	for name, content := range files {
		err = errors.Join(err, renameio.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	return err
}

// tsv has a row for each task: the median over the seeds, and whether most reached the error.
func (r *Results) tsv(g grid, tool string) []byte {
	text := []byte("task\tcovered\terror_reached\tgoals\trate\texecutor\n")
	for _, t := range r.Tasks {
		c := g.cell(t, tool)
		if c == nil || c[0].Skipped {
			continue
		}
		reached := "False"
		if c.errorShare() > 0.5 {
			reached = "True"
		}
		text = fmt.Appendf(text, "%s\t%d\t%s\t%d\t%s\t%s\n",
			t.Name, int(c.medianBranches()), reached, c[0].Goals, number("%.0f", c.rate()), c[0].Executor)
	}
	return text
}
