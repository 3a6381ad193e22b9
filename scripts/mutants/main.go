// Mutants shows that the playtests catch bugs. It builds the game with one
// planted bug at a time, through `go build -overlay`, so that no switch for a
// bug lives in the product. It runs in the checkout's top folder.
//
//	go run ./scripts/mutants [-chaos] [-only TEXT]
//
// It exits 1 if a mutant survives, or no longer applies or builds.
package main

import (
	"context"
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
	flag.Parse()
	if err := run(*chaos, *only); err != nil {
		fmt.Fprintln(os.Stderr, "mutants:", err)
		os.Exit(1)
	}
}

func run(chaos bool, only string) error {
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
	tried, escaped := 0, 0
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
		fmt.Printf("%s  %s\n        %s\n", verdict, m.name, strings.ReplaceAll(how, "\n", "\n        "))
	}
	fmt.Printf("%d of %d mutants caught\n", tried-escaped, tried)
	if escaped > 0 || tried == 0 {
		return fmt.Errorf("%d of %d were not", escaped, tried)
	}
	return nil
}

// playtests are the arguments that run every script. Under any seed but 1 the
// goldens are skipped, so a changed golden catches no mutant here.
var playtests = []string{"--seed", "2", "--exclude-tags", "chaos"}

func (b bench) byPlaytests(m mutant, binary string) (string, error) {
	for _, path := range []string{filepath.Join("scripts", "lua", m.script+".lua"), filepath.Join("scripts", "lua")} {
		if failure, err := b.firstFailure(binary, append([]string{path}, playtests...)...); failure != nil || err != nil {
			return fmt.Sprint(failure), err
		}
	}
	return "", errors.New("it survived every playtest")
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
