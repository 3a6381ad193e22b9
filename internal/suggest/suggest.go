// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	maxCompared = 64 // bytes of a word, so that a huge one is no slower
	// MaxListed is how many choices are few enough to list.
	MaxListed = 16
)

// Nearest gives the choice that word is most like, or "" if it is like none.
func Nearest(word string, choices []string) string {
	word = strings.ToLower(strings.TrimSpace(word[:min(len(word), maxCompared)]))
	best, least := "", 1+max(1, (len(word)+1)/3)
	for _, choice := range choices {
		lower := strings.ToLower(choice)
		distance := levenshtein.ComputeDistance(word, lower)
		swapped := distance == 2 && len(word) == len(lower) && strings.Trim(word, lower) == ""
		switch {
		case len(word) >= 3 && (swapped || strings.HasPrefix(lower, word)):
			distance = min(distance, 1)
		case len(word) > 4 && strings.Contains(lower, word):
			distance = min(distance, 2)
		}
		if distance < least && distance < len(lower) {
			best, least = choice, distance
		}
	}
	return best
}

// Hint ends a message about a word that is none of the choices: with the
// nearest, or else with all of them if they are few.
func Hint(word string, choices []string) string {
	switch best := Nearest(word, choices); {
	case best != "":
		return "; did you mean " + best + "?"
	case len(choices) == 0 || len(choices) > MaxListed:
		return ""
	}
	return "; the choices are " + strings.Join(choices, ", ")
}
