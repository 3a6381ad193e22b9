// Package virtual is what the drivers of virtual time share: a peer's clock and
// luck, the order of turns, and the judging of a hang.
package virtual
