package rig

import "slices"

// checkInvariants asks each until it has been broken once.
func (l *Lab) checkInvariants() {
	where := l.Where
	l.looking = true
	l.invariants = slices.DeleteFunc(l.invariants, func(broken func() bool) bool { return broken() })
	l.looking, l.Where = false, where
}

// Always asks a function at each check from now on, until it reports that its invariant is broken.
func (l *Lab) Always(check func() (broken bool)) error {
	if l.looking {
		return ErrOnlyLook
	}
	l.invariants = append(l.invariants, check)
	return nil
}

// Unwatched lets a function change the run in ways that the script's invariants have not allowed for.
func (l *Lab) Unwatched(do func() error) error {
	invariants := l.invariants
	defer func() { l.invariants = invariants }()
	l.invariants = nil
	return do()
}
