package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"time"
)

type entry struct {
	name string
	mode fs.FileMode
	data []byte
}

// stamp is the time of every entry, so that an archive can be made again.
var stamp = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func tarball(entries []entry) ([]byte, error) {
	var out bytes.Buffer
	squeezed := gzip.NewWriter(&out)
	w := tar.NewWriter(squeezed)
	for _, e := range entries {
		if err := w.WriteHeader(&tar.Header{Name: e.name, Mode: int64(e.mode), Size: int64(len(e.data)), ModTime: stamp}); err != nil {
			return nil, err
		}
		if _, err := w.Write(e.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), squeezed.Close())
	return out.Bytes(), err
}

func zipFile(entries []entry) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.name, Method: zip.Deflate, Modified: stamp}
		header.SetMode(e.mode)
		file, err := w.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(e.data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}
