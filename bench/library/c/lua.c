// Compiles a chunk of Lua source. It opens no library, and never runs the chunk.
#include <stddef.h>
#include <stdint.h>

// As in lua.h and lauxlib.h, which are not there when this file is linted.
typedef struct lua_State lua_State;
lua_State *luaL_newstate(void);
int luaL_loadbufferx(lua_State *state, const char *text, size_t size, const char *name,
                     const char *mode);
void lua_close(lua_State *state);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  lua_State *state = luaL_newstate();
  if (!state) return 0;
  // Only text, since Lua does not check binary chunks.
  luaL_loadbufferx(state, (const char *)data, size, "input", "t");
  lua_close(state);
  return 0;
}
