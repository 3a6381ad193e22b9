package livepeer

import (
	"fmt"
	"log/slog"
	"os"
	"testing"
)

func TestBundlesAreBounded(t *testing.T) {
	b := bundleWriter{dir: t.TempDir(), log: slog.New(slog.DiscardHandler)}
	for i := range 2 * maxBundles {
		b.write(fmt.Sprint(i, ".bundle"), []byte("{}"))
	}
	b.writing.Wait()
	if files, err := os.ReadDir(b.dir); len(files) != maxBundles {
		t.Errorf("%d files, %v", len(files), err)
	}
}
