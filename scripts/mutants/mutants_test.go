package main

import (
	"strings"
	"testing"
)

// This is the quick half of `make mutants`: a change that outdates a mutant fails here.
func TestEveryMutantApplies(t *testing.T) {
	for _, m := range mutants {
		if _, err := mutate("../..", m.edits); err != nil {
			t.Errorf("%s: %v", m.name, err)
		}
	}
}

func TestAMutantThatDoesNotApplyIsRefused(t *testing.T) {
	for _, old := range []string{"no such text", "func "} {
		if _, err := mutate("../..", []edit{{"sim/world.go", old, ""}}); err == nil || !strings.Contains(err.Error(), "no longer applies") {
			t.Errorf("replacing %q gave %v", old, err)
		}
	}
}
