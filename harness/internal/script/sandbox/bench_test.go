package sandbox

import (
	"os"
	"path/filepath"
	"testing"
)

func BenchmarkScripts(b *testing.B) {
	for name, text := range map[string]string{
		"empty":       "",
		"arithmetic":  "local x = 0 for i = 1, 1e5 do x = x + i * 2 - i / 3 end",
		"modulo":      "local x = 0 for i = 1, 1e5 do x = x + i % 7 end",
		"short loops": "local x, n = 0, 5 for i = 1, 2e4 do for j = 1, n do x = x + j end end",
		"math":        "local x = 0 for i = 1, 1e5 do x = math.max(x, math.floor(i / 3)) end",
	} {
		path := filepath.Join(b.TempDir(), "a.lua")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, failure := runFile(b.Context(), path, 1); failure != nil {
					b.Fatal(failure)
				}
			}
		})
	}
}
