// Package traced runs any Linux program, unmodified, in virtual time. It needs amd64, and no root.
//
// A peer is a machine with namespaces of its own, and the lab traces every thread in it
// with ptrace. One thread runs at a time. A seccomp filter stops it at each system call that
// can wait, wake another thread, or see time, chance or the machine that the lab is on. The commonest
// of those take a shortcut in the program's own memory, where that does the same as a stop.
//
// No thread ever sleeps in Linux. One that would is left at its stop, and its call is served
// again when something that it waits for may have changed. So the lab always knows who can
// run, and nothing happens behind its back. It answers futexes, sleeps, timers, poll and epoll
// by itself, and Internet sockets from package kernel. Pipes, Unix sockets, signals, files and
// processes are Linux's own.
//
// A screen is an Xvfb that is traced in the same machine.
package traced
