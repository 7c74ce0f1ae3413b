package executor_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/executor"
	"fizz/server/target/executor/executortest"
	"fizz/server/target/trace"
)

// meddler shows the state of its process, and then changes a part of it for each byte of its input.
// If its second argument is the number of a system call, that call fails, as in a container.
const meddler = `
	#include <linux/filter.h>
	#include <linux/seccomp.h>
	#include <locale.h>
	#include <sys/prctl.h>
	#include <sys/resource.h>
	#include <sys/socket.h>
	#include <sys/time.h>
	#include <time.h>
	#define MAP(size) mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
	static char table[8 << 20], *early, *early_map, *volatile kept;
	static _Thread_local int mine;
	__attribute__((constructor)) static void construct(int argc, char **argv) {
	  early = strcpy(malloc(1 << 20), "early");
	  early_map = strcpy(MAP(8192), "map");
	  if (argc < 3) return;
	  struct sock_filter rules[] = {{BPF_LD | BPF_ABS}, {BPF_JMP | BPF_JEQ, 1, 0, atoi(argv[2])},
	    {BPF_RET, 0, 0, SECCOMP_RET_ALLOW}, {BPF_RET, 0, 0, SECCOMP_RET_ERRNO | ENOTTY}};
	  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});
	}
	static void at_end(void) { SHOW(7); }
	static void *count(void *unused) { table[0]++; return 0; }
	static void ignore(int number) {}
	static void dirty(char *block, size_t size) { SHOW(block[0] + block[size - 1]); memset(block, 1, size); }
	static void show_state(char **argv) {
	  struct sigaction action; sigset_t blocked; struct itimerval timer;
	  sigaction(SIGUSR1, 0, &action); sigprocmask(SIG_BLOCK, 0, &blocked); getitimer(ITIMER_REAL, &timer);
	  SHOW(errno); SHOW(action.sa_handler == SIG_DFL); SHOW(sigismember(&blocked, SIGUSR2)); SHOW(timer.it_value.tv_sec);
	  SHOW(table[0] + table[5 << 20]); SHOW(early[0]); SHOW(early_map[0]); SHOW(mine); SHOW(optind); SHOW(rand());
	  SHOW(argv[0][0]); SHOW(!getenv("MEDDLED")); SHOW(MB_CUR_MAX); SHOW(fcntl(1, F_GETFD)); SHOW(dup(0));
	  SHOW(access("made", F_OK)); SHOW(access("input", F_OK)); SHOW(umask(0));
	}
	int main(int argc, char **argv) {
	  show_state(argv);
	  FILE *input = fopen(argv[1], "r");
	  pthread_t thread; sigset_t set; struct rlimit limit;
	  sigemptyset(&set);
	  for (int c; (c = getc(input)) != EOF;) switch (c) {
	    case '?': SHOW(getpid()); break;
	    case 'a': atexit(at_end); break;
	    case 'b': for (int i = 0; i < 40; i++) dirty(kept = calloc(1, 30000), 30000); break;
	    case 'c': fclose(stdout); close(0); dup2(fileno(input), 2); break;
	    case 'd': madvise(early_map, 4096, MADV_DONTNEED); SHOW(early_map[0]); break;
	    case 'e': setenv("MEDDLED", "1", 1); argv[0][0] = '!'; optind++; mine++; setlocale(LC_ALL, "C.UTF-8"); break;
	    case 'f': fclose(fopen("made", "w")); unlink(argv[1]); break;
	    case 'g': kept = realloc(early, 3 << 20); SHOW(kept[1]); early = kept; break;
	    case 'h': signal(SIGUSR1, ignore); raise(SIGUSR1); alarm(100); break;
	    case 'i': SHOW(*(char *)mmap(0, 1, PROT_READ, MAP_PRIVATE, fileno(input), 0)); break;
	    case 'k': pread(fileno(input), table + (5 << 20), 1, 0); break;
	    case 'l': kept = malloc(100000); free(malloc(100000)); free(kept); break;
	    case 'm': dirty(kept = MAP(1 << 18), 1 << 18); munmap(kept, 1 << 18); break;
	    case 'n': free(kept = malloc(1 << 20)); free(kept = malloc(40 << 20)); kept = malloc(40 << 20); break;
	    case 'p': mprotect(early_map, 4096, PROT_READ); break;
	    case 's': sigaddset(&set, SIGUSR2); sigprocmask(SIG_BLOCK, &set, 0); break;
	    case 'u': munmap(kept = MAP(4096), 4096); *kept = 1; break;
	    case 'w': early_map[0]++; early[0]++; table[0]++; break;
	    case 'x': _exit(3);
	    case 'y': free(kept = malloc(8)); free(kept); break;
	    case 'z': SHOW(strlen(kept)); break;
	    case 'B': sigfillset(&set); sigprocmask(SIG_BLOCK, &set, 0); break;
	    case 'C': SHOW(system("exit 5")); break;
	    case 'D': SHOW(chdir("..")); break;
	    case 'L': getrlimit(RLIMIT_NOFILE, &limit); SHOW(limit.rlim_cur--); setrlimit(RLIMIT_NOFILE, &limit); break;
	    case 'P': sigaddset(&set, SIGUSR2); sigprocmask(SIG_BLOCK, &set, 0); raise(SIGUSR2); break;
	    case 'S': SHOW(socket(AF_UNIX, SOCK_STREAM, 0)); break;
	    case 'T': pthread_create(&thread, 0, count, 0); pthread_join(thread, 0); SHOW(table[0]); break;
	  }
	}`

