package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestABaselinePairsAScriptHoweverItsPathIsSpelt(t *testing.T) {
	const paired, unpaired = "0 of 1 figure moved", "nothing was compared"
	script := func(value int) string { return inOneTest(fmt.Sprintf(`lab:metric("m", %d)`, value)) }
	enterFolderOf(t, map[string]string{"a/x.lua": script(1), "b/x.lua": script(2)})
	root, _ := os.Getwd()
	paths := []string{"a/x.lua", "./a/x.lua", filepath.Join(root, "a/x.lua"), "b/../a"}
	if os.Symlink("a", "folder") == nil && os.Symlink("a/x.lua", "link.lua") == nil {
		paths = append(paths, "folder/x.lua", "link.lua")
	}
	// A released report names its scripts by their paths alone.
	release := func(from, to, file string) {
		text := regexp.MustCompile(`,\s*"scripts": \{[^}]*\}`).ReplaceAllString(textOf(t, from+"/report.json"), "")
		putText(t, filepath.Join(root, to), strings.ReplaceAll(text, `"a/x.lua"`, `"`+file+`"`))
	}
	expectCommand(t, "run a b --report both", exitOK)
	release("both", "both.json", "a/x.lua")
	for _, path := range paths {
		expectCommand(t, "run "+path+" --report one --baseline both.json", exitOK, paired, "1 only there")
		release("one", "one.json", "a/x.lua")
		expectCommand(t, "run b a --baseline one.json", exitOK, paired, "1 test only here")
	}
	expectCommand(t, "run b --baseline one", exitOK, unpaired)
	for _, file := range []string{`a\\x.lua`, `.\\A\\x.lua`, `C:\\game\\a\\x.lua`, "/another/checkout/a/x.lua"} {
		release("both", "far.json", file)
		expectCommand(t, "run a b --baseline far.json", exitOK, "0 of 2 figures moved")
	}
	release("both", "moved.json", "gone/x.lua")
	expectCommand(t, "run a b --baseline moved.json", exitOK, "0 of 2 figures moved", "a/x.lua was taken for the baseline's gone/x.lua")

	t.Chdir("a")
	expectCommand(t, "run x.lua --report ../inner --baseline ../both.json", exitOK, paired)
	t.Chdir(root)
	expectCommand(t, "run b a --baseline inner", exitOK, paired)
	release("inner", "inner.json", "")
	expectCommand(t, "run a --baseline inner.json", exitOK, paired)
	expectCommand(t, "run a b --baseline inner.json", exitOK, "a/x.lua was not compared", unpaired)
}

func TestAMetricIsNeverMixedWithItselfInAnotherUnit(t *testing.T) {
	enterFolderOf(t, map[string]string{
		"a.lua": inOneTest(`local u = lab:param("u", "ms") lab:metric("lag", u == "ms" and 1000 or 1, { unit = u })`),
		"b.lua": inOneTest(`lab:metric("lag", 1, { unit = lab:seed() == 2 and "s" or "ms", mean = { max = 5 } })`),
	})
	expectCommand(t, "run a.lua --report old", exitOK)
	expectCommand(t, "run a.lua --param u=s,min --baseline old --report new", exitOK, "0 of 0 figures moved", `was "ms" and is "s", so it was not compared`, "lag (min)  u=min", "lag (s)    u=s")
	if strings.Contains(textOf(t, "new/report.json"), `"value": 1000`) {
		t.Error("the baseline's ms are plotted")
	}
	expectCommand(t, "run b.lua --seeds 1..3", exitFailed, "1 bound failed", `warning: t: the unit of "lag" is "ms" under one seed and "s" under another`)
}

func TestAShareThatFallsToNothingHasMoved(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": inOneTest(`for i = 1, 45 do
		lab:tally("shot", math.random() < lab:param("duds", 0.15) and "dud" or "live", { labels = { "dud", "live" } })
	end`)})
	expectCommand(t, "run a.lua --seeds 1..10 --report old", exitOK)
	expectCommand(t, "run a.lua --seeds 1..10 --param duds=0 --baseline old", exitOK, "2 of 2 figures moved", "0% to 4.41%", "may still come in up to 27.8% of seeds")
}

func TestALabelAmongTheOthersIsNotTakenForGone(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": inOneTest(`if lab:seed() == lab:param("flood", 2) then
		for i = 1, 100 do lab:tally("x", i) end
	else lab:tally("x", "usual") end`)})
	expectCommand(t, "run a.lua --seeds 1..60 --report old", exitOK)
	expectCommand(t, "run a.lua --seeds 1..60 --param flood=1 --baseline old", exitOK, "0 of 99 figures moved", "left 3 labels uncompared")
}
