//go:build linux

package realtime

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// openTerminal makes a terminal that passes on what a program writes, unchanged.
func openTerminal() (ours, theirs *os.File, err error) {
	if ours, err = os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0); err != nil {
		return nil, nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	err = withFd(ours, func(fd int) error {
		if err := unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0); err != nil {
			return err
		}
		modes, err := unix.IoctlGetTermios(fd, unix.TCGETS)
		if err != nil {
			return err
		}
		modes.Oflag &^= unix.OPOST // which would add a carriage return to each line
		// It is wide, so that a program that wraps its lines seldom does.
		err = errors.Join(unix.IoctlSetTermios(fd, unix.TCSETS, modes), unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 50, Col: 500}))
		if err != nil {
			return err
		}
		peer, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), unix.TIOCGPTPEER, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC)
		if errno != 0 {
			return errno
		}
		theirs = os.NewFile(peer, "a terminal")
		return nil
	})
	if err != nil {
		_ = ours.Close()
		return nil, nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	return ours, theirs, nil
}

// takeOverflow is how many packets the wire has had no room for, since it was last asked.
func takeOverflow(wire *os.File) (dropped uint64) {
	_ = withFd(wire, func(fd int) error { // it fails only once the wire is closed
		stats, err := unix.GetsockoptTpacketStats(fd, unix.SOL_PACKET, unix.PACKET_STATISTICS)
		if err == nil {
			dropped = uint64(stats.Drops)
		}
		return err
	})
	return dropped
}
