package netsim

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// fdAlarm is a timerfd. On Linux an idle Go program sleeps in whole
// milliseconds, so its own timers are up to 1 ms late; a file that becomes
// readable wakes it at once.
type fdAlarm struct {
	fd    int
	file  *os.File
	count [8]byte
}

func newAlarm() alarm {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return newTimerAlarm()
	}
	return &fdAlarm{fd: fd, file: os.NewFile(uintptr(fd), "timerfd")}
}

func (a *fdAlarm) set(after time.Duration) {
	// Zero would turn the timer off. With an open timer and a positive time,
	// the call cannot fail.
	spec := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(max(after, 1)))}
	_ = unix.TimerfdSettime(a.fd, 0, &spec, nil)
}

func (a *fdAlarm) wait() bool {
	_, err := a.file.Read(a.count[:])
	return err == nil
}

func (a *fdAlarm) close() { _ = a.file.Close() }
