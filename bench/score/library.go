package score

import (
	"context"
	"regexp"
	"slices"

	"fizz/bench/proc"
	"fizz/bench/task"
)

var (
	fileNode     = regexp.MustCompile(`(?m)^(!\d+) = !DIFile\(filename: "(.*?)"`)
	functionNode = regexp.MustCompile(`(?m)^(!\d+) = distinct !DISubprogram\(.*? file: (!\d+)`)
	functionLine = regexp.MustCompile(`^define .* !dbg (!\d+)`)
)

// markedIR returns the task's IR with its goals marked, and their number.
func markedIR(ctx context.Context, dir string, t task.Task) ([]byte, int, error) {
	command := slices.Concat([]string{"clang", t.Width(), "-S", "-emit-llvm", "-o", "-"}, t.Source())
	if t.Library {
		command = append(command, "-gline-tables-only")
	}
	ir, err := proc.Output(ctx, dir, command...)
	if err != nil {
		return nil, 0, err
	}
	counts := func(string) bool { return true }
	if t.Library {
		counts = inLibrary(string(ir), t.Name)
	}
	marked, goals := instrument(string(ir), counts)
	return marked, goals, nil
}

// inLibrary returns a test of whether a function's first line in ir belongs to the library's
// headers, and not to the harness or the standard library.
func inLibrary(ir, name string) func(definition string) bool {
	header := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `(/.*)?\.h$`)
	inside := map[string]bool{}
	for _, file := range fileNode.FindAllStringSubmatch(ir, -1) {
		inside[file[1]] = header.MatchString(file[2])
	}
	for _, function := range functionNode.FindAllStringSubmatch(ir, -1) {
		inside[function[1]] = inside[function[2]]
	}
	return func(definition string) bool {
		node := functionLine.FindStringSubmatch(definition)
		return node != nil && inside[node[1]]
	}
}
