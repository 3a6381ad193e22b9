// Each argument is a way to misbehave.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static volatile int flag;
static char text[1 << 16];

__attribute__((noinline)) void wait_for_flag(void) { while (!flag) {} }

int main(int count, char **args) {
  const char *way = args[1];
  if (!strcmp(way, "spin")) wait_for_flag();
  if (!strcmp(way, "fork")) for (;;) fork();
  if (!strcmp(way, "zombies")) while (fork()) {}
  if (!strcmp(way, "flood")) for (memset(text, 'x', sizeof text - 1);;) puts(text);
  if (!strcmp(way, "stop")) raise(SIGSTOP);
  if (!strcmp(way, "kill")) pthread_create(&(pthread_t){0}, NULL, (void *)pause, NULL), usleep(1), raise(SIGKILL);
  if (!strcmp(way, "crash")) *(volatile int *)0 = 1;
  if (!strcmp(way, "memory")) for (;;) memset(malloc(1 << 28), flag + 1, 1 << 28), usleep(1);
  if (!strcmp(way, "ring") && syscall(SYS_io_uring_setup, 1, text) < 0) return perror("io_uring_setup"), 1;
  if (!strcmp(way, "device") && open("/dev/dri/card0", O_RDWR) < 0) return perror("/dev/dri/card0"), 1;
  if (!strcmp(way, "busy")) { // each of these ends only if time passes
    int udp = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    for (time_t end = time(NULL) + 2; time(NULL) < end;) {}
    for (time_t end = time(NULL) + 2; time(NULL) < end;) recv(udp, text, 1, 0);
    if (!fork()) return usleep(50000), creat("flag", 0600) < 0;
    while (open("flag", O_RDONLY) < 0) {}
    for (unsigned long long end = __builtin_ia32_rdtsc() + 100000000; __builtin_ia32_rdtsc() < end;) {}
    return puts("done") < 0;
  }
  if (!strcmp(way, "addresses")) printf("%p %p %p\ndone\n", &way, malloc(1), puts);
  if (!strcmp(way, "knock")) { // at a port of the lab's own loopback
    struct sockaddr_in at = {AF_INET, htons(atoi(args[2])), {htonl(INADDR_LOOPBACK)}};
    connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&at, sizeof at);
    return perror("connect"), 0;
  }
  return 0;
}
