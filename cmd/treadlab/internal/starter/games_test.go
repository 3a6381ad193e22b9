package starter

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/treadlab/treadlab/internal/wholefile"
)

// initIn runs init in a folder of these files, each saved with a byte order mark and CRLF.
func initIn(t *testing.T, files map[string]string) (folder, error) {
	dir := folder(t.TempDir())
	for name, text := range files {
		if err := wholefile.Write(dir.path(name), []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))); err != nil {
			t.Fatal(err)
		}
	}
	return dir, Project{Dir: string(dir), Out: io.Discard}.Init(t.Context())
}

func TestInitKnowsOtherKindsOfGame(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		// command is the end of the game's or the server's, with a bar between its words.
		command, script, workflow string
	}{
		"Godot 3": {map[string]string{"project.godot": "config_version=4\n"}, "--path|.|--audio-driver|Dummy", `program = "game"`, "godot3 xauth"},
		"Godot 4 in a folder": {
			map[string]string{`-it's "${{ x }}"/project.godot`: "config_version=5\n\n[application]\nconfig/features=PackedStringArray(\"4.3\", \"Forward Plus\")\n"},
			`opengl3|--path|./-it's "${{ x }}"|--audio-driver|Dummy`, `program = "game"`, "/4.3-stable/",
		},
		"LÖVE": {map[string]string{"src/main.lua": "function love.draw() end\n"}, "love|src", `program = "game"`, "--no-install-recommends love\n"},
		"Node and a page": {
			map[string]string{
				"package.json": `{"scripts": {"start": "node src/app.js"},` + "\n" + `"dependencies": {"ws": "8"}}`, "package-lock.json": "{}",
				"src/app.js": "const port = process.env.PORT || 4100;\n", "src/public/index.html": "",
			},
			"node|src/app.js", `"http://server:4100/"`, "npm ci\n",
		},
		"websockets beside a page": {
			map[string]string{"server.js": "new WebSocketServer({\n  port: 8080,\n});\n", "client/index.html": ""},
			"|client|node|server.js", `"http://server:8000/"`, "google-chrome",
		},
		"another start script": {
			map[string]string{"package.json": `{"scripts": {"start": "tsx server.ts"}}`, "server.ts": "app.listen(5000)", "index.html": ""},
			"npm|run|start|--no-update-notifier", `"http://server:5000/"`, "google-chrome",
		},
		"Vite":       {map[string]string{"package.json": `{"scripts": {"dev": "vite"}}`, "index.html": ""}, "vite.js|--clearScreen|false|--host|--port|3000", `server:ip() .. ":3000/"`, "google-chrome"},
		"only pages": {map[string]string{"index.html": ""}, "http.server|8000|--directory|.", `"http://server:8000/"`, "google-chrome"},
		"only Node":  {map[string]string{"package.json": `{"main": "main.js"}`, "main.js": "server.listen(7777)"}, "node|main.js", "PORT = 7777", ""},
		"no game":    {map[string]string{"package.json": "{}", "main.lua": "print(1)", "docs/index.html": ""}, "", "lab:match", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, err := initIn(t, c.files)
			if err != nil {
				t.Fatal(err)
			}
			var manifest struct {
				Programs map[string]struct{ Command []string }
			}
			text, _ := dir.text(manifestPath)
			err = toml.Unmarshal([]byte(text), &manifest)
			command := strings.Join(append(manifest.Programs["game"].Command, manifest.Programs["server"].Command...), "|")
			if err != nil || !strings.HasSuffix(command, c.command) || (text == "") != (c.command == "") {
				t.Errorf("want a command that ends in %s: %v\n%s", c.command, err, text)
			}
			for name, want := range map[string]string{firstPath: c.script, workflowPath: c.workflow} {
				if text, _ := dir.text(name); !strings.Contains(text, want) {
					t.Errorf("%s lacks %q:\n%s", name, want, text)
				}
			}
			if _, err := exec.LookPath("actionlint"); err == nil {
				if out, err := exec.Command("actionlint", dir.path(workflowPath)).CombinedOutput(); err != nil {
					t.Errorf("%v\n%s", err, out)
				}
			}
		})
	}
}

func TestABrokenPackageFileIsNamedAndNothingIsWritten(t *testing.T) {
	t.Parallel()
	dir, err := initIn(t, map[string]string{"package.json": "{\n\"main\": \"a.js\",\n}\n"})
	if entries, _ := os.ReadDir(string(dir)); err == nil || !strings.HasPrefix(err.Error(), filepath.Join(string(dir), "package.json:3: ")) || len(entries) != 1 {
		t.Errorf("it left %d files, and said: %v", len(entries), err)
	}
}
