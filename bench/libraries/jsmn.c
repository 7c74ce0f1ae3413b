// Counts the tokens of a JSON text, then parses it.
#include <stddef.h>
#include <stdint.h>

#define JSMN_STRICT
#define JSMN_PARENT_LINKS
#include <jsmn.h>

enum { kTokens = 256 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  jsmntok_t tokens[kTokens];
  jsmn_parser parser;
  jsmn_init(&parser);
  jsmn_parse(&parser, (const char *)data, size, NULL, 0);
  jsmn_init(&parser);
  jsmn_parse(&parser, (const char *)data, size, tokens, kTokens);
  return 0;
}
