// Keeps a program that gets made-up arguments from changing anything but one folder. The kernel
// holds this process to that for good, and all that it starts.
//
// Landlock guards the contents and the names of files. base_confinement_calls.c forbids what
// Landlock does not cover, and root loses the powers that go beyond files.
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sys/prctl.h>

#include "base.h"

// The system's headers may be older than its kernel.
struct ruleset {
  uint64_t files, network, scopes;
};
enum { MAY_REFER = 1 << 13, MAY_TRUNCATE = 1 << 14, ONLY_OWN_SIGNALS = 1 << 1 };

enum {
  MAY_CHANGE = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
               LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
               LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |
               LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SYM,
  MAY_MAKE_DEVICES = LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK,
};

static bool allow(int rules, const char *path, uint64_t access) {
  struct landlock_path_beneath_attr rule = {access, sys_open(path, O_PATH)};
  bool allowed = !syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  sys_close(rule.parent_fd);
  return allowed;
}

static bool restrict_files(const char *folder, long version) {
  uint64_t changes = MAY_CHANGE;
  if (version >= LANDLOCK_WITH_REFER) changes |= MAY_REFER;
  if (version >= LANDLOCK_WITH_TRUNCATE) changes |= MAY_TRUNCATE;
  struct ruleset ruleset = {.files = changes | MAY_MAKE_DEVICES};
  if (version >= LANDLOCK_WITH_SIGNALS) ruleset.scopes = ONLY_OWN_SIGNALS;
  int rules = (int)syscall(SYS_landlock_create_ruleset, &ruleset, sizeof ruleset, 0);
  bool restricted = rules >= 0 && allow(rules, folder, changes) &&
                    allow(rules, "/dev/null", LANDLOCK_ACCESS_FS_WRITE_FILE) &&
                    !syscall(SYS_landlock_restrict_self, rules, 0);
  sys_close(rules);
  return restricted;
}

// Root goes on reading every file, but can no longer mount, set the clock or load a module.
static bool drop_powers(void) {
  struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {0};
  struct __user_cap_data_struct kept[_LINUX_CAPABILITY_U32S_3] = {0};
  if (syscall(SYS_capget, &header, held)) return false;
  kept[0].permitted = kept[0].effective = held[0].effective & 1 << CAP_DAC_OVERRIDE;
  return !syscall(SYS_capset, &header, kept);
}

// Landlock does not look at files that are open already, as a shell may have left them to fizz.
static bool close_inherited(void) {
  return !syscall(SYS_close_range, STDERR_FILENO + 1, INPUT_FD - 1, 0) &&
         !syscall(SYS_close_range, FIRST_FREE_FD, ~0U, 0);
}

// Ends the process if it cannot be confined.
void fizz_confine(const char *folder) {
  long version = syscall(SYS_landlock_create_ruleset, NULL, 0L, LANDLOCK_CREATE_RULESET_VERSION);
  if (version < 1 || sys_prctl(PR_SET_NO_NEW_PRIVS, 1) || !close_inherited() ||
      !restrict_files(folder, version) || !drop_powers() || !fizz_forbid_calls(version))
    fizz_fail(
        "fizz runtime: cannot confine the target, so --input-args is not safe here; allow Landlock "
        "and seccomp in this container, or use a virtual machine");
}
