// Tells the sink, over UDP, of all that may differ between two runs of a C program.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "wire.h"

#define MS 1000000L
#define SAY(format, ...) MUST(dprintf(wire, format "\n", __VA_ARGS__) > 0)

static int wire;
static long began;

static long now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1000000 + t.tv_nsec / 1000;
}

// Tells how many microseconds a part took, and begins the next.
static void took(const char *part) {
	SAY("%s %ld", part, now() - began);
	began = now();
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char turns[21];
static int taken;

static void *take_turns(void *name) {
	for (int i = 0; i < 5; i++) {
		usleep(10000);
		pthread_mutex_lock(&lock);
		turns[taken++] = *(char *)name;
		pthread_mutex_unlock(&lock);
	}
	return NULL;
}

static void threads(void) {
	pthread_t all[4];
	for (int i = 0; i < 4; i++) MUST(pthread_create(&all[i], NULL, take_turns, &"abcd"[i]) == 0);
	for (int i = 0; i < 4; i++) pthread_join(all[i], NULL);
	SAY("threads %s", turns);
}

static volatile sig_atomic_t caught;

static void note(int number) { caught = number; }

// Signals are blocked everywhere but here, so that none comes before the wait for it.
static void await(int number) {
	sigset_t others;
	sigfillset(&others);
	sigdelset(&others, number);
	caught = 0;
	sigsuspend(&others);
	MUST(caught == number);
}

static void timers(void) {
	began = now();
	int fd = timerfd_create(CLOCK_MONOTONIC, 0);
	MUST(timerfd_settime(fd, 0, &(struct itimerspec){{0, 100 * MS}, {0, 100 * MS}}, NULL) == 0);
	for (uint64_t total = 0, count; total < 3; total += count) MUST(read(fd, &count, sizeof count) == sizeof count);
	close(fd);
	took("timerfd");

	MUST(setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 300000}}, NULL) == 0);
	await(SIGALRM);
	took("setitimer");

	alarm(1);
	await(SIGALRM);
	took("alarm");

	timer_t timer;
	MUST(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR2}, &timer) == 0);
	MUST(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 300 * MS}}, NULL) == 0);
	await(SIGUSR2);
	took("timer_create");
}

static void timeouts(void) {
	sem_t never;
	struct timespec end;
	sem_init(&never, 0, 0);
	clock_gettime(CLOCK_REALTIME, &end);
	end.tv_nsec += 300 * MS;
	end.tv_sec += end.tv_nsec / (1000 * MS);
	end.tv_nsec %= 1000 * MS;
	MUST(sem_timedwait(&never, &end) < 0 && errno == ETIMEDOUT);
	took("semaphore");

	char byte;
	MUST(setsockopt(wire, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 300000}, sizeof(struct timeval)) == 0);
	MUST(recv(wire, &byte, 1, 0) < 0 && errno == EAGAIN);
	took("rcvtimeo");
}

static void child(void) {
	int ends[2], status;
	MUST(pipe(ends) == 0);
	pid_t pid = fork();
	MUST(pid >= 0);
	if (pid == 0) {
		usleep(300000);
		dprintf(ends[1], "%d at %ld", getpid(), now());
		kill(getppid(), SIGUSR1);
		_exit(7);
	}
	close(ends[1]);
	char text[64] = "";
	MUST(read(ends[0], text, sizeof text - 1) > 0);
	await(SIGUSR1);
	took("signal");
	MUST(waitpid(pid, &status, 0) == pid && WEXITSTATUS(status) == 7);
	SAY("child %s", text);
}

static void chance(void) {
	uint64_t call, device;
	MUST(getrandom(&call, sizeof call, 0) == sizeof call);
	MUST(read(open("/dev/urandom", O_RDONLY), &device, sizeof device) == sizeof device);
	SAY("random %lu %lu %lu", call, device, *(uint64_t *)getauxval(AT_RANDOM));
	SAY("order %p %p %p %p", (void *)&call, malloc(16), malloc(1 << 20), (void *)chance);
}

int main(void) {
	wire = dial_sink();
	sigset_t blocked;
	sigemptyset(&blocked);
	for (int *number = (int[]){SIGALRM, SIGUSR1, SIGUSR2, 0}; *number; number++) {
		signal(*number, note);
		sigaddset(&blocked, *number);
	}
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	threads();
	timers();
	timeouts();
	child();
	chance();
	puts("done");
}
