//go:build linux && amd64

package traced

import "golang.org/x/sys/unix"

// harmless are the system calls that Linux makes unseen: they cannot wait or wake, and see nothing that varies.
// A new thread is seen by its own kind of stop.
var harmless = []uint32{
	unix.SYS_BRK, unix.SYS_MUNMAP, unix.SYS_MPROTECT, unix.SYS_MREMAP, unix.SYS_MADVISE, unix.SYS_MLOCK, unix.SYS_MLOCK2, unix.SYS_MUNLOCK,
	unix.SYS_MLOCKALL, unix.SYS_MUNLOCKALL, unix.SYS_MEMBARRIER, unix.SYS_MSEAL, unix.SYS_PKEY_ALLOC, unix.SYS_PKEY_FREE, unix.SYS_PKEY_MPROTECT,
	unix.SYS_GET_MEMPOLICY, unix.SYS_SET_MEMPOLICY, unix.SYS_MBIND, unix.SYS_MEMFD_CREATE, unix.SYS_PROCESS_VM_READV,
	unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMDT, unix.SYS_SHMCTL, unix.SYS_SEMGET, unix.SYS_SEMCTL, unix.SYS_MSGGET, unix.SYS_MSGCTL,
	unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_RT_SIGPENDING, unix.SYS_SIGALTSTACK, unix.SYS_SIGNALFD, unix.SYS_SIGNALFD4,
	unix.SYS_CLONE, unix.SYS_CLONE3, unix.SYS_FORK, unix.SYS_VFORK, unix.SYS_PIDFD_OPEN,
	unix.SYS_ARCH_PRCTL, unix.SYS_SET_TID_ADDRESS, unix.SYS_SET_ROBUST_LIST, unix.SYS_GET_ROBUST_LIST, unix.SYS_MODIFY_LDT, unix.SYS_PERSONALITY, unix.SYS_UNAME,
	unix.SYS_GETPID, unix.SYS_GETPPID, unix.SYS_GETTID, unix.SYS_GETPGID, unix.SYS_GETPGRP, unix.SYS_GETSID, unix.SYS_SETPGID, unix.SYS_SETSID,
	unix.SYS_GETUID, unix.SYS_GETEUID, unix.SYS_GETGID, unix.SYS_GETEGID, unix.SYS_GETRESUID, unix.SYS_GETRESGID, unix.SYS_CAPGET, unix.SYS_CAPSET,
	unix.SYS_SETUID, unix.SYS_SETGID, unix.SYS_SETREUID, unix.SYS_SETREGID, unix.SYS_SETRESUID, unix.SYS_SETRESGID, unix.SYS_SETGROUPS, unix.SYS_SETFSUID, unix.SYS_SETFSGID,
	unix.SYS_UNSHARE, unix.SYS_CHROOT, unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_GETRLIMIT, unix.SYS_SETRLIMIT, unix.SYS_PRLIMIT64,
	unix.SYS_SCHED_GETPARAM, unix.SYS_SCHED_GETSCHEDULER, unix.SYS_SCHED_GET_PRIORITY_MAX, unix.SYS_SCHED_GET_PRIORITY_MIN, unix.SYS_SCHED_GETATTR, unix.SYS_IOPRIO_GET,
	unix.SYS_DUP, unix.SYS_PIPE, unix.SYS_PIPE2, unix.SYS_SOCKETPAIR, unix.SYS_EVENTFD, unix.SYS_EVENTFD2,
	unix.SYS_INOTIFY_INIT, unix.SYS_INOTIFY_INIT1, unix.SYS_INOTIFY_ADD_WATCH, unix.SYS_INOTIFY_RM_WATCH,
	unix.SYS_LSEEK, unix.SYS_ACCESS, unix.SYS_FACCESSAT, unix.SYS_FACCESSAT2, unix.SYS_READLINK, unix.SYS_READLINKAT, unix.SYS_GETCWD, unix.SYS_CHDIR, unix.SYS_FCHDIR,
	unix.SYS_UMASK, unix.SYS_CHMOD, unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_CHOWN, unix.SYS_FCHOWN, unix.SYS_LCHOWN, unix.SYS_FCHOWNAT,
	unix.SYS_GETXATTR, unix.SYS_LGETXATTR, unix.SYS_FGETXATTR, unix.SYS_LISTXATTR, unix.SYS_LLISTXATTR, unix.SYS_FLISTXATTR,
	unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR,
}

