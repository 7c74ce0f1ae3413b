// Finds the libraries that a program names relative to the folder that fizz was started in. The
// pass sends each name here, and leaves the call to the program: its place decides the search.
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "hooks.h"

#pragma weak dladdr1
#pragma weak dlinfo

// Returns NULL if there is no such file. The path lasts until the thread's next call.
static const char *find_in(const char *folder, const char *name) {
  static _Thread_local __attribute__((tls_model("initial-exec"))) char *path;
  if (!path) path = fizz_map(0, PATH_MAX, MAP_PRIVATE);
  int size = snprintf(path, PATH_MAX, "%s/%s/%s", *folder == '/' ? "" : fizz_home, folder, name);
  return size < PATH_MAX && !access(path, F_OK) ? path : NULL;
}

// The loader finds the name by itself, unless a relative rpath is the first to have it.
static const char *search(const char *name, uintptr_t caller) {
  Dl_info symbol;
  void *object;
  Dl_serinfo needed;
  if (!dladdr1 || !dlinfo || !dladdr1((void *)caller, &symbol, &object, RTLD_DL_LINKMAP) ||
      dlinfo(object, RTLD_DI_SERINFOSIZE, &needed))
    return NULL;
  Dl_serinfo *folders = __builtin_alloca(sizeof needed + needed.dls_size);
  *folders = needed;
  if (dlinfo(object, RTLD_DI_SERINFO, folders)) return NULL;
  const Dl_serpath *each = folders->dls_serpath;
  for (unsigned i = 0; i < needed.dls_cnt; i++, each++) {
    const char *path = find_in(each->dls_name, name);
    if (path) return *each->dls_name == '/' ? NULL : path;
  }
  return NULL;
}

const char *__fizz_library_path(const char *name) {
  if (!fizz_home || !name || !*name || *name == '/') return name;
  const char *path = NULL;
  if (!strchr(name, '/'))
    path = search(name, CALLER());
  else if (access(name, F_OK))
    path = find_in(".", name);
  return path ? path : name;
}
