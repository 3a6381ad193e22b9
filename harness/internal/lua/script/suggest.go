package script

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxListed is how many choices are few enough to list them all.
const maxListed = 16

// suggest ends a message about a word that is none of the choices.
func suggest(word string, choices []string) string {
	word = strings.ToLower(word[:min(len(word), shownBytes)])
	best, least := "", 1+max(1, (len(word)+1)/3)
	for _, choice := range choices {
		distance := levenshtein.ComputeDistance(word, strings.ToLower(choice))
		if len(word) >= 3 && (strings.HasPrefix(choice, word) || sameLetters(word, choice)) {
			distance = min(distance, 1)
		}
		if distance < least {
			best, least = choice, distance
		}
	}
	switch {
	case best != "":
		return "; did you mean " + best + "?"
	case len(choices) == 0 || len(choices) > maxListed:
		return ""
	}
	return "; the choices are " + strings.Join(choices, ", ")
}

// sameLetters catches swapped letters, which count as two edits.
func sameLetters(a, b string) bool {
	return len(a) == len(b) && strings.Trim(a, b) == "" && levenshtein.ComputeDistance(a, b) == 2
}
