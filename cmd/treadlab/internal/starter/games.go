package starter

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness"
	"github.com/treadlab/treadlab/internal/usertext"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// A game is a project that is not in Go. It fills the templates of its files.
type game struct {
	// Kind is its name in a sentence.
	Kind string
	// Command starts the game, or else its server.
	Command []string
	// Crash is the pattern of an engine that shows an error and does not exit.
	Crash string
	// Port is its server's, if it has one.
	Port int
	// PagePort is where its page is served, if it has one. ByAddress says that the server there refuses host names.
	PagePort  int
	ByAddress bool

	// script is the template of its first playtest, and more are the files that only this kind has.
	script string
	more   []file
	// install has the workflow's commands that make it ready to run, and first what the user has yet to do here.
	install, first []string
}

const aptInstall = "sudo apt-get install -y --no-install-recommends "

// findGame looks in a folder, and for an engine's project also in the folders directly within it. It gives nil if it knows none.
func findGame(dir string) (*game, error) {
	top := folder(dir)
	if g, err := top.engineIn("."); g != nil || err != nil {
		return g, err
	}
	for _, name := range top.within(".") {
		if g, err := top.engineIn(name); g != nil || err != nil {
			return g, err
		}
	}
	return top.webGame()
}

// A folder is a project's top one. The names in it have slashes.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) has(name string) bool {
	_, err := os.Stat(f.path(name))
	return err == nil
}

// text is empty for a file that is not there.
func (f folder) text(name string) (string, error) {
	const limit = 16 << 20
	if !isFile(f.path(name)) {
		return "", nil
	}
	data, err := wholefile.Read(f.path(name), limit)
	if err == nil {
		data, err = usertext.Decode(data)
	}
	return string(data), err
}

// within lists the folders in one that may hold the game itself.
func (f folder) within(name string) (folders []string) {
	others := []string{"node_modules", "vendor", "reports", "docs", "coverage", "examples", "test", "tests", "testdata", harness.DefaultGolden}
	entries, _ := os.ReadDir(f.path(name)) // init may have yet to make it
	for _, e := range entries {
		if e.IsDir() && !strings.HasPrefix(e.Name(), ".") && !slices.Contains(others, e.Name()) {
			folders = append(folders, path.Join(name, e.Name()))
		}
	}
	return folders
}

func (f folder) engineIn(name string) (*game, error) {
	if f.has(path.Join(name, "project.godot")) {
		return f.godot(name)
	}
	main, err := f.text(path.Join(name, "main.lua"))
	if err != nil || main == "" || !strings.Contains(main, "love.") && !f.has(path.Join(name, "conf.lua")) {
		return nil, err
	}
	g := &game{Kind: "a LÖVE game", Command: []string{"love", asArgument(name)}, Crash: "^Error: ", script: "windows.lua.tmpl", install: []string{aptInstall + "love"}}
	g.needs("install LÖVE, as with `sudo apt install love`", "love")
	return g, nil
}

var (
	godotFormat  = regexp.MustCompile(`(?m)^\s*config_version\s*=\s*[1-4]\b`)
	godotRelease = regexp.MustCompile(`(?m)^\s*config/features\s*=.*?"(4\.\d+)"`)
)

func (f folder) godot(name string) (*game, error) {
	settings, err := f.text(path.Join(name, "project.godot"))
	if err != nil {
		return nil, err
	}
	g := &game{Crash: "^SCRIPT ERROR: ", script: "windows.lua.tmpl"}
	// Godot runs only what its editor has imported, and git seldom has that.
	var imported, importer string
	if where := " --path " + shellWord(asArgument(name)); godotFormat.MatchString(settings) {
		g.Kind, g.Command = "a Godot 3 project", []string{g.needs("install Godot 3, as with `sudo apt install godot3`", "godot3", "godot")}
		imported, importer = ".import", "xvfb-run -a "+g.Command[0]+where+" --audio-driver Dummy --editor --quit"
		g.install = []string{aptInstall + "godot3 xauth"}
		if g.Command[0] != "godot3" {
			g.install = append(g.install, "sudo ln -s /usr/bin/godot3 /usr/local/bin/godot")
		}
	} else {
		release := "4.4"
		if m := godotRelease.FindStringSubmatch(settings); m != nil {
			release = m[1]
		}
		g.Kind, g.Command = "a Godot 4 project", []string{g.needs("put Godot "+release+" on the PATH, as godot", "godot", "godot4"), "--rendering-method", "gl_compatibility", "--rendering-driver", "opengl3"}
		imported, importer = ".godot", g.Command[0]+where+" --headless --import"
		build := "Godot_v" + release + "-stable_linux.x86_64"
		g.install = []string{
			fmt.Sprintf(`curl -fsSL -o "$RUNNER_TEMP/godot.zip" https://github.com/godotengine/godot/releases/download/%s-stable/%s.zip`, release, build),
			`unzip -q "$RUNNER_TEMP/godot.zip" -d "$RUNNER_TEMP"`,
			fmt.Sprintf(`sudo install "$RUNNER_TEMP/%s" /usr/local/bin/%s`, build, g.Command[0]),
		}
	}
	g.Command, g.install = append(g.Command, "--path", asArgument(name), "--audio-driver", "Dummy"), append(g.install, importer)
	if !f.has(path.Join(name, imported)) && (imported == ".godot" || f.hasImports(name)) {
		g.first = append(g.first, "open the project once in Godot's editor, or run: "+importer)
	}
	if name == "." {
		for _, ours := range []string{harness.DefaultGolden, "reports"} {
			g.more = append(g.more, file{ours + "/.gdignore", "gdignore", "keeps Godot from importing the pictures there"})
		}
	}
	return g, nil
}

func (f folder) hasImports(name string) bool {
	found := errors.New("found")
	return errors.Is(filepath.WalkDir(f.path(name), func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(path) == ".import" {
			return found
		}
		return nil
	}), found)
}

// needs gives the first of some commands that is installed. If none is, the user is told how to get the first.
func (g *game) needs(how string, commands ...string) string {
	found := slices.IndexFunc(commands, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if found < 0 {
		g.first = append(g.first, how)
	}
	return commands[max(found, 0)]
}

// asArgument keeps a file's name from being taken for a flag.
func asArgument(name string) string {
	if strings.HasPrefix(name, "-") {
		return "./" + name
	}
	return cmp.Or(name, ".")
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// shellWord quotes a word for a workflow, where GitHub would fill in ${{ even between quotes.
func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.NewReplacer("'", `'\''`, "${{", "$''{{").Replace(word) + "'"
}

func (g *game) files() []file {
	return append([]file{
		{manifestPath, "game.toml.tmpl", manifestPurpose},
		{firstPath, g.script, "a first playtest"},
	}, g.more...)
}

// withInstall adds a step to the workflow, before the one that runs the playtests.
func (g *game) withInstall(workflow []byte) []byte {
	const next, indent = "      # setup-go allows", "\n          "
	step := "      - name: Install what the game needs\n        run: |" + strings.ReplaceAll("\n"+strings.Join(g.install, "\n"), "\n", indent) + "\n"
	return []byte(strings.Replace(string(workflow), next, step+next, 1))
}

func (g *game) steps() (text string) {
	for _, step := range g.first {
		text += "  " + step + "\n"
	}
	return text + "  treadlab run             starts the game, and writes " + harness.DefaultReport + "/index.html\n" +
		"  then go on with " + firstPath + ", whose comments say how\n"
}
