// Looks for input in every way that does not wait, while a second thread sends some now and then. It prints each change in what it finds, and when.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static struct sockaddr_in at = {AF_INET, 0x1010};
static int udp, pair[2], broken[2], isRaw;
static long began;
static pthread_t looker;

static long now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000 + t.tv_nsec - began;
}

// With an argument it makes its calls through syscall(2), where the lab cannot divert them.
#define CALL(name, ...) (isRaw ? syscall(SYS_##name, __VA_ARGS__) : name(__VA_ARGS__))
#define RECEIVE(fd) CALL(recvfrom, fd, data, sizeof data, 0, NULL, NULL)

#define LOOK(call) do { \
  static long last; \
  long found = (call); \
  if ((found = found < 0 ? -errno : found) != last) printf("%ld: %s gives %ld\n", now(), #call, last = found); \
} while (0)

static void handle(int signal) { CALL(write, pair[0], "s", 1); }

static void *sendSome(void *unused) {
  for (int i = 0;; i++) {
    usleep(3170);
    if (i % 2) sendto(udp, "ab", 2, 0, (void *)&at, sizeof at);
    if (i % 3) write(pair[1], "c", 1);
    if (i % 7 == 0) pthread_kill(looker, SIGUSR1);
  }
}

static long polled(int fd, short events) {
  struct pollfd both[] = {{pair[0], POLLIN, 77}, {fd, events, 77}};
  return CALL(poll, both, 2, 0) + 10 * both[0].revents + 1000 * both[1].revents;
}

static long selected(void) {
  fd_set set = {};
  FD_SET(udp, &set), FD_SET(pair[0], &set);
  long count = CALL(select, 64, &set, NULL, NULL, &(struct timeval){});
  return count + 10 * FD_ISSET(udp, &set) + 100 * FD_ISSET(pair[0], &set);
}

static long waited(int epoll, int most) {
  struct epoll_event events[2] = {};
  long count = CALL(epoll_pwait, epoll, events, most, 0, NULL);
  return count + 10 * events[0].data.fd + 1000 * events[1].data.fd;
}

int main(int count, char **args) {
  char data[9];
  struct msghdr message = {.msg_iov = &(struct iovec){data, sizeof data}, .msg_iovlen = 1};
  int epoll = epoll_create1(0);
  udp = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0), at.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  bind(udp, (void *)&at, sizeof at), socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair);
  epoll_ctl(epoll, EPOLL_CTL_ADD, udp, &(struct epoll_event){EPOLLIN, {.fd = udp}});
  epoll_ctl(epoll, EPOLL_CTL_ADD, pair[0], &(struct epoll_event){EPOLLIN, {.fd = pair[0]}});
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, broken), close(broken[1]), signal(SIGPIPE, handle);
  isRaw = count > 1;
  signal(SIGUSR1, handle), usleep(1), began = now(), looker = pthread_self();
  pthread_create(&(pthread_t){0}, NULL, sendSome, NULL);
  for (int i = 1; i <= 2000; i++) {
    LOOK(polled(udp, POLLIN));
    LOOK(selected());
    LOOK(waited(epoll, 2));
    LOOK(RECEIVE(udp));
    LOOK(CALL(recvmsg, pair[0], &message, 0));
    if (i % 100) continue;
    LOOK(polled(udp, POLLOUT));
    LOOK(polled(999, POLLIN));
    LOOK(waited(epoll, 0));
    LOOK(waited(udp, 1));
    LOOK(RECEIVE(epoll));
    LOOK(CALL(write, pair[1], "own", 3) + CALL(writev, pair[1], message.msg_iov, 1) + CALL(write, pair[0], "back", 4));
    LOOK(CALL(read, pair[1], data, 2) + CALL(read, pair[1], data, 2));
    LOOK(RECEIVE(pair[1]) + RECEIVE(pair[1]));
    LOOK(CALL(write, broken[0], "a", 1) + CALL(write, broken[0], "b", 1));
    LOOK(CALL(recvmsg, pair[0], &message, 0));
    fcntl(udp, F_SETFL, 0);
    LOOK(RECEIVE(udp));
    fcntl(udp, F_SETFL, O_NONBLOCK);
  }
  int zeros = open("/dev/zero", O_RDONLY);
  for (int i = 0; i < 25000; i++) CALL(read, zeros, data, 1); // so many take time, though they are about a file
  close(udp);
  LOOK(RECEIVE(udp));
  return printf("%ld\ndone\n", now()) < 0;
}
