package scratch

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// base is the temporary folder, unless the programs that a run builds could not be started there.
func base() string {
	var stat unix.Statfs_t
	if unix.Statfs(os.TempDir(), &stat) == nil && stat.Flags&unix.ST_NOEXEC != 0 {
		if cache, err := os.UserCacheDir(); err == nil && os.MkdirAll(cache, 0o700) == nil {
			return cache
		}
	}
	return os.TempDir()
}

// removeAtDeath starts a janitor, which removes the folder when this process has gone.
// It tries twice, since programs may still be writing as they die.
func removeAtDeath(path string) (dismiss func()) {
	janitor := exec.Command("/bin/sh", "-c", `read _; [ ! -e "$0" ] || rm -rf "$0" || { sleep 1; chmod -R u+rwX "$0"; rm -rf "$0"; }`, path)
	janitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	alive, err := janitor.StdinPipe()
	if err != nil || janitor.Start() != nil {
		return func() {} // the next run sweeps
	}
	return func() {
		_ = alive.Close()
		_ = janitor.Wait()
	}
}
