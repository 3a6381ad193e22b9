//go:build linux

package virtual

import (
	"os"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
)

func TestFilesOfOneSortHaveOneOrigin(t *testing.T) {
	for target, want := range map[string]string{
		Home + "/logs/ann.txt": "for files logs/*.txt", "/tmp/match7/x.dat (deleted)": "for files /tmp/*/*.dat",
		"pipe:[4711]": "of the kind pipe", "anon_inode:[timerfd]": "of the kind timerfd",
	} {
		if got := OriginOfFile(target); got != want {
			t.Errorf("%s is %q, and not %q", target, got, want)
		}
	}
}

func BenchmarkAddUsage(b *testing.B) {
	for b.Loop() {
		AddUsage(new(driver.Usage), os.Getpid())
	}
}