// needless succeed and do nothing, since they only ask for speed.
var needless = []uint32{
	unix.SYS_SYNC_FILE_RANGE, unix.SYS_FADVISE64, unix.SYS_READAHEAD,
	unix.SYS_SCHED_SETAFFINITY, unix.SYS_SCHED_SETSCHEDULER, unix.SYS_SCHED_SETPARAM, unix.SYS_SCHED_SETATTR, unix.SYS_SETPRIORITY, unix.SYS_IOPRIO_SET,
}

// missing fail as on an older Linux, where every program knows another way.
var missing = []uint32{
	unix.SYS_RSEQ, unix.SYS_OPENAT2, unix.SYS_SECCOMP, unix.SYS_FUTEX_WAITV, unix.SYS_SPLICE, unix.SYS_TEE, unix.SYS_VMSPLICE, unix.SYS_COPY_FILE_RANGE,
	unix.SYS_LANDLOCK_CREATE_RULESET, unix.SYS_NAME_TO_HANDLE_AT,
}

// passable are those that the shortcut may leave to Linux.
var passable = []uint32{unix.SYS_RECVMSG, unix.SYS_READ, unix.SYS_WRITE, unix.SYS_WRITEV, unix.SYS_SENDTO, unix.SYS_SENDMSG, unix.SYS_RECVFROM}

// filter stops a thread at every other call.
func filter() []unix.SockFilter {
	const number, arch, firstArgument = 0, 4, 16
	read := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	end := func(verdict uint32) unix.SockFilter { return unix.SockFilter{Code: unix.BPF_RET, K: verdict} }
	jump := func(test uint16, value uint32, ifSo, ifNot uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test, K: value, Jt: ifSo, Jf: ifNot}
	}
	program := []unix.SockFilter{read(arch), jump(unix.BPF_JEQ, unix.AUDIT_ARCH_X86_64, 1, 0), end(unix.SECCOMP_RET_KILL_PROCESS), read(number)}
	for _, call := range passable {
		program = append(program, jump(unix.BPF_JEQ, call, 0, 4),
			read(firstArgument+4), jump(unix.BPF_JEQ, unseen, 0, 1), end(unix.SECCOMP_RET_ALLOW), end(unix.SECCOMP_RET_TRACE))
	}
	// The commonest stops come first.
	for _, kind := range []struct {
		calls   []uint32
		verdict uint32
	}{
		{[]uint32{unix.SYS_FUTEX, unix.SYS_POLL, unix.SYS_EPOLL_WAIT}, unix.SECCOMP_RET_TRACE},
		{harmless, unix.SECCOMP_RET_ALLOW}, {needless, unix.SECCOMP_RET_ERRNO}, {missing, unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
	} {
		for _, call := range kind.calls {
			program = append(program, jump(unix.BPF_JEQ, call, 0, 1), end(kind.verdict))
		}
	}
	// Of handlers, only those for the lab's traps are seen.
	program = append(program, jump(unix.BPF_JEQ, unix.SYS_RT_SIGACTION, 0, 5),
		read(firstArgument), jump(unix.BPF_JEQ, uint32(unix.SIGSEGV), 2, 0), jump(unix.BPF_JEQ, uint32(unix.SIGILL), 1, 0),
		end(unix.SECCOMP_RET_ALLOW), end(unix.SECCOMP_RET_TRACE))
	// An msync that does not wait does nothing. Xvfb makes one whenever it comes to rest.
	program = append(program, jump(unix.BPF_JEQ, unix.SYS_MSYNC, 0, 4),
		read(firstArgument+2*8), jump(unix.BPF_JSET, unix.MS_SYNC, 1, 0), end(unix.SECCOMP_RET_ALLOW), end(unix.SECCOMP_RET_TRACE))
	// Of mappings, only those of a file's code are seen.
	return append(program, jump(unix.BPF_JEQ, unix.SYS_MMAP, 0, 5),
		read(firstArgument+2*8), jump(unix.BPF_JSET, unix.PROT_EXEC, 0, 2), read(firstArgument+3*8), jump(unix.BPF_JSET, unix.MAP_ANONYMOUS, 0, 1),
		end(unix.SECCOMP_RET_ALLOW), end(unix.SECCOMP_RET_TRACE))
}
