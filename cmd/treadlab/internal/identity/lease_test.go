package identity

import (
	"path/filepath"
	"testing"
)

func TestTheSameCommandGetsWhatItsCrashLeft(t *testing.T) {
	t.Parallel()
	player := Player{Dir: t.TempDir(), Command: "play"}
	lease := func(p Player, want string) *Lease {
		t.Helper()
		l, err := p.Lease()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = l.lock.Close() })
		if named, _ := filepath.Match(filepath.Join(p.Dir, want), l.Path); !named {
			t.Errorf("got %s, want %s", l.Path, want)
		}
		return l
	}
	quits, crashes := lease(player, "play-1.id"), lease(player, "play-2.id")
	if quits.Close() != nil || crashes.lock.Close() != nil {
		t.Fatal("they do not close")
	}
	lease(Player{Dir: player.Dir, Command: "play", Name: "../bob"}, "play-*-1.id")
	lease(player, "play-2.id")
	player.Args = []string{"--log", "a.log"}
	lease(player, "play-1.id")
}
