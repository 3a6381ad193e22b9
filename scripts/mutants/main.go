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
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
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
