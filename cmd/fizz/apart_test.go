package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// In each program, the inputs 'a' and 'b' end in the same place, but for different bugs.
func TestBugsThatEndInOnePlaceAreToldApart(t *testing.T) {
	for name, c := range map[string]struct{ compiler, source, kind string }{
		"checks in one macro": {"cc", `
			#define NEED(c) if (!(c)) abort()
			#define BOTH(x) NEED(x != 'a'); NEED(x != 'b')
			HARNESS { if (n) { BOTH(*d); } return 0; }`, "abort"},
		"overflows in a thread": {"cc", `
			APART int left(int x) { return sink ? 0 : left(x + 1) ^ sink; }
			APART int right(int x) { return sink ? 0 : right(x + 2) ^ sink; }
			void *work(void *d) { if (*(char *)d == 'a') left(0); if (*(char *)d == 'b') right(0); return 0; }
			HARNESS { pthread_t t; if (n) pthread_create(&t, 0, work, (void *)d), pthread_join(t, 0); return 0; }`, "stack-overflow"},
		"throws that meet noexcept": {"c++ -x c++", `
			APART void parse(int c) {
			  if (c == 'a') throw 1;
			  if (c == 'b') throw 2;
			}
			APART void guarded(int c) noexcept { parse(c); }
			extern "C" HARNESS { if (n) guarded(*d); return 0; }`, "abort"},
		"throws that are thrown again": {"c++ -x c++", `
			APART void parse(int c) {
			  if (c == 'a') throw 1;
			  if (c == 'b') throw 2;
			}
			extern "C" HARNESS { try { if (n) parse(*d); } catch (...) { sink++; throw; } return 0; }`, "abort"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, c.source)
			p.fizz(0, c.compiler+" -w -O1 -fsanitize=fuzzer p.c -o t")
			p.put("seeds/a", "a")
			p.put("seeds/b", "b")
			p.fuzz(1, "--max-execs 50 --corpus seeds")
			findings := p.summary().Findings
			require.Len(t, findings, 2)
			for _, f := range findings {
				require.Contains(t, f.Name, c.kind+"-p.c-")
			}
		})
	}
}
