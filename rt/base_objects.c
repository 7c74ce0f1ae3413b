// Which loaded file an address belongs to, and the instrumented libraries that dlopen brings.
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "base.h"

// A static program gets no warning from the linker.
#pragma weak dlopen

static int find_object(struct dl_phdr_info *info, size_t size, void *found) {
  struct object *object = found, each = {object->address, info->dlpi_addr, 0, info->dlpi_name};
  bool holds = false;
  for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
       part++) {
    if (part->p_type != PT_LOAD) continue;
    holds |= each.address - each.base - part->p_vaddr < part->p_memsz;
    each.end = each.base + part->p_vaddr + part->p_memsz;
  }
  if (holds) *object = each;
  return holds;
}

struct object fizz_object_at(uintptr_t address) {
  struct object object = {.address = address};
  dl_iterate_phdr(find_object, &object);
  return object;
}

static void load_for_good(const char *path, int flags) {
  if (dlopen && *path) dlopen(path, RTLD_LAZY | RTLD_NODELETE | flags);
}

// The runtime points into the module's library, so dlclose must not unload it.
void fizz_pin_library(const struct fizz_module *module) {
  const char *name = fizz_object_at((uintptr_t)module).name;
  if (name) load_for_good(name, RTLD_NOLOAD);
}

void fizz_preload_libraries(const struct state *s) {
  for (const char *path = s->region->libraries; *path; path += strlen(path) + 1)
    load_for_good(path, 0);
}

// The module comes too late for slots, so the server must start afresh with its library. One that
// is listed could not be loaded ahead of the program; it runs uncounted.
void fizz_report_library(struct state *s, const struct fizz_module *module) {
  char path[PATH_MAX];
  const char *name = fizz_object_at((uintptr_t)module).name;
  if (!s->setup.wants_libraries || !name || !realpath(name, path)) return;
  for (const char *listed = s->region->libraries; *listed; listed += strlen(listed) + 1)
    if (!strcmp(listed, path)) return;
  memcpy(s->region->new_library, path, strlen(path) + 1);
  s->finished = true;
  sys_exit(0);
}
