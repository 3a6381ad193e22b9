package main

import "testing"

func TestInitInAGoModuleStartsItsPrograms(t *testing.T) {
	enterFolderOf(t, map[string]string{
		"go.mod":                 "module m\n\ngo 1.25\n",
		"cmd/My Server/notes.md": "",
		"cmd/server/main.go":     "package main\n\nimport \"time\"\n\nfunc main() { time.Sleep(time.Hour) }\n",
		"tools/server/main.go":   "package main\n\nimport \"os\"\n\nfunc main() { println(os.Args[1]) }\n",
		"c/main.go":              "package main\n\nimport \"C\"\n\nfunc main() {}\n",
	})
	for dir, path := range map[string]string{".": "./cmd/server", "playtests": "../cmd/server"} {
		t.Run(dir, func(t *testing.T) {
			expectExit(t, exitOK, "init", dir)
			t.Chdir(dir)
			expectAll(t, textOf(t, "treadlab.toml"), "\n[programs.server]\ngo = \""+path+"\"\n", "\n[programs.server_2]", "needs cgo", "# [programs.c]")
			expectCommand(t, "run", exitOK, "2 passed, 0 failed")
		})
	}
}
