package programs

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/programs/statelines"
	"github.com/treadlab/treadlab/harness/internal/result"
)

const (
	// A line's kind is its first kindWords words, among its first lineHead bytes.
	kindWords, lineHead = 3, 200
	// maxHabits bounds what is kept for a peer that prints free text.
	maxHabits = 256
)

// A topic is a kind of line, the figures after one word in such lines, or a section of the state lines.
type topic struct{ line, word, section string }

// A habit is the times at which a peer has printed a kind of line, or given a figure or a section a fresh value.
// It shows a game's progress where heartbeats keep its traffic alive.
type habit struct {
	topic
	pulse
	// values are the hashes of the latest. To go round so few is to stand still.
	values [4]uint64
	// isKept says that it was regular before the faults, and isShared that it was so for all the peers like this one.
	isKept, isShared bool
}

// habits are a peer's, over all its processes. Their order is the same in a control run, up to the faults.
type habits struct {
	list    []*habit
	byTopic map[topic]*habit
	// complaints are the lines that tell of an error or a refusal.
	complaints pulse
}

func (t topic) String() string {
	switch {
	case t.section != "":
		return fmt.Sprintf("changing the section %q of its state", t.section)
	case t.word != "":
		return fmt.Sprintf("changing the figure after %q in its lines with %q", t.word, t.line)
	}
	return fmt.Sprintf("printing lines with %q", t.line)
}

func (s *session) watchesHabits() bool {
	return s.lab.Hunt.Kind.Learns() || s.lab.Hunt.Kind == result.Calm
}

// note takes a value's hash, or 0 for a line.
func (hs *habits) note(t topic, value uint64, now time.Duration) {
	h := hs.byTopic[t]
	if h == nil {
		if len(hs.list) == maxHabits {
			return
		} else if hs.byTopic == nil {
			hs.byTopic = map[topic]*habit{}
		}
		h = &habit{topic: t}
		hs.list, hs.byTopic[t] = append(hs.list, h), h
	}
	if value != 0 {
		if slices.Contains(h.values[:], value) {
			return
		}
		copy(h.values[1:], h.values[:])
		h.values[0] = value
	}
	h.beat(now)
}

// loggerWords say nothing of a line's kind.
var loggerWords = strings.Fields("time ts level msg info debug am pm utc mon tue wed thu fri sat sun jan feb mar apr may jun jul aug sep oct nov dec")

// complaintStems begin the words of a line that tells of an error or a refusal.
var complaintStems = strings.Fields("error fail refus reject denied invalid unknown unauthori already cannot expired mismatch timeout disconnect retry reconnect")

// noteLine leaves out the names of peers, since who wins or comes first may rightly change.
func (p *player) noteLine(text []byte) {
	var kind, words []string
	var word string
	figures := map[string][]byte{}
	for token := range bytes.FieldsFuncSeq(text[:min(len(text), lineHead)], func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		switch token := string(token); {
		case p.session.playerNamed(token) != nil:
		case slices.Contains(loggerWords, strings.ToLower(token)):
			word = ""
		case !strings.ContainsFunc(token, unicode.IsDigit):
			if lower := strings.ToLower(token); slices.ContainsFunc(complaintStems, func(stem string) bool { return strings.HasPrefix(lower, stem) }) {
				p.habits.complaints.beat(p.Lab.Now())
			}
			if word = token; len(kind) < kindWords {
				kind = append(kind, word)
			}
		case word != "":
			if figures[word] == nil {
				words = append(words, word)
			}
			figures[word] = append(append(figures[word], token...), ' ')
		}
	}
	line, now := strings.Join(kind, " "), p.Lab.Now()
	p.habits.note(topic{line: line}, 0, now)
	for _, word := range words {
		p.habits.note(topic{line: line, word: word}, xxhash.Sum64(figures[word]), now)
	}
}

func (p *player) noteSections(l *statelines.Line) {
	for _, s := range l.Sections {
		if p.session.playerNamed(s.Name) == nil {
			p.habits.note(topic{section: s.Name}, xxhash.Sum64(s.Value), p.Lab.Now())
		}
	}
}

// isRegular reports whether it has gone on all through the long window.
func (h *habit) isRegular(now time.Duration) bool {
	const leastBeats, longestGap = 4, longWindow / 3
	n, at := h.beatsAfter(now-longWindow), now-longWindow
	for _, beat := range h.recent[len(h.recent)-n:] {
		if beat-at > longestGap {
			return false
		}
		at = beat
	}
	return n >= leastBeats && now-at <= longestGap
}

// alike lists the peers that could take over what one does, itself among them.
func (s *session) alike(p *player) []*player {
	return slices.DeleteFunc(slices.Clone(s.players), func(other *player) bool { return other.program.Name != p.program.Name })
}

