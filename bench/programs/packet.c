// A binary format: magic number, typed records and a checksum.
// The error needs a login with the right key, then a write past the end of the window.
extern unsigned char __VERIFIER_nondet_uchar(void);
extern void reach_error(void);

enum { PING = 1, LOGIN = 0x21, SEEK = 0x42, WRITE = 0x77, WINDOW = 600 };

static unsigned char body[48];
static unsigned offset;
static int logged_in, pings;

static unsigned read_number(const unsigned char *bytes, int size) {
  unsigned value = 0;
  for (int i = 0; i < size; i++) value = value << 8 | bytes[i];
  return value;
}

static int handle(int type, const unsigned char *data, int size) {
  switch (type) {
    case PING:
      return ++pings < 4;
    case LOGIN:
      if (size == 4 && read_number(data, 4) == 0x5ec2e7a1) logged_in = 1;
      return logged_in;
    case SEEK:
      if (size != 2 || read_number(data, 2) >= WINDOW) return 0;
      offset = read_number(data, 2);
      return 1;
    case WRITE:
      if (!logged_in) return 0;
      if (offset + size > WINDOW) reach_error();
      offset += size;
      return 1;
    default:
      return 0;
  }
}

int main(void) {
  unsigned char head[6];
  for (int i = 0; i < 6; i++) head[i] = __VERIFIER_nondet_uchar();
  if (read_number(head, 4) != 0x504b5431) return 1;
  int size = head[4];
  if (size > (int)sizeof body) return 1;
  unsigned char sum = 0;
  for (int i = 0; i < size; i++) {
    body[i] = __VERIFIER_nondet_uchar();
    sum += body[i];
  }
  if (sum != head[5]) return 1;
  for (int at = 0; at + 2 <= size; at += 2 + body[at + 1]) {
    if (at + 2 + body[at + 1] > size) return 1;
    if (!handle(body[at], body + at + 2, body[at + 1])) return 1;
  }
  return 0;
}
