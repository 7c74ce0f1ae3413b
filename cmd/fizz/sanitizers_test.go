package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachSanitizerFindsItsBug(t *testing.T) {
	for name, c := range map[string]struct{ bug, want string }{
		"address":   {`held = calloc(-1, 2 + sink);`, "calloc-overflow"},
		"undefined": {`sink = INT32_MAX; sink++;`, "signed-integer-overflow"},
		"memory":    {`int unset[2]; if (unset[sink]) puts("");`, "use-of-uninitialized-value"},
		"leak":      {`for (int i = 0; i < 9; i++) held = malloc(9);`, "leak"},
		"thread":    {`pthread_t t; pthread_create(&t, 0, count, 0); usleep(1000); count(0); pthread_join(t, 0);`, "data-race"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, `int counted; void *count(void *unused) { if (unused != &counted) counted++; return 0; }
			void *look(void *c) { return c == 0 ? strdup(getenv("PATH")) : c; }
			int main(void) {
			  int c = __VERIFIER_nondet_int();
			  pthread_t pair[2]; void *copy;
			  for (int i = 0; i < 2; i++) pthread_create(pair + i, 0, look, 0);
			  for (int i = 0; i < 2; i++) pthread_join(pair[i], &copy), sink = *(char *)copy == '!', free(copy);
			  if (c == 7) { `+c.bug+` }
			}`)
			p.fizz(0, "build p.c -o t --sanitize "+name)
			p.fuzz(1, "--stop-at-first")
			require.Equal(t, []string{c.want}, p.labels())
			require.Equal(t, "\x07\x00\x00\x00", p.get("fizz-out/"+p.summary().Findings[0].Input))
			require.Contains(t, p.fizz(1, "replay t fizz-out/findings"), "Sanitizer")
		})
	}
}

func TestSanitizersThatExcludeEachOther(t *testing.T) {
	p := newProject(t, `int main(void) {}`)
	require.Contains(t, p.fizz(2, "build p.c --sanitize thread,address"), "cannot be combined")
}

func TestUsersSanitizerOptionsWin(t *testing.T) {
	p := newProject(t, `
	const char *__asan_default_options(void) { return "allocator_may_return_null=1"; }
	const char *__lsan_default_suppressions(void) { return "leak:cache"; }
	APART void cache(void) { held = malloc(3); held = 0; }
	APART void table(void) { held = malloc(4); held = 0; }
	APART void wrap(void) { sink = INT32_MAX; sink++; }
	HARNESS { free(held = malloc(-1)); cache(); table(); wrap(); return 0; }`)
	p.fizz(0, "build p.c -o t --sanitize address,undefined")
	p.put("input", "")
	p.put("checks/lsan", "leak:table\n")
	p.put("checks/ubsan", "signed-integer-overflow:wrap\n")
	require.Contains(t, p.fizz(1, "replay t input"), "signed-integer-overflow")
	require.Contains(t, p.plain(1, "./t input"), "signed integer overflow")
	p.env = []string{"UBSAN_OPTIONS=suppressions=checks/ubsan"}
	require.Contains(t, p.fizz(1, "replay t input"), "4 byte(s) leaked")
	p.env = append(p.env, "LSAN_OPTIONS=suppressions=checks/lsan")
	require.NotContains(t, p.fizz(0, "replay t input"), "warning")
}

func TestEachLeakIsAFinding(t *testing.T) {
	p := newProject(t, `void *spare;
	int LLVMFuzzerInitialize(int *argc, char ***argv) { spare = malloc(1); return 0; }
	APART void large(void) { held = malloc(900); held = 0; }
	APART void small(void) { held = malloc(9); held = 0; }
	APART void swap(void) { free(spare); spare = 0; held = malloc(1); held = 0; }
	HARNESS {
	  if (n && *d == 'b') large(), small();
	  if (n && *d == 's' && spare) swap();
	  return 0;
	}`)
	p.harness("-fsanitize=address")
	p.fuzz(1, "--max-execs 2000")
	var places []string
	for _, f := range p.summary().Findings {
		places = append(places, f.Stack[0].Function)
	}
	require.ElementsMatch(t, []string{"large", "small", "swap"}, places)
}

