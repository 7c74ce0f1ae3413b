// Takes the system calls that the filter has stopped. Each is made so that it can be undone, or
// else is not made, and the input runs again in a fork.
#include <sys/ioctl.h>

#include "reset.h"
#include "snapshot.h"

#ifdef __x86_64__
static const int argument_registers[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};
#else
static const int argument_registers[] = {REG_EBX, REG_ECX, REG_EDX, REG_ESI, REG_EDI, REG_EBP};
#endif

enum { BY_FILTER = 1 };  // the kernel's SYS_SECCOMP, a signal's code

static _Noreturn void repeat_in_fork(struct state *s) {
  s->forks.wanted = true;
  sys_exit(0);
}

static _Noreturn void end_run(struct state *s, int status) {
  if (s->run.fault_signal) sys_exit(status);  // the supervisor knows what to make of this
  if (!s->run.ended && !(s->run.result.flags & FIZZ_EXITED)) note_return(s, status);
  __builtin_longjmp(s->leave, 1);
}

static long change_umask(struct snapshot *shot, const struct call *call) {
  long before = perform(call);
  if (!shot->has_umask) shot->umask = before;
  shot->has_umask = true;
  return before;
}

static long make_call(struct state *s, const struct call *call) {
  struct snapshot *shot = s->snapshot;
  int first = (int)call->arguments[0], second = (int)call->arguments[1];
  switch (call->number) {
    case SYS_exit_group:
      end_run(s, first);
    case SYS_brk:
    case SYS_MMAP:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_madvise:
      return fizz_change_mappings(shot, call);
    case SYS_close:
    case SYS_FCNTL:
      return fizz_change_descriptor(shot, call, first);
    case SYS_dup2:
    case SYS_dup3:
      return fizz_change_descriptor(shot, call, second);
    case SYS_write:
      return first == REPORT_FD ? perform(call) : REFUSED;
    case SYS_ioctl:
      return second == TIOCGWINSZ || second == FIONREAD ? perform(call) : REFUSED;
    case SYS_rt_sigaction:
      return fizz_change_action(shot, call);
    case SYS_alarm:
    case SYS_setitimer:
      shot->has_timers = true;
      return perform(call);
    case SYS_umask:
      return change_umask(shot, call);
    default:
      return fizz_change_files(s, call);
  }
}

static void on_call(int signal, siginfo_t *info, void *context) {
  struct state *s = fizz_state;
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  if (info->si_code != BY_FILTER) repeat_in_fork(s);
  struct call call;
  call.number = info->si_syscall;
  for (int i = 0; i < CALL_ARGUMENTS; i++) call.arguments[i] = registers[argument_registers[i]];
  long result = make_call(s, &call);
  if (result == REFUSED) repeat_in_fork(s);
  registers[RESULT] = result;
}

// If the program blocks the signal, the kernel ends the worker at its next such call.
void fizz_catch_calls(void) {
  struct sigaction action = {.sa_sigaction = on_call,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  __sigaction(SIGSYS, &action, NULL);
}