// learn gives the signs that the calm at the start of a long run has shown.
func (m *minder) learn() (signs []sign) {
	if !m.lab.Hunt.Kind.Learns() || !m.judges() {
		return nil
	}
	isClient := make([]bool, len(m.players))
	for i, p := range m.players {
		isClient[i] = p.isClient()
		for _, h := range p.habits.list {
			h.isKept, h.longestGap = !m.gone[i] && h.isRegular(m.began), 0
		}
	}
	for i, p := range m.players {
		fellows := slices.DeleteFunc(m.alike(p), func(other *player) bool { return !isClient[other.Index] })
		for n, h := range p.habits.list {
			if h.isKept {
				signs = append(signs, sign{keeping, i, n})
				h.isShared = isClient[i] && !slices.ContainsFunc(fellows, func(other *player) bool {
					theirs := other.habits.byTopic[h.topic]
					return theirs == nil || !theirs.isKept
				})
			}
		}
		if !m.gone[i] && p.habits.complaints.beatsAfter(m.began-longWindow/2) == 0 {
			signs = append(signs, sign{content, i, 0})
		}
		if isClient[i] && !m.gone[i] {
			signs = append(signs, sign{pacing, i, 0})
			for _, other := range m.alike(p) { // in a mesh it may take over the work of any
				if slices.ContainsFunc(m.players, other.hasDialled) {
					p.sends.usual = max(p.sends.usual, other.sends.most)
				}
			}
		}
	}
	return signs
}

// keeps reports whether a habit has gone on since some time. One that goes with a role may have passed to another peer.
func (s *session) keeps(p *player, h *habit, since time.Duration) bool {
	now := s.lab.Now()
	since += shortWindow // in which a backlog is worked off
	return h.alive(now, since) || !h.isShared && s.lab.Hunt.Kind.Learns() && slices.ContainsFunc(s.alike(p), func(other *player) bool {
		theirs := other.habits.byTopic[h.topic]
		return theirs != nil && theirs.alive(now, since)
	})
}

// isReliable reports whether a control run has shown a sign so surely that its absence is no chance.
func (m *minder) isReliable(g sign) bool {
	switch p := m.players[g.peer]; g.kind {
	case keeping, printing:
		h := m.pulseOf(g)
		return max(h.longestGap, m.lab.Now()-h.last) <= m.Within/6
	case content:
		return p.habits.complaints.last <= m.began
	case pacing:
		return p.sends.most <= p.sends.limit()
	default:
		return true
	}
}

// narrow leaves the learnt signs out of a finding and its control, unless they are all that is missing.
func narrow(had, missing []sign) (_, _ []sign) {
	if plain := slices.DeleteFunc(slices.Clone(missing), sign.isLearnt); len(plain) > 0 {
		return had, plain
	}
	return slices.Concat(had, missing), missing
}

// lapsed finds a habit that a client has kept for minutes of a calm and then dropped, while it still talks.
// A line of a new kind at about that time, such as "out of gold", is taken for the reason.
func (m *minder) lapsed() *sign {
	const leastSpan, leastBeats = 2 * time.Minute, 20
	now := m.lab.Now()
	isExplained := func(h *habit) bool {
		return slices.ContainsFunc(m.players, func(p *player) bool {
			return slices.ContainsFunc(p.habits.list, func(news *habit) bool {
				return news.word == "" && news.section == "" && news.beats < leastBeats && (news.first-h.last).Abs() <= h.longestGap+longWindow
			})
		})
	}
	for _, p := range m.minded {
		talks := func(other *player) bool {
			return m.pulseOf(sign{talking, p.Index, other.Index}).alive(now, 0) && m.pulseOf(sign{talking, other.Index, p.Index}).alive(now, 0)
		}
		for n, h := range p.habits.list {
			if h.beats >= leastBeats && h.last-h.first >= leastSpan && h.hasLapsed(now) && now-h.last >= m.Within &&
				p.isClient() && slices.ContainsFunc(m.players, talks) && !isExplained(h) {
				return &sign{keeping, p.Index, n}
			}
		}
	}
	return nil
}

// sendSpan is the time over which a peer's messages are counted.
const sendSpan = 5 * time.Second

// sends counts a peer's messages, which multiply if each reconnection leaves a timer or a connection running.
type sends struct {
	// count is for the span that begins at from, and before for the one that ends there.
	from          time.Duration
	count, before int
	// most is the highest count apart from greetings, and usual that of any player like it before the faults.
	most, usual int
}

func (s *sends) limit() int { return s.usual*5/2 + 10 }

// countSends adds some, or with none brings the counts up to date.
func (p *player) countSends(n int, now time.Duration) {
	s := &p.sends
	if from := now.Truncate(sendSpan); from > s.from {
		if s.from > p.startedAt+time.Second {
			s.most = max(s.most, s.count)
		}
		if s.before = s.count; from > s.from+sendSpan {
			s.before = 0
		}
		s.from, s.count = from, 0
	}
	s.count += n
}

func (p *player) keepsPace(since time.Duration) bool {
	p.countSends(0, p.Lab.Now())
	return p.sends.from >= since+sendSpan && p.sends.before <= p.sends.limit() || !p.isClient() // or else it has become a host
}
