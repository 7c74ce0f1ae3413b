package libfuzzer

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
)

// handover is what the harness has told; see rt/input_harness_handover.c.
type handover struct {
	// target was started in folder with the arguments started. Those for libFuzzer are given.
	target, folder string
	started, given []string
}

var errNoHandover = errors.New("only a harness calls fizz libfuzzer; give the flags to that, as in: ./target -max_total_time=60 corpus")

func readHandover(words []string) (handover, error) {
	if len(words) < 4 {
		return handover{}, errNoHandover
	}
	file, name, folder, arguments := words[0], words[1], words[2], words[4:]
	count, err := strconv.Atoi(words[3])
	if err != nil || count < 0 || count > len(arguments) {
		return handover{}, errNoHandover
	}
	return handover{pathAsStarted(file, name, folder), folder, arguments[:count], arguments[count:]}, nil
}

func (h handover) words() []string {
	return slices.Concat([]string{h.target, h.target, h.folder, strconv.Itoa(len(h.started))}, h.started, h.given)
}

// pathAsStarted keeps the name of a link to the file. One program may hold several harnesses and choose
// by its name, and each link has its own files beside it.
func pathAsStarted(file, name, folder string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(folder, name)
	}
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil || resolved != file {
		return file
	}
	return name
}
