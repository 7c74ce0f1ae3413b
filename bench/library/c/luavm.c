// Compiles and runs a chunk of Lua source, with the libraries that cannot leave the process.
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// As in Lua's headers, which are not there when this file is linted.
typedef struct lua_State lua_State;
typedef int library_opener(lua_State *state);
lua_State *lua_newstate(void *(*allocator)(void *, void *, size_t, size_t), void *context);
library_opener luaopen_base, luaopen_coroutine, luaopen_string, luaopen_table, luaopen_utf8;
void luaL_requiref(lua_State *state, const char *name, library_opener *open, int global);
int luaL_loadbufferx(lua_State *state, const char *text, size_t size, const char *name,
                     const char *mode);
int lua_pcallk(lua_State *state, int arguments, int results, int handler, intptr_t context,
               void *continuation);
void lua_sethook(lua_State *state, void (*hook)(lua_State *, void *), int mask, int count);
int luaL_error(lua_State *state, const char *format, ...);
void lua_settop(lua_State *state, int index);
void lua_pushnil(lua_State *state);
void lua_setglobal(lua_State *state, const char *name);
void lua_close(lua_State *state);

enum { COUNT_MASK = 8, MAX_INSTRUCTIONS = 2000, MAX_BLOCK = 1 << 16 };

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
  (void)context;
  (void)old_size;
  if (size > MAX_BLOCK) return NULL;
  if (size > 0) return realloc(block, size);
  free(block);
  return NULL;
}

// From now on it comes at every instruction, so that a chunk cannot catch the error and go on.
static void stop(lua_State *state, void *event) {
  (void)event;
  lua_sethook(state, stop, COUNT_MASK, 1);
  luaL_error(state, "too long");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  lua_State *state = lua_newstate(allocate, NULL);
  if (!state) return 0;
  // Only text, since Lua does not check binary chunks.
  if (luaL_loadbufferx(state, (const char *)data, size, "input", "t") == 0) {
    luaL_requiref(state, "_G", luaopen_base, 1);
    luaL_requiref(state, "coroutine", luaopen_coroutine, 1);
    luaL_requiref(state, "string", luaopen_string, 1);
    luaL_requiref(state, "table", luaopen_table, 1);
    luaL_requiref(state, "utf8", luaopen_utf8, 1);
    lua_settop(state, 1);  // leaves the chunk
    static const char *const unsafe[] = {"dofile", "loadfile", "load", "print"};
    for (size_t i = 0; i < sizeof unsafe / sizeof *unsafe; i++) {
      lua_pushnil(state);
      lua_setglobal(state, unsafe[i]);
    }
    lua_sethook(state, stop, COUNT_MASK, MAX_INSTRUCTIONS);
    lua_pcallk(state, 0, 0, 0, 0, NULL);
  }
  lua_close(state);
  return 0;
}
