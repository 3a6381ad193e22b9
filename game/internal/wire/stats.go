package wire

// Cause says why a datagram was refused. As an error it is that refusal.
type Cause uint8

// The causes.
const (
	Short        Cause = iota // too short to be ours
	Oversize                  // longer than MaxDatagram
	Foreign                   // another program's
	Corrupt                   // the checksum is wrong
	OtherVersion              // another version of the protocol
	Malformed                 // a message that does not read, or has no place here
	Replayed                  // seen before, or too old to tell
	Stranger                  // from someone who has not shown that they hear us
	OtherLobby                // from a peer of another lobby
	BadToken                  // of no connection that we have: an old session's, or a guess
	BadKey                    // a Join that the id's key did not sign
	NoRoute                   // to be relayed to a peer that we have no link to
	Full                      // a table or a queue is at its limit
	causes
)

// CauseNames has each cause's name, by its number.
var CauseNames = [causes]string{
	"short", "oversize", "foreign", "corrupt", "version", "malformed", "replayed",
	"stranger", "other_lobby", "bad_token", "bad_key", "no_route", "full",
}

func (c Cause) Error() string { return CauseNames[c] }

// Traffic counts datagrams or messages, and their bytes.
type Traffic struct{ Count, Bytes int }

func (t *Traffic) add(bytes int) {
	t.Count++
	t.Bytes += bytes
}

// Stats counts all that a process sent, received and refused.
type Stats struct {
	In, Out           Traffic
	KindsIn, KindsOut [kinds]Traffic
	Refused           [causes]int
	// Unsent counts datagrams that had no link to leave by.
	Unsent int
	// Superseded counts snapshots that were late, or never whole, when a newer
	// one came.
	Superseded int
}

// Dropped is the number of datagrams refused, for any cause.
func (s *Stats) Dropped() (n int) {
	for _, count := range s.Refused {
		n += count
	}
	return n
}