func TestBlocksThatAVariableKeepsHideNoLeak(t *testing.T) {
	p := newProject(t, `struct node { struct node *next; } *volatile last;
	APART void lose(void) { last->next = 0; }
	HARNESS {
	  if (last) free(last->next), free(last);
	  last = malloc(sizeof *last), last->next = malloc(sizeof *last);
	  if (n > 3 && !memcmp(d, "lose", 4)) lose();
	  return 0;
	}`)
	p.harness("-fsanitize=address")
	p.fuzz(1, "--max-execs 5000")
	require.Len(t, p.summary().Findings, 1)
	require.Contains(t, p.summary().Findings[0].Name, "leak")
}

func TestKnownLeakHidesNoOtherFromTheSameAllocator(t *testing.T) {
	p := newProject(t, `APART void *xmalloc(size_t n) { void *block = malloc(n); if (!block) abort(); return block; }
	HARNESS {
	  if (n && *d == 'a') held = xmalloc(8), held = 0;
	  if (n && *d == 'b' && getenv("BOTH")) held = xmalloc(8), held = 0;
	  return 0;
	}`)
	p.harness("-fsanitize=address")
	p.fuzz(1, "--max-execs 1000")
	require.Len(t, p.summary().Findings, 1)
	known := p.summary().Findings[0].ID
	p.fuzz(0, "--max-execs 1000 --known "+known)
	p.env = []string{"BOTH=1"}
	p.fuzz(1, "--max-execs 1000 --known "+known)
	require.Len(t, p.summary().Findings, 2)
}

func TestLeakInTheCLibraryIsPlacedAtItsCall(t *testing.T) {
	p := newProject(t, `HARNESS {
	  if (n && *d == 'a') held = realpath("/", 0), held = 0;
	  if (n && *d == 'b') held = realpath(".", 0), held = 0;
	  return 0;
	}`)
	p.harness("-fsanitize=leak")
	p.fuzz(1, "--max-execs 2000")
	var places []string
	for _, f := range p.summary().Findings {
		places = append(places, f.Location[:len("p.c:0")])
	}
	require.ElementsMatch(t, []string{"p.c:2", "p.c:3"}, places)
}

func TestWarningWhereLeaksCannotBeChecked(t *testing.T) {
	p := newProject(t, `HARNESS { if (n) held = malloc(1), held = 0; return 0; }`)
	p.put("jail.c", `#include <linux/filter.h>
	#include <linux/seccomp.h>
	#include <sys/prctl.h>
	#include <sys/syscall.h>
	__attribute__((constructor)) void forbid_ptrace(void) {
	  struct sock_filter rules[] = {{BPF_LD | BPF_W | BPF_ABS}, {BPF_JMP | BPF_JEQ, 1, 0, SYS_ptrace},
	    {BPF_RET, 0, 0, SECCOMP_RET_ALLOW}, {BPF_RET, 0, 0, SECCOMP_RET_ERRNO | 1}};
	  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});
	}`)
	p.harness("-fsanitize=address jail.c")
	require.Equal(t, 1, strings.Count(p.fuzz(0, "--max-execs 100"), "leaks are not checked"))
}

func TestRaceIsOneFindingInEitherOrder(t *testing.T) {
	p := newProject(t, `int shared;
	void *other(void *late) { usleep(late ? 20000 : 0); shared = 1; return 0; }
	HARNESS {
	  pthread_t t;
	  pthread_create(&t, 0, other, (void *)(long)(*d == 'l'));
	  usleep(*d == 'l' ? 0 : 20000);
	  shared = 2;
	  return pthread_join(t, 0);
	}`)
	p.harness("-fsanitize=thread")
	p.put("early", "e")
	p.put("late", "l")
	id := regexp.MustCompile(`\w+@[0-9a-f]{8}`).FindString(p.fizz(1, "replay t early"))
	require.Contains(t, p.fizz(0, "replay t late --known "+id), "(known)")
}

func TestKnownLeakInEveryRunIsAPass(t *testing.T) {
	p := newProject(t, `HARNESS { held = malloc(1); held = 0; if (n > 3 && sink) abort(); return 0; }`)
	p.harness("-fsanitize=address")
	p.fizz(1, "fuzz t -o old"+briefly+"--max-execs 20")
	p.fuzz(0, "--known old --max-execs 20")
}

func TestLeakIsFoundFromASnapshot(t *testing.T) {
	p := newProject(t, `int main(void) {
	  if (getchar() == 'l' && getchar() == 'k') for (int i = 0; i < 8; i++) sink = !malloc(40);
	}`)
	p.fizz(0, "build --sanitize address p.c -o t")
	p.fuzz(1, "--stop-at-first --executor inprocess")
	require.Len(t, p.labels(), 1)
	require.Contains(t, p.labels()[0], "leak")
}
