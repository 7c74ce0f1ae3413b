// The one instruction by which the runtime enters the kernel. A snapshot's filter knows its
// address, and so tells the runtime's system calls from the program's.
#include <errno.h>
#include <stdarg.h>

#include "base.h"

#ifdef __x86_64__
#define ENTER_KERNEL                                                               \
  "mov %rdi, %rax; mov %rsi, %r11; mov (%r11), %rdi; mov 8(%r11), %rsi\n"          \
  "mov 16(%r11), %rdx; mov 24(%r11), %r10; mov 32(%r11), %r8; mov 40(%r11), %r9\n" \
  "syscall\n"
#define RETURN "ret\n"
#else
#define ENTER_KERNEL                                                             \
  "push %ebx; push %esi; push %edi; push %ebp; .cfi_adjust_cfa_offset 16\n"      \
  ".cfi_rel_offset ebp, 0; mov 20(%esp), %eax; mov 24(%esp), %ebp\n"             \
  "mov (%ebp), %ebx; mov 4(%ebp), %ecx; mov 8(%ebp), %edx; mov 12(%ebp), %esi\n" \
  "mov 16(%ebp), %edi; mov 20(%ebp), %ebp\n"                                     \
  "int $0x80\n"
#define RETURN "pop %ebp; pop %edi; pop %esi; pop %ebx; .cfi_adjust_cfa_offset -16; ret\n"
#endif

__asm__(
    ".pushsection .text\n"
    ".globl fizz_call_kernel, fizz_after_kernel\n"
    ".hidden fizz_call_kernel, fizz_after_kernel\n"
    ".type fizz_call_kernel, @function\n"
    "fizz_call_kernel: .cfi_startproc\n" ENTER_KERNEL "fizz_after_kernel:\n" RETURN
    ".cfi_endproc\n"
    ".size fizz_call_kernel, . - fizz_call_kernel\n"
    ".popsection");

long fizz_syscall(long number, ...) {
  long arguments[CALL_ARGUMENTS];
  va_list list;
  va_start(list, number);
  for (int i = 0; i < CALL_ARGUMENTS; i++) arguments[i] = va_arg(list, long);
  va_end(list);
#ifdef __i386__
  // The C library has a way that is many times quicker than int $0x80, but the filter would stop
  // it. So would that of a confined program.
  if (fizz_state && !fizz_state->snapshot && !fizz_state->setup.confined)
    return (syscall)(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                     arguments[5]);
#endif
  long result = fizz_call_kernel(number, arguments);
  if (!is_error(result)) return result;
  errno = (int)-result;
  return -1;
}
