// Correct code of the kinds that fizz unit must drive. No function here has a finding.
#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CAPACITY = 40 };

typedef struct {
  uint8_t data[CAPACITY];
  unsigned head, count;
} ring;

void ring_init(ring *r) { r->head = r->count = 0; }

bool ring_put(ring *r, uint8_t byte) {
  if (r->count == CAPACITY) return false;
  r->data[(r->head + r->count++) % CAPACITY] = byte;
  return true;
}

bool ring_get(ring *r, uint8_t *out) {
  if (r->count == 0) return false;
  *out = r->data[r->head];
  r->head = (r->head + 1) % CAPACITY;
  r->count--;
  return true;
}

struct node {
  struct node *next;
  int value;
};

int count_matches(const struct node *list, bool (*matches)(int)) {
  int count = 0;
  for (; list; list = list->next)
    if (matches(list->value)) count++;
  return count;
}

static struct node *waiting;

int dequeue(void) {
  struct node *first = waiting;
  if (!first) return -1;
  waiting = first->next;
  return first->value;
}

enum shape { CIRCLE, BOX };

struct figure {
  enum shape shape;
  unsigned filled : 1, layer : 3;
  union {
    float radius;
    short side;
  };
};

double area(struct figure f) {
  if (!f.filled || f.layer == 5) return 0;
  return f.shape == CIRCLE ? 3.0 * f.radius * f.radius : f.side * f.side;
}

unsigned checksum(const uint8_t *data, size_t length) {
  unsigned sum = 0;
  for (size_t i = 0; i < length; i++) sum = sum * 31 + data[i];
  return sum;
}

void to_hex(const uint8_t id[4], char *out) {
  for (int i = 0; i < 8; i++) out[i] = "0123456789abcdef"[id[i / 2] >> (i % 2 ? 0 : 4) & 15];
  out[8] = 0;
}

char *argument_of(const char *line) {
  if (strncmp(line, "SET \"?\?/", 8) != 0) return NULL;
  return strdup(line + 8);
}

int share(int parts) {
  assert(parts > 0);
  return 100 / parts;
}

static int threshold = 10;

int ticket(unsigned char wanted) {
  static unsigned char issued;
  return wanted > threshold ? ++issued : 0;
}

int wipe(const char *path) {
  if (remove(path) == 0) return printf("removed %s\n", path);
  return system("touch was-run");
}

// These two have names that a test file would use.
#define CHECK_INT(x) ((x) > 0)
int result;

int first_byte(FILE *file) {
  char line[4];
  return fgets(line, sizeof line, file) ? CHECK_INT(result) : -1;
}

extern struct port { volatile uint32_t status, data; } *const UART, *spare;
extern const unsigned char prescaler;

bool transmit(uint8_t byte) {
  if (!(UART->status & 0x80)) return false;
  UART->data = byte;
  return true;
}

unsigned spare_rate(void) { return spare->data > 9 ? spare->data : 0; }

int scaled(uint8_t rate) { return (rate & 1) * 100 / (prescaler + rate); }

int bus_read(uint8_t *to, size_t size);

int temperature(void) {
  uint8_t reply[2];
  return bus_read(reply, sizeof reply) == 0 && reply[0] < 200 ? reply[0] + reply[1] : -1;
}

char nth(const char *text, unsigned position) { return *(text + position); }

typedef struct {
  uint8_t *cells;
  size_t size, next;
} history;

void history_init(history *h, uint8_t *cells, size_t size) { *h = (history){cells, size, 0}; }

void history_add(history *h, uint8_t byte) { h->cells[h->next++ % h->size] = byte; }

int larger(a, b)
short a, b;
{ return a > b ? a : b; }

int first_of(int count, ...) { return count; }
