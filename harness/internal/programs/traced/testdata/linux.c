// Each case prints what some system calls give. Linux itself is the judge of what they give in virtual time.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <poll.h>
#include <pthread.h>
#include <pty.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define SAY(call) do { errno = 0; long r = (long)(call); printf("%s = %ld %s\n", #call, r, r < 0 ? strerrorname_np(errno) : ""); } while (0)
#define IN_CHILD(code) ({ pid_t pid = fork(); if (!pid) { code; _exit(0); } pid; })
#define NAP usleep(10000)

static char big[1 << 20];
static volatile int handled;
static void handle(int signal) { handled++; }
static void catch(int signal, int flags) { sigaction(signal, &(struct sigaction){.sa_handler = handle, .sa_flags = flags}, NULL); }
static int statusOf(pid_t pid) { int status; while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {} return status; }
static sigset_t only(int signal) { sigset_t set; sigemptyset(&set); sigaddset(&set, signal); return set; }
static long drain(int fd) { long total = 0, n; while ((n = read(fd, big, 3000)) > 0) total += n; return total; }

// pester signals this process until it is killed, so that a signal is sure to meet a wait.
static pid_t pester(int signal) { return IN_CHILD(for (;;) { NAP; kill(getppid(), signal); }); }
static void end(pid_t pid) { kill(pid, SIGKILL); statusOf(pid); }

static void connected(int ends[2]) {
  struct sockaddr_in at = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  bind(listener, (void *)&at, sizeof at), listen(listener, 1), getsockname(listener, (void *)&at, &(socklen_t){sizeof at});
  connect(ends[0] = socket(AF_INET, SOCK_STREAM, 0), (void *)&at, sizeof at);
  ends[1] = accept(listener, NULL, NULL);
  close(listener);
}

static void largeWritesWait(void) {
  for (int kind = 0; kind < 3; kind++) {
    int ends[2];
    if (kind == 0) pipe(ends); else if (kind == 1) socketpair(AF_UNIX, SOCK_STREAM, 0, ends); else connected(ends);
    pid_t reader = IN_CHILD(close(ends[1]); NAP; _exit(drain(ends[0]) >> 20));
    SAY(writev(ends[1], (struct iovec[]){{big, sizeof big}, {big, sizeof big}, {big, sizeof big}}, 3));
    close(ends[0]), close(ends[1]);
    SAY(WEXITSTATUS(statusOf(reader)));
  }
}

static void readsWaitForAll(void) {
  for (int kind = 0; kind < 2; kind++) {
    int ends[2];
    if (kind) connected(ends); else socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    pid_t writer = IN_CHILD(write(ends[1], "ab", 2); NAP; write(ends[1], "cde", 3));
    close(ends[1]);
    SAY(recv(ends[0], big, 4, MSG_WAITALL));
    SAY(recv(ends[0], big, 4, MSG_WAITALL));
    statusOf(writer);
  }
}

static void signalsEndWaits(void) {
  int ends[2], tcp[2];
  pipe(ends), connected(tcp), catch(SIGUSR1, 0);
  pid_t pid = pester(SIGUSR1);
  struct timespec left;
  sem_t none;
  sem_init(&none, 0, 0);
  SAY(read(ends[0], big, 1));
  SAY(read(tcp[0], big, 1));
  SAY(poll(&(struct pollfd){tcp[0], POLLIN}, 1, -1));
  SAY(select(0, NULL, NULL, NULL, NULL));
  SAY(epoll_wait(epoll_create1(0), (void *)big, 1, -1));
  SAY(nanosleep(&(struct timespec){1000}, &left));
  SAY(left.tv_sec > 900 && left.tv_sec <= 1000);
  SAY(sem_wait(&none));
  SAY(waitpid(pid, NULL, 0));
  SAY(pause());
  catch(SIGUSR1, SA_RESTART);
  IN_CHILD(usleep(50000); write(tcp[1], "a", 1));
  SAY(read(tcp[0], big, 1));
  end(pid);
}

static void masksHoldSignals(void) {
  sigset_t usr = only(SIGUSR1), empty, now;
  sigemptyset(&empty), catch(SIGUSR1, 0), sigprocmask(SIG_BLOCK, &usr, NULL), raise(SIGUSR1);
  SAY(poll(NULL, 0, 5));
  SAY(ppoll(NULL, 0, NULL, &empty));
  SAY(handled);
  SAY((sigprocmask(0, NULL, &now), sigismember(&now, SIGUSR1)));
  SAY(sigtimedwait(&usr, NULL, &(struct timespec){0, 1000000}));
  int epoll = epoll_create1(0), fd = signalfd(-1, &usr, 0);
  epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN});
  pid_t pid = pester(SIGUSR1);
  SAY(epoll_wait(epoll, (void *)big, 1, -1));
  SAY(read(fd, big, 128));
  SAY(sigwaitinfo(&usr, NULL));
  SAY(sigsuspend(&empty));
  end(pid);
  IN_CHILD(); // its SIGCHLD is ignored
  SAY(usleep(20000));
}

