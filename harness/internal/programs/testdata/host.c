// A server with one habit, good or bad, which its argument names. With no argument it is a client.
#include <netdb.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *volatile kept;

void *await_mail(void *unused) {
  for (;;) pause();
}

int main(int count, char **args) {
  struct addrinfo *address, hints = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  int s = socket(AF_INET, SOCK_STREAM, 0);
  if (getaddrinfo(count > 1 ? "0.0.0.0" : "server", "3000", &hints, &address)) return 1;
  if (count == 1) return usleep(100000), connect(s, address->ai_addr, address->ai_addrlen), pause();
  if (bind(s, address->ai_addr, address->ai_addrlen) || listen(s, 16)) return 1;
  for (;;) {
    pthread_t thread;
    int c = accept(s, NULL, NULL);
    if (!strcmp(args[1], "thread")) pthread_create(&thread, NULL, await_mail, NULL);
    if (!strcmp(args[1], "zombie") && !fork()) _exit(0);
    kept = malloc(32 << 10);
    if (strcmp(args[1], "memory")) free(kept);
    if (strcmp(args[1], "socket")) close(c);
  }
}
