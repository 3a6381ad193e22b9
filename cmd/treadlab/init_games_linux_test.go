package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestInitsFirstScriptPassesForOtherKindsOfGame(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs two peers of each engine")
	}
	for program, files := range map[string]map[string]string{
		"love": {"conf.lua": "function love.conf(t) t.window.width, t.window.height = 64, 64 end", "main.lua": "function love.draw() end"},
		"godot3": {
			"project.godot": "config_version=4\n[application]\nrun/main_scene=\"res://main.tscn\"\n[display]\nwindow/size/width=64\nwindow/size/height=64\n[rendering]\nquality/driver/driver_name=\"GLES2\"\n",
			"main.tscn":     "[gd_scene format=2]\n[node name=\"Main\" type=\"Node2D\"]\n",
		},
		"chromium": {"index.html": "", "server.js": `require("http").createServer((_, response) => response.end("a page")).listen(4100)`},
	} {
		t.Run(program, func(t *testing.T) {
			for _, needed := range []string{program, "Xvfb", "node"} {
				if _, err := exec.LookPath(needed); err != nil {
					t.Skip(needed, "is not installed")
				}
			}
			enterFolderOf(t, files)
			expectExit(t, exitOK, "init")
			if out := expectExit(t, exitOK, "run"); !strings.Contains(out, "for two players") {
				t.Errorf("the run said:\n%s", out)
			}
		})
	}
}
