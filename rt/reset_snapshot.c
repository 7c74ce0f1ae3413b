// One worker runs the whole program again and again, up to the end of its exit, and is put back
// after each run to what a new fork would be: its memory with that of all libraries and sanitizers,
// its mappings, its descriptors and its signals.
//
// A filter stops each system call that changes the process. If the call cannot be undone, such as
// one that starts a thread or a child, the worker ends before it is made. The input then gets a
// worker without a snapshot, which is a plain fork and runs only that input.
#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <xmmintrin.h>

#include "reset.h"
#include "snapshot.h"

enum {
  // Room below the frame of start_worker for what the runtime calls between runs.
  RUNTIME_STACK_BYTES = 3 * PAGE,
  // Taking a snapshot costs as much as about this many forks.
  FORKS_PER_SNAPSHOT = 8,
  MOST_EXTRA_FORKS = 1024 * FORKS_PER_SNAPSHOT,
};

extern void *__libc_stack_end;
extern WEAK const ptrdiff_t __rseq_offset;
extern WEAK const unsigned __rseq_size;

// The kernel keeps the number of the processor in the thread's variables, and may end a process
// that writes there. The C library can do without.
static void leave_restartable_sequences(void) {
  enum { LEAST_BYTES = 32, UNREGISTER = 1, SIGNATURE = 0x53053053 };
  if (!&__rseq_size || !__rseq_size) return;
  syscall(SYS_rseq, (char *)__builtin_thread_pointer() + __rseq_offset,
          __rseq_size < LEAST_BYTES ? LEAST_BYTES : __rseq_size, UNREGISTER, SIGNATURE);
}

static size_t stack_top_size(const struct snapshot *shot) {
  return page_end(shot->live_end) - shot->live_end;
}

static bool take_snapshot(struct state *s, uintptr_t frame) {
  struct snapshot *shot = s->snapshot = fizz_map(0, sizeof *shot, MAP_PRIVATE);
  shot->program_stack = page_start(frame) - RUNTIME_STACK_BYTES;
  shot->live_end = s->stack ? s->stack + FIZZ_STACK_BYTES : (uintptr_t)__libc_stack_end;
  copy_bytes(shot->stack_top, (void *)shot->live_end, stack_top_size(shot));
  shot->sse_modes = _mm_getcsr();
  __asm__ volatile("fnstenv %0; fldenv %0" : "+m"(shot->x87_state));
  leave_restartable_sequences();
  fizz_map_copies(shot);
  fizz_catch_calls();
  fizz_save_signals(shot);
  return fizz_open_pagemap() && fizz_reserve_spare_areas(shot) && fizz_list_areas(s, shot) &&
         fizz_start_twin() && fizz_list_descriptors(shot) && fizz_filter_calls(s, shot);
}

// No handler of the program may run once its memory is restored, so the signals come first.
static bool restore(struct snapshot *shot) {
  if (!fizz_restore_signals(shot) || !fizz_restore_mappings(shot) || !fizz_restore_pages(shot))
    return false;
  copy_bytes((void *)shot->live_end, shot->stack_top, stack_top_size(shot));
  __asm__ volatile("fnclex; fldenv %0" ::"m"(shot->x87_state));
  _mm_setcsr(shot->sse_modes);
  if (shot->has_umask) KERNEL(SYS_umask, (long)shot->umask);
  shot->has_umask = false;
  return fizz_restore_descriptors(shot);
}

// The program's frames begin where the stack is restored.
static __attribute__((noinline)) _Noreturn void run_to_exit(struct state *s) {
  uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  __asm__ volatile("" ::"r"(__builtin_alloca(frame - s->snapshot->program_stack)));
  errno = 0;
  fizz_run_main(s);
}

// If the worker exits here, the supervisor reports the run and starts a new worker.
static void run(struct state *s) {
  s->files_are_fresh = true;
  s->forks.runs_since++;
  if (!__builtin_setjmp(s->leave)) run_to_exit(s);
  s->run.ended = true;
  if (!state_is_sealed(s) || s->must_exit || !restore(s->snapshot)) sys_exit(0);
  if (!fizz_restores_too_much(s->snapshot)) return;
  s->retired = true;
  sys_exit(0);
}

static void start_worker(struct state *s) {
  s->forks.has_snapshot = !s->forks.due;
  s->forks.wanted = false;
  if (s->forks.due) {
    s->forks.due--;
    s->reset = fizz_reset_fork;
    s->reset.reuses_worker = true;  // it takes its input from the batch, like the others
    return;
  }
  s->forks.due = UINT32_MAX;  // for good, if this worker fails
  if (!take_snapshot(s, (uintptr_t)__builtin_frame_address(0))) sys_exit(0);
  s->forks.due = 0;
}

// While snapshots do not last long enough to pay, ever more inputs go straight to a fork.
static void plan_forks(struct forks *forks) {
  if (forks->runs_since >= FORKS_PER_SNAPSHOT)
    forks->extra /= 2;
  else if (forks->extra < MOST_EXTRA_FORKS)
    forks->extra = 2 * forks->extra + 1;
  forks->due = forks->extra / FORKS_PER_SNAPSHOT;
  forks->runs_since = 0;
}

// The kernel sends SIGSYS for good if the program has blocked it.
static bool repeats(struct state *s) {
  if (!s->forks.has_snapshot || s->retired) return false;
  // A check for leaks starts a process too, but that says nothing of the program.
  s->forks.for_program = !s->untimed;
  if (s->forks.for_program) plan_forks(&s->forks);
  bool wants_fork = s->forks.wanted || s->run.result.signal == SIGSYS;
  s->forks.due += wants_fork;
  return wants_fork;
}

// The kernel may make a huge page of small ones, which could then all be written without a fault.
static void open_snapshots(struct state *s) {
  if (sys_prctl(PR_SET_THP_DISABLE, 1)) s->forks.due = UINT32_MAX;
}

const struct reset_kind fizz_reset_snapshot = {
    .reuses_worker = true,
    .restores = true,
    .restores_libraries = true,
    .open = open_snapshots,
    .save = fizz_warm_libraries,
    .start_worker = start_worker,
    .run = run,
    .repeats = repeats,
};
