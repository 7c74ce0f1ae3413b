package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// failedAt maps the line of each finding to the lines of the allocations that it needs to fail.
func (p *project) failedAt() map[string]string {
	line := func(location string) string { return location[:strings.LastIndex(location, ":")] }
	found := map[string]string{}
	for _, f := range p.summary().Findings {
		var lines []string
		for _, a := range f.FailedAllocations {
			lines = append(lines, line(a.Location))
		}
		found[line(f.Location)] = strings.Join(lines, " ")
	}
	return found
}

func TestFailAllocationsInAHarness(t *testing.T) {
	const source = `void copy(const uint8_t *d);
	HARNESS {
	  static void *table; // only a process's first run allocates it
	  if (!table && !(table = malloc(8))) abort();
	  if (n < 8) return 0;
	  if (*d == 'l') { void *p[600]; int i = 0; while (i < 600 && (p[i] = malloc(8))) i++; assert(i != 499); while (i--) free(p[i]); }
	  if (*d == 'm') { void *p = calloc(1, 8); if (!p && !memcmp(d + 1, "magic!", 6)) abort(); free(p); }
	  if (*d == 'r') { void *p = 0; for (int i = 0; i < 9 && !p; i++) p = aligned_alloc(16, 16); assert(p); free(p); }
	  if (*d == 's') copy(d);
	  if (*d == 'e') { void *p = strdup("x"); if (!p) exit(1); free(p); }
	  if (*d == 'p') { free(malloc(3)); assert(d[1] != 'P'); }
	  return 0;
	}`
	p := newProject(t, source)
	p.put("l.c", `#include <stdlib.h>
	void *(*allocate)(size_t) = malloc;
	void copy(const char *d) { volatile char *p = allocate(1); *p = *d; free((char *)p); }`)
	p.fizz(0, "cc -O1 -fPIC -shared l.c -o libl.so")
	p.harness(p.path("libl.so"))
	p.fuzz(1, "--fail-allocations --fail-on exit --max-execs 150000")
	require.Equal(t, map[string]string{
		"p.c:4": "p.c:4", "p.c:6": "p.c:6", "p.c:7": "p.c:7", "p.c:8": "p.c:8", "l.c:3": "l.c:3", "p.c:11": "",
	}, p.failedAt())
	require.Empty(t, p.summary().Exits)
	require.Positive(t, p.summary().Allocations.Branches)
	require.Contains(t, p.fizz(1, "replay t fizz-out/findings"), "6 with a new finding")
	p.fizz(0, "replay t fizz-out/corpus")
	require.Contains(t, p.fizz(0, "export"), "and 1 of the findings' inputs")

	// An edit gives every allocation another number and another place, and mends one bug.
	edited := strings.Replace(source, "if (n < 8)", "free(malloc(1)); if (n < 8)", 1)
	p.put("p.c", headers+strings.Replace(edited, "assert(p);", "", 1))
	p.harness(p.path("libl.so"))
	require.Contains(t, p.fizz(1, "replay t fizz-out/findings"), "5 with a new finding")
	require.Contains(t, p.fizz(1, "fuzz t --resume"+briefly+"--max-execs 100"), "going on with the campaign's --fail-allocations")
	for _, f := range p.summary().Findings {
		require.Equal(t, strings.HasPrefix(f.Location, "p.c:8"), f.Stale, f.Name)
	}
}

func TestFailAllocationsInBothBodies(t *testing.T) {
	p := newProject(t, `static char *copy(char *text) { char *p = strdup(text); return p ? p : strdup(text); }
	int main(void) {
	  if (__VERIFIER_nondet_int() < 5) return 0;
	  char *p = copy("a"), *q = realloc(0, 4);
	  if (!q && __VERIFIER_nondet_int() == 123456) return *q;
	  return q ? *p : 0;
	}`)
	p.fizz(0, "build p.c -o t")
	p.fuzz(0, "")
	p.fuzz(1, "--fail-allocations -j2 --max-execs 400000")
	require.Equal(t, map[string]string{"p.c:5": "p.c:4", "p.c:6": "p.c:1 p.c:1"}, p.failedAt())
	require.Contains(t, p.fizz(1, "replay t fizz-out/findings"), "2 with a new finding")
	p.fizz(0, "replay t fizz-out/test-suite")
}

func TestFailingNew(t *testing.T) {
	p := newProject(t, "")
	p.put("p.cc", `#include <cstdlib>
	#include <new>
	int *volatile held;
	int main() {
	  held = new int; // to die of this one is no bug
	  try { held = new int[9]; } catch (std::bad_alloc &) { abort(); }
	  *(held = new (std::nothrow) int) = 1;
	}`)
	p.fizz(0, "c++ -O1 p.cc -o t")
	p.fuzz(1, "--fail-allocations --max-execs 2000")
	require.Equal(t, map[string]string{"p.cc:6": "p.cc:6", "p.cc:7": "p.cc:7"}, p.failedAt())
}
