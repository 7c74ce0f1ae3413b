package campaign

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"fizz/server/target/symbols"
)

// maxFunctionsShown is enough to tell which library is meant, and still fits a few lines.
const maxFunctionsShown = 12

// warnOfUninstrumentedCode names the functions that the target calls and the search cannot see into.
// The coverage does not count them, so it may look complete while they are all but untested.
func (c *campaign) warnOfUninstrumentedCode(ctx context.Context) {
	var undefined []string
	for _, symbol := range c.target.Program.Needs.Outside {
		undefined = append(undefined, symbol.Name)
	}
	functionsIn := map[string][]string{}
	for _, d := range symbols.Foreign(ctx, c.target.Path(), undefined) {
		functionsIn[d.Object] = append(functionsIn[d.Object], d.Function)
	}
	c.callsUninstrumented = len(functionsIn) > 0
	for _, object := range slices.Sorted(maps.Keys(functionsIn)) {
		where := filepath.Base(object)
		if object == c.target.Path() {
			where = "an object or archive"
		}
		c.Log.Warn(fmt.Sprintf("the target calls %s in %s, built without fizz, so the search is not guided there "+
			"and the coverage leaves it out; to test that code, build it with fizz-cc", spellSome(functionsIn[object]), where))
	}
}

func spellSome(functions []string) string {
	functions = slices.Compact(slices.Sorted(slices.Values(functions))) // overloads have one name
	if len(functions) <= maxFunctionsShown {
		return strings.Join(functions, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(functions[:maxFunctionsShown], ", "), len(functions)-maxFunctionsShown)
}
