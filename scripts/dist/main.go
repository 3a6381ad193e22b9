// Command dist writes the release archives and their checksums. `make dist`
// runs it from the top of the checkout. The same source and the same Go give
// the same bytes.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"
	"time"
)

const outDir = "dist"

type target struct {
	os, arch string
	// static leaves out the window, which loads glibc.
	static bool
}

var targets = []target{
	{os: "linux", arch: "amd64"}, {os: "linux", arch: "arm64"},
	{os: "linux", arch: "amd64", static: true}, {os: "linux", arch: "arm64", static: true},
	{os: "darwin", arch: "amd64"}, {os: "darwin", arch: "arm64"},
	{os: "windows", arch: "amd64"}, {os: "windows", arch: "arm64"},
}

func main() {
	log.SetFlags(0)
	version := flag.String("version", "", "what `treadlab --version` says, such as 1.2.3")
	flag.Parse()
	if err := release(*version); err != nil {
		log.Fatal("dist: ", err)
	}
}

// release replaces outDir only once every archive is whole.
func release(version string) error {
	if !regexp.MustCompile(`^\w[\w.+-]*$`).MatchString(version) {
		return fmt.Errorf("the version %q is not one such as 1.2.3", version)
	}
	partial := outDir + ".partial"
	if err := errors.Join(os.RemoveAll(partial), os.Mkdir(partial, 0o755)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	var sums strings.Builder
	for _, t := range targets {
		name, archive, err := t.pack(version, filepath.Join(partial, "binary"))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(partial, name), archive, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Printf("%s  %.1f MB\n", name, float64(len(archive))/1e6)
	}
	if err := os.WriteFile(filepath.Join(partial, "SHA256SUMS"), []byte(sums.String()), 0o644); err != nil {
		return err
	}
	if err := os.RemoveAll(outDir); err != nil {
		return err
	}
	return os.Rename(partial, outDir)
}

// pack builds the target at the path scratch, and gives its archive.
func (t target) pack(version, scratch string) (name string, archive []byte, err error) {
	if _, err := t.goTool("build", "-trimpath", "-ldflags", "-s -w -X main.version="+version, "-o", scratch); err != nil {
		return "", nil, err
	}
	defer func() { _ = os.Remove(scratch) }()
	binary, err := os.ReadFile(scratch)
	if err != nil {
		return "", nil, err
	}
	notices, err := t.notices()
	if err != nil {
		return "", nil, err
	}
	name = strings.Join([]string{"treadlab", version, t.os, t.arch}, "-")
	if t.static {
		name += "-static"
	}
	program, suffix, write := "treadlab", ".tar.gz", tarball
	if t.os == "windows" {
		program, suffix, write = "treadlab.exe", ".zip", zipFile
	}
	archive, err = write(fstest.MapFS{
		name:                  {Mode: fs.ModeDir | 0o755, ModTime: stamp},
		name + "/" + program:  {Mode: 0o755, ModTime: stamp, Data: binary},
		name + "/NOTICES.txt": {Mode: 0o644, ModTime: stamp, Data: notices},
	})
	return name + suffix, archive, err
}

// goTool runs a go command on the treadlab package, for the target.
func (t target) goTool(args ...string) (string, error) {
	if t.static {
		args = append(args, "-tags", "nowindow")
	}
	cmd := exec.Command("go", append(args, "./cmd/treadlab")...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch, "GOAMD64=v1")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s for %s/%s: %w", args[0], t.os, t.arch, err)
	}
	return string(out), nil
}

// stamp is the time of every entry, so that an archive can be made again.
var stamp = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func tarball(files fs.FS) ([]byte, error) {
	var out bytes.Buffer
	squeezed := gzip.NewWriter(&out)
	w := tar.NewWriter(squeezed)
	err := errors.Join(w.AddFS(files), w.Close(), squeezed.Close())
	return out.Bytes(), err
}

func zipFile(files fs.FS) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	err := errors.Join(w.AddFS(files), w.Close())
	return out.Bytes(), err
}

// The FreeType License asks for this credit in a program's documentation.
const noticesHead = `treadlab holds the software and fonts below, each under its own licence.
It is based in part on the work of the FreeType Team, https://freetype.org.
`

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)(\.\w+)?$`)

// furtherLicences are those that are not at the top of their module.
var furtherLicences = map[string]string{
	"github.com/golang/freetype":       "licenses/ftl.txt",
	"github.com/hajimehoshi/ebiten/v2": "examples/resources/fonts/license.md",
	"golang.org/x/image":               "font/gofont/ttfs/README",
}

// notices joins the licences of Go and of each module in the target's binary.
func (t target) notices() ([]byte, error) {
	const format = "{{if .Standard}}Go\t{{.Root}}{{else if not .Module.Main}}{{.Module.Path}}\t{{.Module.Dir}}{{end}}"
	list, err := t.goTool("list", "-deps", "-f", format)
	if err != nil {
		return nil, err
	}
	out := bytes.NewBufferString(noticesHead)
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(list))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		names, err := licencesOf(module, dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			text, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(out, "\n\n==== %s: %s ====\n\n%s", module, name, text)
		}
	}
	return out.Bytes(), nil
}

func licencesOf(module, dir string) (names []string, err error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if !file.IsDir() && licenceName.MatchString(file.Name()) {
			names = append(names, file.Name())
		}
	}
	if names == nil {
		return nil, fmt.Errorf("%s has no licence file in %s", module, dir)
	}
	if further, ok := furtherLicences[module]; ok {
		names = append(names, further)
	}
	return names, nil
}
