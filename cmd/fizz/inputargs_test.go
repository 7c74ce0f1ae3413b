package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// needLandlock skips a test where fizz has to refuse --input-args, once it has seen the refusal.
func (p *project) needLandlock() {
	_, _, failure := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if failure != 0 {
		require.Contains(p, p.fuzz(2, "--input-args"), "needs Landlock")
		p.Skip("this kernel has no Landlock")
	}
}

func TestInputArgs(t *testing.T) {
	p := newProject(t, `#include <getopt.h>
	static struct option table[] = {{"a-name-that-is-far-too-long-to-be-one-of-the-words", required_argument, 0, 1000}, {0}};
	int main(int argc, char **argv) {
	  int c, quiet = 0, columns = 1;
	  assert(optind == 1 && !strcmp(argv[1], "first") && !strcmp(argv[argc - 1], "last") && !argv[argc]);
	  while ((c = getopt_long(argc, argv, "-q", table, 0)) != -1) {
	    if (c == 'q') quiet = 1;
	    if (c == 1000 && quiet && atoi(optarg) == 7341) columns = 0;
	  }
	  sink = 80 / columns;
	}`)
	p.fizz(0, "build p.c -o t")
	p.needLandlock()
	const given = " -- first @@ last"
	p.fuzz(1, "--input-args --stop-at-first"+given)
	require.Equal(t, []string{"SIGFPE"}, p.labels())
	arguments := *p.summary().Findings[0].Arguments
	require.Regexp(t, `^first .*-q.* --.*7341.* last$`, arguments)
	p.put("again.sh", "./t "+arguments+"; exit $?")
	p.plain(128+int(unix.SIGFPE), "bash again.sh")

	require.Contains(t, p.fizz(1, "replay t fizz-out/findings"+given), arguments)
	require.Contains(t, p.fizz(0, "replay t fizz-out/corpus"+given), "args     first ")
	require.Contains(t, p.fizz(1, "fuzz t --resume"+briefly+"--max-execs 100"), "going on with the campaign's --input-args")
	require.False(t, p.summary().Findings[0].Stale)
	require.Contains(t, p.fizz(2, "export"), "made-up command lines")
	require.Contains(t, p.fuzz(2, "--input-args -- -f@@"), "as an argument of its own")
}

func TestInputArgsChangeOnlyTheScratchFolder(t *testing.T) {
	p := newProject(t, `#include <sys/socket.h>
	#include <sys/stat.h>
	#include <sys/xattr.h>
	__attribute__((constructor)) static void early(void) { assert(unlink(getenv("KEPT"))); }
	int main(int argc, char **argv) {
	  char *kept = getenv("KEPT"), *other = getenv("OTHER"), c = argc > 1 ? *argv[1] : 0;
	  int fd = open(kept, O_RDONLY);
	  assert(fd >= 0);
	  if (c == 'w') assert(open(kept, O_WRONLY) < 0 && open(kept, O_RDONLY | O_TRUNC) < 0 && truncate(kept, 0));
	  if (c == 'a') assert(fchmod(fd, 0) && futimens(fd, 0) && fchown(fd, getuid(), -1));
	  if (c == 'p') assert(chmod(kept, 0) && setxattr(kept, "user.x", "", 0, 0));
	  if (c == 'n') assert(unlink(kept) && rename(kept, "x") && link(kept, "x") && mkdir(other, 0700) && creat(other, 0600) < 0);
	  if (c == 'l') assert(!symlink(kept, "link") && open("link", O_WRONLY) < 0);
	  if (c == 'c') assert(system("echo >> \"$KEPT\"") && !system("echo > own"));
	  if (c == 's') assert(socket(AF_UNIX, SOCK_STREAM, 0) < 0);
	  if (c == 'o') assert(!mkdir("d", 0700) && creat("d/f", 0600) >= 0 && !rename("d/f", "d/g") && fopen("/dev/null", "w"));
	}`)
	p.put("kept", "text")
	p.env = []string{"KEPT=" + p.path("kept"), "OTHER=" + p.path("other")}
	for _, c := range "wapnlcso" {
		p.put("seeds/"+string(c), string(c))
	}
	var before, after unix.Stat_t
	require.NoError(t, unix.Stat(p.path("kept"), &before))
	p.fizz(0, "build p.c -o t")
	p.needLandlock()
	for _, executor := range []string{"auto", "fork", "spawn"} {
		p.fuzz(0, "--input-args --corpus seeds --max-execs 40 --executor "+executor)
	}
	require.Contains(t, p.fizz(0, "replay --input-args t seeds"), "8 inputs replayed")

	require.NoError(t, unix.Stat(p.path("kept"), &after))
	require.Equal(t, before.Ctim, after.Ctim)
	require.Equal(t, "text", p.get("kept"))
	_, err := os.Lstat(p.path("other"))
	require.ErrorIs(t, err, os.ErrNotExist)
}
