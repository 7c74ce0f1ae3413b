// Writes and installs seccomp filters.
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include "base.h"

#ifdef __x86_64__
#define ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define ARCHITECTURE AUDIT_ARCH_I386
#endif

void fizz_emit(struct filter *filter, uint16_t operation, uint32_t operand) {
  filter->code[filter->size++] = (struct sock_filter){operation, 0, 0, operand};
}

void fizz_load_field(struct filter *filter, size_t offset) {
  fizz_emit(filter, BPF_LD | BPF_W | BPF_ABS, offset);
}

void fizz_skip_unless(struct filter *filter, uint16_t test, uint32_t value, uint8_t skipped) {
  filter->code[filter->size++] = (struct sock_filter){BPF_JMP | test, 0, skipped, value};
}

void fizz_pass_runtime(struct filter *filter) {
  uint64_t address = (uintptr_t)fizz_after_kernel;
  size_t offset = offsetof(struct seccomp_data, instruction_pointer);
  fizz_load_field(filter, offset);
  fizz_skip_unless(filter, BPF_JEQ, (uint32_t)address, 3);
  fizz_load_field(filter, offset + sizeof(uint32_t));
  fizz_skip_unless(filter, BPF_JEQ, address >> 32, 1);
  fizz_emit(filter, BPF_RET, SECCOMP_RET_ALLOW);
}

// The numbers of calls that are made in the way of another architecture mean something else.
void fizz_refuse_other_architectures(struct filter *filter) {
  fizz_load_field(filter, offsetof(struct seccomp_data, arch));
  fizz_skip_unless(filter, BPF_JEQ, ARCHITECTURE, 1);
  fizz_emit(filter, BPF_JMP | BPF_JA, 1);
  fizz_emit(filter, BPF_RET, SECCOMP_RET_KILL_PROCESS);
}

// From now on and for good, also in any child. The program is careless but not hostile, so the
// kernel need not slow it to guard against speculation.
bool fizz_install_filter(struct filter *filter) {
  return !sys_prctl(PR_SET_NO_NEW_PRIVS, 1) &&
         !syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                  &(struct sock_fprog){filter->size, filter->code});
}
