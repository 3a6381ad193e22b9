package rig

import (
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
)

const (
	// More peers than maxUncrowded are a crowd, of which the report shows maxFeatured one by one.
	maxUncrowded, maxFeatured = 32, 6
	// Failures and servers each take so many of those places at most.
	featuredOfAKind = 3
)

// IsCrowd reports whether there are too many peers to tell of each.
func (l *Lab) IsCrowd() bool { return len(l.peers) > maxUncrowded }

// Featured lists the peers to tell of. In a crowd those are the ones that a failure
// is about, the servers, any that have had findings, and then the first.
func (l *Lab) Featured() []*Peer {
	if !l.IsCrowd() {
		return l.peers
	}
	var featured []*Peer
	add := func(most int, peers ...*Peer) {
		for _, p := range peers {
			if p != nil && most > 0 && len(featured) < maxFeatured && !slices.Contains(featured, p) {
				featured, most = append(featured, p), most-1
			}
		}
	}
	var failed, allowed []*Peer
	if m := l.culprit(); m != nil {
		headline, _, _ := strings.Cut(m.message, "\n")
		failed = append(failed, m.peer)
		for word := range strings.FieldsSeq(headline) {
			failed = append(failed, l.peerNamed(strings.Trim(word, `:,."()`)))
		}
	}
	for _, f := range l.Findings.firsts {
		if l.Findings.Allows(f.kind, f.class.peer) {
			allowed = append(allowed, f.mishap.peer)
		} else {
			failed = append(failed, f.mishap.peer)
		}
	}
	add(featuredOfAKind, failed...)
	add(featuredOfAKind, slices.DeleteFunc(slices.Clone(l.peers), func(p *Peer) bool { return !p.IsServer() })...)
	add(maxFeatured, allowed...)
	add(max(featuredOfAKind-len(featured), 1), l.peers...)
	return featured
}

func namesOf(peers []*Peer) (names []string) {
	for _, p := range peers {
		names = append(names, p.Name)
	}
	return names
}

// ListNames joins names with commas, and only counts most of a crowd's.
func ListNames(names []string) string {
	if len(names) <= maxUncrowded {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:maxFeatured], ", ") + " and " + result.Count(len(names)-maxFeatured, "other")
}
