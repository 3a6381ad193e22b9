package runner

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

// eventually waits for what another process or goroutine brings about.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

type transcript struct {
	mu   sync.Mutex
	text string
}

func (s *transcript) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text += string(data)
	return len(data), nil
}

// await skips to just past the next part.
func (s *transcript) await(t *testing.T, part string) {
	t.Helper()
	eventually(t, part, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		_, rest, found := strings.Cut(s.text, part)
		if found {
			s.text = rest
		}
		return found
	})
}

func TestWatchRunsAgainOnEachSave(t *testing.T) {
	project(t, "tests/a.lua", "it(require('name'), print)", "lib/name.lua", "return 'first'")
	ctx, interrupt := context.WithCancel(t.Context())
	out, ended := &transcript{}, make(chan error, 1)
	go func() {
		_, err := Run(ctx, out, toyFixture(), withDefaults(Config{Paths: []string{"tests"}, Watch: true}))
		ended <- err
	}()
	out.await(t, "ok    first")
	write(t, "lib/name.tmp", "return 'second'")
	if err := os.Rename("lib/name.tmp", "lib/name.lua"); err != nil {
		t.Fatal(err)
	}
	out.await(t, "ok    second")
	write(t, "tests/new/b.lua", "it('stuck', function() lab:mark('stuck') while true do end end)")
	eventually(t, "the new script", func() bool { _, err := os.Stat("stuck"); return err == nil })
	write(t, "tests/new/b.lua", "it('mended', print)")
	out.await(t, "ok    mended")
	interrupt()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("ended with %v", err)
	}
}
