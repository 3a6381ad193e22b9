package sight

import (
	"image"
	"slices"
	"strings"
	"unicode"
)

// A letter is one that is no space, with its share of its word's box.
type letter struct {
	rune
	box        image.Rectangle
	startsWord bool
}

func lettersOf(l Line) (letters []letter) {
	for _, w := range l {
		runes, starts := []rune(w.Text), true
		for i, r := range runes {
			if !unicode.IsSpace(r) {
				box := w.Box
				box.Min.X, box.Max.X = w.Box.Min.X+i*w.Box.Dx()/len(runes), w.Box.Min.X+((i+1)*w.Box.Dx()+len(runes)-1)/len(runes)
				letters = append(letters, letter{r, box, starts})
			}
			starts = unicode.IsSpace(r)
		}
	}
	return letters
}

// A fit says how well a place suits a search. A later one is better.
type fit int

const (
	noFit fit = iota
	partFits
	partEqual
	lineFits
	lineEqual
)

// Find gives the box of a text: a whole line if there is one, or else whole words within a line. Among
// those it prefers the same letter case, and then the first. With after, it looks only beyond that text.
func (p Page) Find(text, after string) (image.Rectangle, bool) {
	lines := make([][]letter, len(p.Lines))
	for i, l := range p.Lines {
		lines[i] = lettersOf(l)
	}
	var from place
	if after != "" {
		if from = p.search(lines, after, from, false); from.fit == noFit {
			return image.Rectangle{}, false
		}
	}
	at := p.search(lines, text, from, after != "")
	if at.fit == noFit {
		return image.Rectangle{}, false
	}
	var box image.Rectangle
	for _, l := range lines[at.line][at.from:at.to] {
		box = box.Union(l.box)
	}
	return box, true
}

type place struct {
	line, from, to int
	fit
}

// search gives the best place beyond another, or else the first.
func (p Page) search(lines [][]letter, text string, beyond place, first bool) (best place) {
	want := lettersOf(Line{{Text: text}})
	for n, from := beyond.line, beyond.to; n < len(lines) && len(want) > 0; n, from = n+1, 0 {
		guessed := slices.ContainsFunc(p.Lines[n], func(w Word) bool { return w.Guessed })
		for ; from+len(want) <= len(lines[n]); from++ {
			if f := fitOf(lines[n], from, want, guessed); f > best.fit && (f == lineEqual || !p.WholeOnly) {
				if best = (place{n, from, from + len(want), f}); first {
					return best
				}
			}
		}
	}
	return best
}

func fitOf(line []letter, from int, want []letter, guessed bool) fit {
	to, f := from+len(want), partEqual
	for i, w := range want {
		got := line[from+i]
		sameSpace := i == 0 || got.startsWord == w.startsWord
		switch {
		case got.rune == w.rune && sameSpace:
		case unicode.ToLower(got.rune) == unicode.ToLower(w.rune) && sameSpace:
			f = partFits
		case guessed && shapeOf(got.rune) == shapeOf(w.rune) && (sameSpace || !unicode.IsDigit(w.rune) || !unicode.IsDigit(want[i-1].rune)):
			f = partFits // Tesseract is unsure of spaces too, but "1 0" is no 10
		default:
			return noFit
		}
	}
	if !parts(line, from) || !parts(line, to) {
		return noFit
	}
	isWordy := func(l letter) bool { return inWord(l.rune) }
	switch {
	case len(want) == len(line):
		return f + lineFits - partFits
	case !slices.ContainsFunc(line[:from], isWordy) && !slices.ContainsFunc(line[to:], isWordy): // as in "> Play <"
		return lineFits
	}
	return f
}

// shapeOf is the same for letters that many fonts draw alike.
func shapeOf(r rune) rune {
	for _, alike := range []string{"il1|", "o0", ".,", ":;!?", "'‘’`", `"“”`, "-–—"} {
		if strings.ContainsRune(alike, unicode.ToLower(r)) {
			return rune(alike[0])
		}
	}
	return unicode.ToLower(r)
}

func inWord(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }

// parts reports whether a text may begin or end before that letter. None does within a word, or within a number such as -1.5.
func parts(line []letter, at int) bool {
	if at == 0 || at == len(line) || line[at].startsWord {
		return true
	}
	around := [4]rune{' ', line[at-1].rune, line[at].rune, ' '}
	if !line[at-1].startsWord {
		around[0] = line[at-2].rune
	}
	if at+1 < len(line) && !line[at+1].startsWord {
		around[3] = line[at+1].rune
	}
	isPoint := func(i int) bool {
		return strings.ContainsRune(".,", around[i]) && unicode.IsDigit(around[i-1]) && unicode.IsDigit(around[i+1])
	}
	isSign := around[1] == '-' && !inWord(around[0]) && unicode.IsDigit(around[2])
	needsSpaces := func(r rune) bool {
		return inWord(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	}
	return !isPoint(1) && !isPoint(2) && !isSign && (!needsSpaces(around[1]) || !needsSpaces(around[2]))
}
