package livepeer

import (
	"log/slog"
	"path/filepath"
	"sync"

	"github.com/treadlab/treadlab/internal/wholefile"
)

// maxBundles keeps a peer that differs again and again from filling the disk.
const maxBundles = 32

// A bundleWriter saves desync bundles without holding up the match.
type bundleWriter struct {
	dir     string
	log     *slog.Logger
	count   int
	writing sync.WaitGroup
}

func (b *bundleWriter) write(name string, data []byte) {
	b.count++
	if b.count > maxBundles {
		b.log.Warn("a desync bundle is not written: this process has made enough", "limit", maxBundles)
		return
	}
	b.writing.Go(func() {
		path := filepath.Join(b.dir, name)
		if err := wholefile.Write(path, data); err != nil {
			b.log.Error("could not write a desync bundle; choose another folder with --bundles", "cause", err)
		} else {
			b.log.Warn("wrote a desync bundle; `treadlab diff` compares it with the other side's", "file", path)
		}
	})
}