// The inputs of meddler that a snapshot undoes, and those that cost it its worker.
const undone, lasting = "abcdefghiklmnpsuwxyz", "BCDLPST"

func requireLikeForks(t *testing.T, target *executor.Target, letters string) {
	t.Helper()
	inputs := append(strings.Split(letters, ""), "gblmgw", "pw", "cfe", "")
	b := texts(slices.Concat(inputs, inputs)...)
	executortest.Conform(t, target, b, start(t, target, executor.InProcess))
}

// workersAround returns the processes that run a probe before and twice after an input.
func workersAround(t *testing.T, e *executor.Executor, input string) (workers []int64) {
	t.Helper()
	for i, r := range run(t, e, texts("?", input, "?", "?")) {
		if values := shown(r); i != 1 {
			workers = append(workers, values[len(values)-1])
		}
	}
	return workers
}

func requireSnapshots(t *testing.T, target *executor.Target) {
	t.Helper()
	requireLikeForks(t, target, undone+lasting)
	e := start(t, target, executor.InProcess)
	for _, letter := range undone {
		require.Len(t, slices.Compact(workersAround(t, e, string(letter))), 1, "%c", letter)
	}
	for _, letter := range lasting {
		run(t, e, texts(make([]string, 8)...)) // enough that the snapshot has paid
		require.Len(t, slices.Compact(workersAround(t, e, string(letter))), 2, "%c", letter)
	}
}

func TestSnapshotIsLikeAFork(t *testing.T) {
	t.Setenv("ASAN_OPTIONS", "detect_leaks=0")
	for _, flag := range []string{"-m32", "-static", "-fsanitize=address"} {
		t.Run(flag, func(t *testing.T) {
			path := compile(t, meddler, flag)
			requireSnapshots(t, loadWith(t, path, "@@"))
			if flag != "-m32" {
				const ioctl = "16" // as before Linux 6.7, the page map can only be read
				requireSnapshots(t, loadWith(t, path, "@@", ioctl))
				requireForkWithoutSeccomp(t, path)
			}
		})
	}
}

func TestSnapshotOfCxx(t *testing.T) {
	t.Parallel()
	target := loadWith(t, compile(t, `
		#include <iostream>
		#include <string>
		struct Log { std::string text = std::string(1 << 20, 'x'); ~Log() { SHOW(text[0]); } } log;
		int main() {
		  static std::string first = log.text.substr(0, 99);
		  std::cin >> log.text[0];
		  SHOW(first[0]); SHOW(std::cout.flags()); SHOW(std::uncaught_exception());
		  std::cout << std::hex << 1;
		  if (log.text[0] == '?') { SHOW(getpid()); _exit(0); }
		  if (log.text[0] == 't') throw 1;
		}`, "--driver-mode=g++", "-x", "c++"))
	executortest.Conform(t, target, texts("a", "", "t", "b", "a"), start(t, target, executor.InProcess))
	require.Len(t, slices.Compact(workersAround(t, start(t, target, executor.InProcess), "a")), 1)
}

func requireForkWithoutSeccomp(t *testing.T, path string) {
	t.Helper()
	const seccomp = "317"
	target := loadWith(t, path, "@@", seccomp)
	kind, err := target.Choose(executor.Auto)
	require.NoError(t, err)
	require.Equal(t, executor.Fork, kind)
	_, err = target.Choose(executor.InProcess)
	require.ErrorContains(t, err, "does not allow snapshots")
}

// The runs write far more pages in all than any one does, so workers retire.
func TestSnapshotStaysCleanOverManyPages(t *testing.T) {
	t.Parallel()
	target := load(t, `int getpid(void); int big[1 << 22] = {1};
		int main(void) { int x = INT; SHOW(big[x * 7 % 4096 << 10]++); SHOW(getpid()); }`, false)
	b := batch()
	for i := range int32(3000) {
		b.Inputs = append(b.Inputs, ints(1+i%1500))
	}
	var workers []int64
	for _, r := range run(t, start(t, target, executor.InProcess), b) {
		require.Equal(t, trace.Normal, r.Ending)
		require.Zero(t, shown(r)[0])
		workers = append(workers, shown(r)[1])
	}
	require.Greater(t, len(slices.Compact(workers)), 1)
	require.Less(t, len(slices.Compact(slices.Sorted(slices.Values(workers)))), 30)
}