static void aHandlerOutlivesTheCounter(void) {
  sigset_t all, now;
  sigfillset(&all), catch(SIGSEGV, 0), sigprocmask(SIG_BLOCK, &all, NULL);
  SAY(__builtin_ia32_rdtsc() > 0);
  SAY((sigprocmask(SIG_UNBLOCK, &all, &now), sigismember(&now, SIGSEGV)));
  SAY((raise(SIGSEGV), handled));
}

static void socketsLiveWhileAnyoneHasThem(void) {
  int tcp[2], unix_[2], passed;
  connected(tcp), socketpair(AF_UNIX, SOCK_DGRAM, 0, unix_);
  union { struct cmsghdr header; char room[CMSG_SPACE(sizeof(int))]; } control = {{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
  struct msghdr message = {.msg_iov = &(struct iovec){big, 1}, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  int copy = dup(tcp[1]);
  close(tcp[1]), memcpy(CMSG_DATA(&control.header), &copy, sizeof copy), sendmsg(unix_[0], &message, 0), close(copy);
  SAY(recv(tcp[0], big, 1, MSG_DONTWAIT));
  recvmsg(unix_[1], &message, 0), memcpy(&passed, CMSG_DATA(&control.header), sizeof passed);
  SAY(write(passed, "a", 1));
  dup2(unix_[0], passed);
  SAY(drain(tcp[0]));
  catch(SIGPIPE, 0);
  while (write(tcp[0], "a", 1) > 0 || errno != EPIPE) NAP;
  SAY(handled);
}

static void epollWatchesEveryKind(void) {
  int ends[2], tcp[2], inner = epoll_create1(0), outer = epoll_create1(0), event = eventfd(0, 0), timer = timerfd_create(CLOCK_REALTIME, 0);
  struct epoll_event got[4];
  pipe(ends), connected(tcp);
  int fds[] = {ends[0], tcp[0], event, timer};
  for (int i = 0; i < 4; i++) epoll_ctl(inner, EPOLL_CTL_ADD, fds[i], &(struct epoll_event){EPOLLIN | EPOLLET, {.u32 = i}});
  SAY(epoll_ctl(outer, EPOLL_CTL_ADD, inner, &(struct epoll_event){EPOLLIN}));
  SAY(epoll_ctl(outer, EPOLL_CTL_ADD, open("file", O_CREAT | O_RDWR, 0600), &(struct epoll_event){EPOLLIN}));
  for (int i = 0; i < 8; i++) {
    if (i % 4 == 3) read(timer, big, i == 7 ? 8 : 0), timerfd_settime(timer, 0, &(struct itimerspec){{0}, {0, 1000000}}, NULL);
    else write((int[]){ends[1], tcp[1], event}[i % 4], "\1\0\0\0\0\0\0\0", 8);
    SAY(epoll_wait(outer, got, 4, -1));
    SAY(epoll_wait(inner, got, 4, 0) * 10 + got[0].data.u32);
    SAY(epoll_wait(inner, got, 4, 0));
  }
  close(ends[1]);
  SAY((epoll_wait(inner, got, 4, -1), got[0].events));
}

static void *lockAndEnd(void *mutex) { return pthread_mutex_lock(mutex), NULL; }
static void *lockForANap(void *mutex) { return pthread_mutex_lock(mutex), NAP, pthread_mutex_unlock(mutex), NULL; }

static void locksAreHandedOn(void) {
  pthread_t thread;
  pthread_mutex_t mutex;
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind), pthread_mutexattr_setprotocol(&kind, PTHREAD_PRIO_INHERIT), pthread_mutex_init(&mutex, &kind);
  pthread_mutex_lock(&mutex), pthread_create(&thread, NULL, lockForANap, &mutex), NAP, pthread_mutex_unlock(&mutex);
  SAY(pthread_join(thread, NULL));
  pthread_mutexattr_init(&kind), pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST), pthread_mutex_init(&mutex, &kind);
  pthread_create(&thread, NULL, lockAndEnd, &mutex), pthread_join(thread, NULL);
  SAY(pthread_mutex_lock(&mutex) == EOWNERDEAD);

  int memory = memfd_create("shared", 0), set = semget(IPC_PRIVATE, 1, 0600), file = open("lock", O_CREAT | O_RDWR, 0600);
  ftruncate(memory, 4096), flock(file, LOCK_EX);
  sem_t *here = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0), *there = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  sem_init(here, 1, 0);
  SAY(semtimedop(set, &(struct sembuf){0, -1}, 1, &(struct timespec){0, 5000000}));
  IN_CHILD(NAP; sem_post(there); NAP; semop(set, &(struct sembuf){0, 1}, 1); NAP);
  close(file);
  SAY(sem_wait(here));
  SAY(semop(set, &(struct sembuf){0, -1}, 1));
  SAY(flock(open("lock", O_RDWR), LOCK_EX));
}

