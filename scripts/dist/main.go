// Command dist writes the release archives and their checksums. `make dist`
// runs it from the top of the checkout. The same source and the same Go give
// the same bytes.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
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
	archive, err = write([]entry{{name + "/" + program, 0o755, binary}, {name + "/NOTICES.txt", 0o644, notices}})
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
