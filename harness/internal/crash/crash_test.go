package crash

import "testing"

func TestGoOriginIsTheProgramsOwnFrame(t *testing.T) {
	frame := func(function, place string) string { return function + "(0x1, {0x2})\n\t" + place + " +0x1d\n" }
	own := frame("main.(*room).join", "game/room.go:7") + frame("main.main", "game/main.go:3")
	for name, frames := range map[string]string{
		"plain":        own,
		"the library":  frame("log.Panic", "log/log.go:1") + frame("sync.(*Mutex).Unlock", "sync/mutex.go:2") + own,
		"a helper":     frame("main.must[...]", "game/util.go:1") + own,
		"raised again": frame("main.main.func1", "game/main.go:2") + frame("panic", "runtime/panic.go:1") + own,
		"others":       own + "\ngoroutine 2 [select]:\n" + frame("main.tick", "game/tick.go:1"),
	} {
		trace := GoTrace("hello\npanic: boom\n\ngoroutine 1 [running]:\n" + frames)
		if got, _ := GoOrigin(trace); got != (Frame{"main.(*room).join", "game/room.go:7"}) {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestPlaceInOtherLanguages(t *testing.T) {
	for text, want := range map[string]string{
		"Traceback:\n  File \"/a/main.py\", line 9, in <module>\n  File \"/a/net.py\", line 4, in read\nKeyError: 'x'": "net.py:4",
		"SCRIPT ERROR: Invalid get index\n   at: _process (res://main.gd:12)":                                          "main.gd:12",
		"TypeError: x\n    at read (/a/net.js:4:2)\n    at main (/a/main.js:9:1)":                                      "net.js:4",
		"cannot reach example.com:80": "",
	} {
		if got := Place(text); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
