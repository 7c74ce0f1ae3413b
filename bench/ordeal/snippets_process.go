package ordeal

// processFeatures each change their process or its libraries, and abort if they find that change
// already made. A snapshot must undo it, or give the run to a fork.
var processFeatures = []snippet{
	{name: "parses_options", suits: hasMain, body: `char *arguments[] = {"name", "-ab", NULL};
  if (getopt(2, arguments, "ab") != 'a') abort();`},
	{name: "sets_locale", suits: hasMain, body: `if (strcmp(setlocale(LC_ALL, NULL), "C")) abort();
  setlocale(LC_ALL, "C.UTF-8");`},
	{name: "sets_time_zone", suits: hasMain, body: `time_t start = 0;
  struct tm then;
  setenv("TZ", value & 1 ? "AAA-1" : "BBB-2", 1);
  if (localtime_r(&start, &then)->tm_hour != 2 - (value & 1)) abort();`},
	{name: "closes_output", suits: hasMain, body: `if (fcntl(STDOUT_FILENO, F_GETFD) < 0) abort();
  fclose(stdout);`},
	{name: "leaves_descriptor", suits: hasMain, body: "if (fcntl(STDIN_FILENO, F_DUPFD, 100) != 100) abort();"},
	{name: "leaves_file", suits: hasMain, body: `if (open("left", O_WRONLY | O_CREAT | O_EXCL, 0600) < 0) abort();`},
	{name: "leaves_mapping", suits: hasMain, body: `char *pages = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (((volatile char *)pages)[value << 12]++) abort();`},
	{name: "grows_heap", body: `char *volatile blocks[20];
  for (int i = 0; i < 20; i++) blocks[i] = calloc(1, 400 * value + 1);
  for (int i = 0; i < 20; i++) {
    if (blocks[i][400 * value]++) abort();
    free(blocks[i]);
  }`},
	{name: "moves_early_block", suits: hasMain, globals: `static char *volatile early;
__attribute__((constructor)) static void allocate_early(void) { early = calloc(1, 1 << 18); }`, body: `early = realloc(early, 1 << 20);
  if (early[value]++) abort();`},
	{name: "reads_into_variable", suits: hasMain, body: `static char pages[1 << 20];
  char *volatile at = pages + (value << 12);
  if (*at || read(open("/proc/self/status", O_RDONLY), at, 1) != 1) abort();`},
	{name: "leaves_handler", suits: hasMain, body: "if (signal(SIGUSR2, SIG_IGN) != SIG_DFL) abort();"},
	{name: "leaves_alarm", suits: hasMain, body: "if (alarm(1000)) abort();"},
	{name: "blocks_signal", suits: hasMain, body: `sigset_t set, before;
  sigemptyset(&set);
  sigaddset(&set, SIGVTALRM);
  sigprocmask(SIG_BLOCK, &set, &before);
  if (sigismember(&before, SIGVTALRM)) abort();
  if (value & 1) raise(SIGVTALRM);`},
	{name: "sets_umask", suits: hasMain, body: "if (umask(0123) == 0123) abort();"},
	{name: "starts_child", body: `int status;
  if (!fork()) _exit(value);
  if (wait(&status) < 0 || WEXITSTATUS(status) != value) abort();`},
	{name: "opens_socket", body: "if (close(socket(AF_UNIX, SOCK_STREAM, 0))) abort();"},
	{name: "sets_limit", suits: hasMain, body: `struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  if (limit.rlim_cur == 333) abort();
  limit.rlim_cur = 333;
  setrlimit(RLIMIT_NOFILE, &limit);`},
}
