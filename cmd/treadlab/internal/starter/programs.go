package starter

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// maxPrograms keeps the first run short, since it builds them all.
const maxPrograms = 8

// A program is a main package.
type program struct {
	Name, Path string
	// Files is a folder that it is likely to read, or empty.
	Files string
	// LeftOut says why it is only a comment.
	LeftOut string
}

type programs []program

// A listed is a package as `go list` has it.
type listed struct {
	ImportPath, Name, Dir                   string
	Standard, DepOnly                       bool
	GoFiles, CgoFiles, IgnoredGoFiles, Deps []string
}

var (
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
	// An older Ebitengine needs cgo, but the lab builds the game with one that does not.
	ofEbitengine = regexp.MustCompile(`^github.com/(hajimehoshi|ebitengine|go-gl/glfw)/`)
)

// findPrograms lists the main packages of the module, or else the workspace, that dir is in. It gives nil if it is in none.
func findPrograms(ctx context.Context, dir string) (found programs, err error) {
	dir, _ = filepath.Abs(dir) // it fails only if there is no working folder
	root, pattern := dir, "./..."
	for ; !isFile(filepath.Join(root, "go.mod")); root = filepath.Dir(root) {
		if isFile(filepath.Join(root, "go.work")) {
			pattern = "work"
			break
		}
		if root == filepath.Dir(root) {
			return nil, nil
		}
	}
	packages, err := listPackages(ctx, root, pattern)
	if err != nil {
		return nil, fmt.Errorf("cannot list the packages of the Go module in %s: %w", root, err)
	}
	onlyCgo, names, used := map[string]bool{}, map[string]int{}, 0
	for _, pkg := range packages {
		onlyCgo[pkg.ImportPath] = !pkg.Standard && !ofEbitengine.MatchString(pkg.ImportPath) && pkg.CgoFiles != nil && (pkg.IgnoredGoFiles == nil || pkg.GoFiles == nil)
		path, err := filepath.Rel(dir, pkg.Dir)
		if pkg.Name != "main" || pkg.DepOnly || err != nil {
			continue
		}
		p := program{Name: strings.Trim(notInName.ReplaceAllString(strings.ToLower(filepath.Base(pkg.Dir)), "-"), "-"), Path: filepath.ToSlash(path)}
		if filepath.IsLocal(path) && path != "." {
			p.Path = "./" + p.Path
		}
		if info, err := os.Stat(filepath.Join(dir, "assets")); err == nil && info.IsDir() {
			p.Files = "assets"
		}
		if p.Name = p.Name[:min(len(p.Name), 20)]; p.Name == "" {
			p.Name = "game"
		}
		if names[p.Name]++; names[p.Name] > 1 {
			p.Name += fmt.Sprint("_", names[p.Name])
		}
		switch {
		case slices.ContainsFunc(append(pkg.Deps, pkg.ImportPath), func(dep string) bool { return onlyCgo[dep] }):
			p.LeftOut = "It needs cgo, and so a C compiler. In virtual time it is traced, which needs Linux on amd64."
		case used == maxPrograms:
			p.LeftOut = "The first playtest would take long to build so many."
		default:
			used++
		}
		found = append(found, p)
	}
	if used == 0 {
		return nil, nil
	}
	return found, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// listPackages gives each package after all that it imports.
func listPackages(ctx context.Context, root, pattern string) (packages []listed, err error) {
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", "list", "-e", "-deps", "-json=ImportPath,Name,Dir,Standard,DepOnly,GoFiles,CgoFiles,IgnoredGoFiles,Deps", pattern)
	cmd.Dir, cmd.Env, cmd.Stderr = root, append(os.Environ(), "CGO_ENABLED=1", "GOOS=linux", "GOFLAGS=", "PWD="+root), &complaints
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, bytes.TrimSpace(complaints.Bytes()))
	}
	for stream := json.NewDecoder(bytes.NewReader(out)); err == nil && stream.More(); {
		packages = append(packages, listed{})
		err = stream.Decode(&packages[len(packages)-1])
	}
	return packages, err
}
