package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// The locks are so many, and the target so slow, that results keep coming throughout the kills.
const (
	locks       = 400
	locksPerBug = 8
)

func secret(lock int) int { return 1_000_003 * (lock + 1) }

func locksProgram() string {
	var text strings.Builder
	text.WriteString("#include <assert.h>\n#include <unistd.h>\nint __VERIFIER_nondet_int(void);\nint main(void) {\n" +
		"  usleep(2000);\n  int lock = __VERIFIER_nondet_int(), key = __VERIFIER_nondet_int();\n")
	for lock := range locks {
		prize := "return 1"
		if lock%locksPerBug == 0 {
			prize = "assert(0)"
		}
		fmt.Fprintf(&text, "  if (lock == %d && key == %d) %s;\n", lock, secret(lock), prize)
	}
	return text.String() + "  if (key > 3 && key < 2) return 2;\n}\n"
}

var testValue = regexp.MustCompile(`<input[^>]*>(-?\d+)<`)

// results reads a folder's findings, and what its tests cover, without fizz's help.
func (l *lab) results(folder string) map[string]bool {
	results := map[string]bool{}
	findings, _ := os.ReadDir(filepath.Join(l.dir, folder, "findings"))
	for _, f := range findings {
		results["finding "+f.Name()] = true
	}
	suite := filepath.Join(l.dir, folder, "test-suite")
	tests, _ := os.ReadDir(suite)
	for _, test := range tests {
		text, _ := os.ReadFile(filepath.Join(suite, test.Name())) // it may have been renamed since
		values := testValue.FindAllStringSubmatch(string(text), 2)
		if len(values) == 2 {
			lock, _ := strconv.Atoi(values[0][1])
			key, _ := strconv.Atoi(values[1][1])
			if 0 <= lock && lock < locks {
				results[fmt.Sprint("test ", lock, key == secret(lock))] = true
			}
		}
	}
	return results
}

// killing kills and restarts workers, members and the server at random. Whatever any member ever
// had on disk must end up with both, and with a new member that has only the stream.
func (l *lab) killing(ctx context.Context) error {
	address, err := freeAddress()
	if err = errors.Join(err, l.build(ctx, "locks", locksProgram())); err != nil {
		return err
	}
	member := func(folder, flags string) *process {
		return l.start(ctx, l.fizz, "fuzz locks -o %s --resume --time 0 --connect %s %s", folder, address, flags)
	}
	random, stores := rand.New(rand.NewPCG(1, 2)), 0
	kinds := []string{"server", "worker", "worker", "member", "member"}
	starters := []func() *process{
		func() *process {
			if stores == 0 || random.IntN(3) == 0 { // the disk is lost too
				stores++
			}
			return l.startServer(ctx, address, fmt.Sprint("store-", stores), "")
		},
		func() *process { return l.startWorker(ctx, address, "locks") },
		func() *process { return l.startWorker(ctx, address, "locks") },
		func() *process { return member("kills-a", "--jobs 0") },
		func() *process { return member("kills-b", "--jobs 1") },
	}
	var running []*process
	for _, start := range starters {
		running = append(running, start())
	}
	ever, killed, fruitful := map[string]bool{}, map[string]int{}, 0
	for range l.kills {
		if !pause(ctx, time.Duration(300+random.IntN(1200))*time.Millisecond) {
			return ctx.Err()
		}
		i, before := random.IntN(len(running)), len(ever)
		err := running[i].stop(syscall.SIGKILL)
		if running[i].err != nil || running[i].ProcessState.Exited() {
			return fmt.Errorf("a %s had ended by itself: %w", kinds[i], errors.Join(err, errors.New("see the log")))
		}
		maps.Copy(ever, l.results("kills-a"))
		maps.Copy(ever, l.results("kills-b"))
		running[i], fruitful = starters[i](), fruitful+min(len(ever)-before, 1)
		killed[kinds[i]]++
	}
	for _, p := range running[1:] {
		_ = p.stop(syscall.SIGKILL)
	}
	defer running[0].stop(syscall.SIGKILL) //nolint:errcheck // it reports the signal
	pause(ctx, time.Second)

	// With one execution each, they cannot find again what was lost.
	lost := 0
	for turn, folder := range []string{"kills-a", "kills-b", "kills-a", "kills-new"} {
		if err := member(folder, "--jobs 1 --max-execs 1").wait(); err != nil {
			return err
		}
		has := l.results(folder)
		for result := range ever {
			if turn > 0 && !has[result] { // the first has yet to hear from the second
				fmt.Println(folder, "lacks", result)
				lost++
			}
		}
	}
	findings := 0
	for result := range ever {
		if strings.HasPrefix(result, "finding") {
			findings++
		}
	}
	fmt.Printf("kills: %d of workers, %d of members, %d of the server (%d with its store); %d came after new results\n",
		killed["worker"], killed["member"], killed["server"], stores-1, fruitful)
	fmt.Printf("of %d tests and %d findings, %d were lost\n\n", len(ever)-findings, findings, lost)
	if lost > 0 || len(ever) == 0 {
		return errors.New("results were lost, or there were none")
	}
	return nil
}
