package transcript

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestLongOutputLeavesMemoryAndIsReadBack(t *testing.T) {
	dir := t.TempDir()
	all, starts := New(dir), []Offset{}
	lineOf := func(i int) string { return fmt.Sprintln(i, strings.Repeat("x", i%2000)) }
	for i := range 10_000 {
		starts = append(starts, all.End())
		if err := all.Add([]byte(lineOf(i))); err != nil {
			t.Fatal(err)
		}
	}
	if cap(all.latest) > 2*blockSize {
		t.Errorf("%d of %d bytes are in memory", cap(all.latest), all.End())
	}
	for _, first := range []int{9999, 0, 5000} {
		next := first
		end, err := all.Scan(starts[first], func(line []byte) bool {
			next++
			return string(line) == lineOf(next-1)
		})
		if err != nil || next != len(starts) || end != all.End() {
			t.Errorf("from line %d it read up to %d: %v", first, next, err)
		}
	}
	if err := all.Close(); err != nil {
		t.Error(err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestPlain(t *testing.T) {
	for _, line := range []string{
		"\x1b[1;35mé \x1b[0mb\n", "\x1b[38:2::1:2:3mé b\x1b[K\n", "\x1b]0;title\x07é b\n", "\x1b]8;;url\x1b\\é\x1b]8;;\x1b\\ b\n", "\x1b(B\x1b7\x1b[?25lé b\n",
	} {
		if got := string(Plain([]byte(line))); got != "é b\n" {
			t.Errorf("%q gives %q", line, got)
		}
	}
}
