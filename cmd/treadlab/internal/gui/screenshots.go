package gui

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/treadlab/treadlab/internal/wholefile"
)

// screenshots saves frames without holding up the window.
type screenshots struct {
	dir     string
	log     *slog.Logger
	count   int
	writing sync.WaitGroup
}

func (s *screenshots) save(frame *image.RGBA) {
	// Two windows may share a folder, and a second.
	s.count++
	name := fmt.Sprintf("treadlab-%s-%d-%d.png", time.Now().Format("20060102-150405"), os.Getpid(), s.count)
	path, kept := filepath.Join(s.dir, name), *frame
	kept.Pix = slices.Clone(frame.Pix)
	s.writing.Go(func() {
		if err := SavePNG(path, &kept); err != nil {
			s.log.Error("could not save the screenshot; choose another folder with --screenshots", "cause", err)
		} else {
			s.log.Info("saved a screenshot", "file", path)
		}
	})
}

// SavePNG writes a frame to a file, whole or not at all.
func SavePNG(path string, frame *image.RGBA) error {
	var data bytes.Buffer
	if err := png.Encode(&data, frame); err != nil {
		return err
	}
	return wholefile.Write(path, data.Bytes())
}
