// Stands in for every lookup that libpcap makes, so that no name in a filter reaches a resolver.
// Each finds nothing.
#include <netdb.h>
#include <netinet/ether.h>
#include <stddef.h>

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **result) {
  return EAI_NONAME;
}

struct hostent *gethostbyname(const char *name) {
  return NULL;
}

int getnetbyname_r(const char *name, struct netent *entry, char *buffer, size_t size,
                   struct netent **result, int *error) {
  *result = NULL;
  return 0;
}

int getprotobyname_r(const char *name, struct protoent *entry, char *buffer, size_t size,
                     struct protoent **result) {
  *result = NULL;
  return 0;
}

int ether_hostton(const char *name, struct ether_addr *address) { return -1; }

int socket(int domain, int type, int protocol) { return -1; }
