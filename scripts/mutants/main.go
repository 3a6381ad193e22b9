// Mutants shows that the playtests catch bugs. It builds the game with one
// planted bug at a time, through `go build -overlay`, so that no switch for a
// bug lives in the product. It runs in the checkout's top folder.
//
//	go run ./scripts/mutants [-chaos] [-only TEXT] [-bugs FILE]
//
// It exits 1 if a mutant survives, or no longer applies or builds.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func main() {
	chaos := flag.Bool("chaos", false, "let chaos alone find the mutants of the netcode, and shrink what it finds")
	only := flag.String("only", "", "only the mutants whose names hold this text")
	bugs := flag.String("bugs", "", "plant the bugs of this JSON `file` instead: a list of {name, file, old, new}")
	flag.Parse()
	if err := run(*chaos, *only, *bugs); err != nil {
		fmt.Fprintln(os.Stderr, "mutants:", err)
		os.Exit(1)
	}
}

func run(chaos bool, only, bugs string) (err error) {
	if bugs != "" {
		if mutants, err = readBugs(bugs); err != nil {
			return err
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir, err := os.MkdirTemp("", "mutants")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // only scratch files
	b := bench{ctx, dir}
	sound, err := b.build("sound", nil)
	if err != nil {
		return err
	}
	hunt := b.byPlaytests
	if chaos {
		hunt = func(m mutant, binary string) (string, error) { return b.byChaos(binary, sound) }
	} else if failure, err := b.firstFailure(sound, playtests...); err != nil {
		return err
	} else if failure != nil {
		return fmt.Errorf("the playtests must pass with no bug planted, and one fails %v", failure)
	}
	tried, escaped, found := 0, 0, 0
	for _, m := range mutants {
		if chaos && !m.byChaos || !strings.Contains(m.name, only) {
			continue
		}
		verdict := "caught"
		binary, err := b.build("mutant", m.edits)
		var how string
		if err == nil {
			how, err = hunt(m, binary)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		tried++
		if err != nil {
			verdict, how, escaped = "FAILED", err.Error(), escaped+1
		}
		if err == nil && strings.Contains(how, " finding in ") {
			found++
		}
		fmt.Printf("%s  %s\n        %s\n", verdict, m.name, strings.ReplaceAll(how, "\n", "\n        "))
	}
	fmt.Printf("%d of %d mutants caught, %d by a finding\n", tried-escaped, tried, found)
	if escaped > 0 || tried == 0 {
		return fmt.Errorf("%d of %d were not", escaped, tried)
	}
	return nil
}

// playtests are the arguments that run every script. Under any seed but 1 the
// goldens are skipped, so a changed golden catches no mutant here.
var playtests = []string{"--seed", "2"}

func (b bench) byPlaytests(m mutant, binary string) (string, error) {
	var asserted *result
	for _, path := range []string{m.script + ".lua", ""} {
		if path == ".lua" {
			continue
		}
		failed, err := b.failures(binary, append([]string{filepath.Join("scripts", "lua", path)}, playtests...)...)
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(failed, (*result).found); i >= 0 {
			return failed[i].String(), nil
		}
		if len(failed) > 0 {
			if asserted = failed[0]; m.byAssertion {
				return asserted.String(), nil
			}
		}
	}
	if asserted != nil {
		return "", fmt.Errorf("no finding names it; it is caught only %v", asserted)
	}
	return "", errors.New("it survived every playtest")
}

// readBugs reads mutants that are not our own. Their files are paths from the top folder.
func readBugs(path string) (all []mutant, err error) {
	var bugs []struct{ Name, File, Old, New string }
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &bugs)
	}
	for _, bug := range bugs {
		all = append(all, mutant{name: bug.Name, byAssertion: true, edits: []edit{{filepath.Join("..", "..", bug.File), bug.Old, bug.New}}})
	}
	return all, err
}

// What a hunt by chaos must stay within.
const (
	chaosSeeds  = "1..500"
	mostFaults  = 5
	shrinkLimit = time.Minute
)

// byChaos sweeps until a seed fails, shrinks that, and holds the written script
// to failing with the bug and passing without it.
func (b bench) byChaos(binary, sound string) (string, error) {
	chaos := []string{filepath.Join("scripts", "lua", "chaos.lua"), "--tags", "five"}
	began := time.Now()
	failure, err := b.firstFailure(binary, slices.Concat(chaos, []string{"--seeds", chaosSeeds, "--jobs", "1"})...)
	if failure == nil {
		return "", errors.Join(errors.New("it survived the seeds "+chaosSeeds), err)
	}
	how := fmt.Sprintf("at seed %d, after %.1f s, %v", failure.Seed, time.Since(began).Seconds(), failure)

	began = time.Now()
	text, err := b.shrink(binary, slices.Concat(chaos, []string{"--seed", fmt.Sprint(failure.Seed), "--shrink"}))
	took := time.Since(began)
	if err != nil {
		return "", err
	}
	how += fmt.Sprintf("\nshrunk in %.1f s:\n%s", took.Seconds(), strings.TrimSpace(text))
	var faults int
	if _, size, _ := strings.Cut(text, ".lua to "); took > shrinkLimit {
		err = fmt.Errorf("shrinking took over %v", shrinkLimit)
	} else if _, err = fmt.Sscan(size, &faults); faults > mostFaults {
		err = fmt.Errorf("more than %d faults are left", mostFaults)
	}
	if err = errors.Join(err, b.tellsApart(text, binary, sound)); err != nil {
		return "", fmt.Errorf("%s\n%w", how, err)
	}
	return how, nil
}

func (b bench) shrink(binary string, args []string) (script string, err error) {
	failure, err := b.firstFailure(binary, args...)
	if failure == nil {
		return "", errors.Join(errors.New("the seed did not fail again"), err)
	}
	for _, a := range failure.Artifacts {
		if a.Kind == "script" {
			text, err := os.ReadFile(filepath.Join(b.reportDir(), a.Path))
			return string(text), err
		}
	}
	return "", errors.New("--shrink wrote no script")
}

func (b bench) tellsApart(script, binary, sound string) error {
	path := filepath.Join(b.dir, "shrunk.lua")
	if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
		return err
	}
	if failure, err := b.firstFailure(binary, path); failure == nil {
		return errors.Join(errors.New("the shrunk script passes with the bug"), err)
	}
	if failure, err := b.firstFailure(sound, path); failure != nil || err != nil {
		return errors.Join(fmt.Errorf("the shrunk script fails without the bug: %v", failure), err)
	}
	return nil
}
