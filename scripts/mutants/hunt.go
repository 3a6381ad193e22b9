package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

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
