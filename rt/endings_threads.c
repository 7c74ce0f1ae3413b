// Gives the program's threads a stack for signals. Without one, a thread that overflows its own
// stack dies before the runtime can see where.
#include <pthread.h>
#include <signal.h>

#include "endings.h"

// It lies at the bottom of the stack for signals.
struct thread_start {
  void *(*function)(void *);
  void *argument;
};

static void drop_signal_stack(void *stack) {
  syscall(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL);
  syscall(SYS_munmap, stack, (size_t)SIGNAL_STACK_BYTES);
}

static void *run_thread(void *stack) {
  struct thread_start start = *(struct thread_start *)stack;
  void *volatile result = NULL;
  syscall(SYS_sigaltstack, &(stack_t){.ss_sp = stack, .ss_size = SIGNAL_STACK_BYTES}, NULL);
  pthread_cleanup_push(drop_signal_stack, stack);  // also after pthread_exit
  result = start.function(start.argument);
  pthread_cleanup_pop(1);
  return result;
}

// The pass sends the program's calls of pthread_create here. A search only has to see the thread
// die, and a sanitizer starts threads in its own way.
int __fizz_pthread_create(void *thread, const void *attributes, void *(*function)(void *),
                          void *argument) {
  bool searching = fizz_state && !fizz_state->setup.judge;
  if (!fizz_attached || searching || fizz_sanitizer_has_heap())
    return pthread_create(thread, attributes, function, argument);
  struct thread_start *stack = fizz_map(0, SIGNAL_STACK_BYTES, MAP_PRIVATE);
  *stack = (struct thread_start){function, argument};
  int failure = pthread_create(thread, attributes, run_thread, stack);
  if (failure) syscall(SYS_munmap, stack, (size_t)SIGNAL_STACK_BYTES);
  return failure;
}
