// A program whose main asks for one input after another, with AFL++'s __AFL_LOOP or honggfuzz's
// HF_ITER. To the rest of the runtime it is a harness. Its main is a coroutine: the start runs it
// up to the loop, and each call of the harness lets it go round once.
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

#include "input.h"

WEAK void __lsan_disable(void);
WEAK void __lsan_enable(void);
WEAK void __lsan_register_root_region(const void *start, size_t size);
_Noreturn void __fizz_exit(int status);

// A sanitizer knows only the thread's own stack. So main runs there too, and leaves this much above
// itself for the runtime's frames, which include those of a leak report.
enum { RUNTIME_STACK_BYTES = 512 << 10 };

enum { SAVED_STACK_POINTER = 2 };  // its index in a buffer of __builtin_setjmp

static struct {
  struct state *state;  // NULL unless fizz runs the loop
  void *in_program[5], *in_runtime[5];
  void *stack_top;
  const uint8_t *input;
  size_t size;
  // How many more inputs the program allows this process. HF_ITER sets no limit.
  uint64_t turns_left;
  bool entered;
  bool takes_pointer;  // by HF_ITER
  uint8_t *buffer;     // AFL++'s, once the program has asked for it
  size_t buffered;
} loop;

static __attribute__((noinline)) _Noreturn void jump(void **to) { __builtin_longjmp(to, 1); }

static __attribute__((noinline)) void switch_sides(void **from, void **to) {
  if (!__builtin_setjmp(from)) jump(to);
}

// No byte of an earlier input stays behind, so that a run depends on its own alone.
static void fill_buffer(void) {
  if (loop.buffered > loop.size) memset(loop.buffer + loop.size, 0, loop.buffered - loop.size);
  if (loop.size) memcpy(loop.buffer, loop.input, loop.size);
  loop.buffered = loop.size;
}

// INPUT_FD is the scratch folder here. The file is opened anew, since the program may remove it.
static void write_file(const struct state *s) {
  int fd = sys_openat(INPUT_FD, s->region->input_name, O_WRONLY | O_CREAT, 0600);
  fizz_check_input(sys_write_at_start(fd, loop.input, loop.size) == (ssize_t)loop.size);
  fizz_check_input(!sys_ftruncate(fd, loop.size));
  sys_close(fd);
}

static void write_stdin(void) {
  fizz_check_input(sys_write_at_start(INPUT_FD, loop.input, loop.size) == (ssize_t)loop.size);
  fizz_check_input(!sys_ftruncate(INPUT_FD, loop.size));
  sys_lseek(INPUT_FD, 0, SEEK_SET);
  __fpurge(stdin);
  clearerr_unlocked(stdin);
  stdin->_offset = -1;  // unknown, as in a new stream
}

static void deliver(const struct state *s) {
  if (loop.buffer) fill_buffer();
  if (s->setup.takes_file)
    write_file(s);
  else if (!loop.buffer && !loop.takes_pointer)
    write_stdin();
}

static int go_round(const uint8_t *data, size_t size) {
  loop.input = data;
  loop.size = size;
  fizz_leave_program();
  deliver(loop.state);
  fizz_enter_program(0);
  switch_sides(loop.in_runtime, loop.in_program);
  if (loop.turns_left && !--loop.turns_left) loop.state->must_exit = true;
  return 0;
}

static void await_input(void) {
  loop.entered = true;
  switch_sides(loop.in_program, loop.in_runtime);
}

static __attribute__((noinline)) _Noreturn void run_main(struct state *s) {
  fizz_enter_program(3);
  int status = call_main(s);
  if (!loop.entered) sys_exit(status);
  __fizz_exit(status);
}

static __attribute__((noinline)) _Noreturn void run_main_further_down(struct state *s) {
  loop.stack_top = __builtin_alloca(RUNTIME_STACK_BYTES);
  run_main(s);
}

static void open_input(struct state *s) {
  if (s->setup.takes_file) {
    sys_dup3(SCRATCH_FD, INPUT_FD, O_CLOEXEC);
  } else {
    fizz_move_descriptor(sys_memfd_create("input"), INPUT_FD);
    sys_dup3(INPUT_FD, STDIN_FILENO, 0);
  }
  deliver(s);
}

static __attribute__((noinline)) void run_up_to_loop(struct state *s) {
  if (!__builtin_setjmp(loop.in_runtime)) run_main_further_down(s);
}

// Returns the harness. If main ends without coming to a loop, so does the process.
harness_function *fizz_enter_loop(struct state *s) {
  loop.state = s;
  open_input(s);
  // main looks up its counters when it begins, so they must be the final ones.
  fizz_preload_libraries(s);
  fizz_assign_slots(s);
  if (__lsan_disable) __lsan_disable();  // no input is to blame for what the start leaks
  run_up_to_loop(s);
  fizz_leave_program();
  if (!__lsan_enable) return go_round;
  __lsan_enable();
  // The leak check would not look below the runtime's own frames.
  char *bottom = loop.in_program[SAVED_STACK_POINTER];
  __lsan_register_root_region(bottom, (char *)loop.stack_top - bottom);
  return go_round;
}

// Without fizz the loop runs once, as in AFL++.
int __afl_persistent_loop(unsigned turns) {
  if (!loop.state) return loop.entered = !loop.entered;
  if (!loop.entered) {
    // Such a program may read its input before the loop, so fizz must run all its main each time.
    if (turns == 1) sys_exit(0);
    loop.turns_left = turns;
  }
  await_input();
  return 1;
}

void __afl_manual_init(void) {}

// __AFL_FUZZ_TESTCASE_BUF, which a program may ask for once, before its loop.
uint8_t *__fizz_afl_buffer(void) {
  if (loop.buffer) return loop.buffer;
  loop.buffer = fizz_map(0, FIZZ_MAX_BYTES + PAGE, MAP_PRIVATE);
  fizz_mark_initialized(loop.buffer, FIZZ_MAX_BYTES + PAGE);
  fill_buffer();
  return loop.buffer;
}

// __AFL_FUZZ_TESTCASE_LEN. Unless fizz runs the loop, its first use reads standard input.
unsigned __fizz_afl_length(void) {
  uint8_t *buffer = __fizz_afl_buffer();
  for (ssize_t got = !loop.state; got > 0 && loop.size < FIZZ_MAX_BYTES;) {
    got = sys_read(STDIN_FILENO, buffer + loop.size, FIZZ_MAX_BYTES - loop.size);
    if (got > 0) loop.size += got;
  }
  return loop.size;
}

// Without fizz the one input is standard input, and the program ends when it asks for another.
void HF_ITER(const uint8_t **data, size_t *size) {
  loop.takes_pointer = true;
  if (loop.state) {
    await_input();
  } else {
    if (loop.entered) exit(0);
    loop.entered = true;
    loop.input = fizz_read_all(STDIN_FILENO, "standard input", &loop.size);
  }
  *data = loop.input;
  *size = loop.size;
  fizz_mark_initialized(data, sizeof *data);
  fizz_mark_initialized(size, sizeof *size);
}
