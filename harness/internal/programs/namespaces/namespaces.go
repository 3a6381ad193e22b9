//go:build linux

package namespaces

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// User is the id of a peer's user and group. Outside it is the lab's own user, but it has none of root's powers.
const User = 1000

// Attr starts the first process of a machine. That has the powers to call [Enter], and must drop them before it starts a program.
func Attr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNET | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: User, HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: User, HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_RAW, unix.CAP_NET_BIND_SERVICE},
	}
}

// Denied explains a failure to make or set up namespaces.
func Denied(cause error) error {
	return fmt.Errorf(`this machine does not let the lab make namespaces (%w).
A program gets a network of its own in an unprivileged user namespace, and never uses the machine's. To allow that:
  in Docker:              docker run --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined
  on Ubuntu 24.04 and up: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
  elsewhere:              sudo sysctl user.max_user_namespaces=15000, and kernel.unprivileged_userns_clone=1 if there is such a setting`, cause)
}