static void *runTrue(void *none) { return execlp("sh", "sh", "-c", "exit 7", NULL), NULL; }
static void *outlive(void *none) { return NAP, puts("the last thread"), NULL; }
static void *sleepOn(void *none) { return sleep(1000), NULL; }

static void processesEndInEveryWay(void) {
  pthread_t thread;
  pid_t pid;
  SAY(statusOf(IN_CHILD(pthread_create(&thread, NULL, runTrue, NULL); sleep(1000))));
  SAY(statusOf(IN_CHILD(pthread_create(&thread, NULL, outlive, NULL); pthread_exit(NULL))));
  SAY(statusOf(IN_CHILD(pthread_create(&thread, NULL, sleepOn, NULL); NAP; _exit(3))));
  SAY(statusOf(IN_CHILD(raise(SIGKILL))));
  for (int i = 0; i < 2; i++) {
    pid = IN_CHILD(pthread_create(&thread, NULL, sleepOn, NULL); sleep(1000));
    NAP, kill(pid, i ? SIGKILL : SIGTERM);
    SAY(statusOf(pid));
  }
  SAY(posix_spawnp(&pid, "no-such-program", NULL, NULL, (char *[]){"a", NULL}, environ));
  SAY(system("sleep 0.01 & (exit 2) | cat; wait; exit 4"));
  pthread_create(&thread, NULL, sleepOn, NULL), NAP, pthread_cancel(thread);
  SAY(pthread_join(thread, NULL));
  SAY(wait(NULL));
}

static void bothEndsOfAFIFOMeet(void) {
  mkfifo("fifo", 0600);
  for (int late = 0; late < 2; late++) {
    pid_t writer = IN_CHILD(if (late) NAP; write(open("fifo", O_WRONLY), "abc", 3));
    if (!late) NAP;
    int fd = open("fifo", O_RDONLY);
    SAY(drain(fd));
    close(fd), statusOf(writer);
  }
}

static void terminalsCarryAndEcho(void) {
  int master, slave;
  openpty(&master, &slave, NULL, NULL, NULL);
  pid_t pid = IN_CHILD(read(slave, big, 9); memset(big, 'x', 100000); write(slave, big, 100000));
  close(slave);
  SAY(write(master, "go\n", 3));
  SAY(drain(master));
  SAY(statusOf(pid));
  SAY(isatty(1) * 10 + isatty(0));
}

static void filesAreListedAndSent(void) {
  int tcp[2], count = 0, file = open("data", O_CREAT | O_RDWR, 0600);
  write(file, big, 5000), connected(tcp), mkdir("many", 0700);
  SAY(sendfile(tcp[0], file, &(off_t){1000}, 9000));
  for (int i = 0; i < 1500; i++) close(creat((sprintf(big, "many/a-rather-long-name-%d", i), big), 0600));
  DIR *folder = opendir("many");
  struct stat info;
  for (struct dirent *e; (e = readdir(folder));) count += !fstatat(dirfd(folder), e->d_name, &info, 0) && info.st_ino == e->d_ino && !unlinkat(dirfd(folder), e->d_name, 0);
  SAY(count);
  for (rewinddir(folder), count = 0; readdir(folder);) count++;
  SAY(count);
  SAY(write(tcp[0], NULL, 1));
  SAY(read(999, big, 1));
}

static void interfacesAreThere(void) {
  struct ifaddrs *all;
  struct ifreq list[4];
  struct ifconf request = {sizeof list, {.ifcu_req = list}};
  for (getifaddrs(&all); all; all = all->ifa_next)
    if (all->ifa_addr && all->ifa_addr->sa_family == AF_INET) printf("%s %s\n", all->ifa_name, inet_ntoa(((struct sockaddr_in *)all->ifa_addr)->sin_addr));
  SAY(ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCGIFCONF, &request) + request.ifc_len);
  SAY(!strcmp(if_indextoname(if_nametoindex(list[1].ifr_name), big), "eth0"));
}

int main(void) {
  void (*cases[])(void) = {
      largeWritesWait, readsWaitForAll, signalsEndWaits, masksHoldSignals, aHandlerOutlivesTheCounter, socketsLiveWhileAnyoneHasThem, epollWatchesEveryKind,
      locksAreHandedOn, processesEndInEveryWay, bothEndsOfAFIFOMeet, terminalsCarryAndEcho, filesAreListedAndSent, interfacesAreThere,
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) SAY(statusOf(IN_CHILD(cases[i]())));
  return puts("done") < 0;
}
