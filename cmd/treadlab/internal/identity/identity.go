// Package identity keeps a player's id and secret key in a file of two lines:
//
//	00000000000000a1
//	treadlab-key-v1 <64 hex digits>
package identity

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/internal/usertext"
	"github.com/treadlab/treadlab/internal/wholefile"
)

const (
	version  = 1
	maxBytes = 4 << 10
)

var (
	lineEnd = regexp.MustCompile(`\r\n?|\n`)
	keyLine = regexp.MustCompile(`(?i)^treadlab-key-v([1-9]\d{0,8})\s+(.*)$`)
)

// New makes an identity that nobody has had.
func New() (who game.Identity) {
	_, _ = rand.Read(who.Key[:]) // it never fails
	for who.ID == 0 {
		var id [8]byte
		_, _ = rand.Read(id[:])
		who.ID = game.ID(binary.BigEndian.Uint64(id[:]))
	}
	return who
}

// Load reads the identity at path. It makes the file if there is none, and adds
// a key to one that has only an id. It writes to no other.
func Load(path string) (game.Identity, error) {
	who, err := load(path)
	if errors.Is(err, fs.ErrExist) { // another process made it first
		who, err = load(path)
	}
	return who, err
}

func load(path string) (game.Identity, error) {
	fresh := New()
	data, err := wholefile.Head(path, maxBytes+1)
	if errors.Is(err, fs.ErrNotExist) {
		return fresh, write(path, fresh, claim)
	} else if err != nil {
		return game.Identity{}, err
	}
	who, hasKey, err := parse(data)
	if err != nil {
		return game.Identity{}, fmt.Errorf("%s:%w. The file is left as it is: restore it, or name another to play as someone new", path, err)
	}
	if hasKey {
		return who, nil
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return game.Identity{}, err
	}
	who.Key = fresh.Key
	return who, write(path, who, atomic.ReplaceFile)
}

// parse's errors begin with a line number. They quote nothing, since the file
// holds a secret and the error may be posted for help.
func parse(data []byte) (who game.Identity, hasKey bool, err error) {
	if len(data) > maxBytes {
		return who, false, fmt.Errorf("1: an identity file has at most %d KiB, and this has more", maxBytes>>10)
	}
	if data, err = usertext.Decode(data); err != nil {
		return who, false, fmt.Errorf("1: %w", err)
	}
	for i, line := range lineEnd.Split(string(data), -1) {
		line = strings.TrimSpace(line)
		switch {
		case line == "":
		case who.ID == 0:
			who.ID, err = parseID(line)
		case !hasKey:
			hasKey, err = true, parseKey(line, who.Key[:])
		default:
			err = errors.New("nothing may follow the key")
		}
		if err != nil {
			return who, false, fmt.Errorf("%d: %w", i+1, err)
		}
	}
	if who.ID == 0 {
		err = errors.New("1: it is empty, and should begin with an id of 16 hex digits")
	}
	return who, hasKey, err
}

func parseID(line string) (game.ID, error) {
	id, err := strconv.ParseUint(line, 16, 64)
	if err != nil || len(line) != 16 || id == 0 {
		return 0, errors.New("the id must be 16 hex digits, not all 0")
	}
	return game.ID(id), nil
}

func parseKey(line string, key []byte) error {
	m := keyLine.FindStringSubmatch(line)
	if m == nil {
		return fmt.Errorf("the line after the id must be treadlab-key-v%d, a space and the key", version)
	}
	if m[1] != strconv.Itoa(version) {
		return fmt.Errorf("version %s of the identity format is newer than this treadlab, which reads version %d", m[1], version)
	}
	digits, err := hex.DecodeString(m[2])
	if err != nil || len(digits) != len(key) {
		return fmt.Errorf("the key must be %d hex digits", 2*len(key))
	}
	copy(key, digits)
	return nil
}

func format(who game.Identity) string {
	return fmt.Sprintf("%v\ntreadlab-key-v%d %x\n", who.ID, version, who.Key)
}

// write fills a private file beside path, and has place put it there.
func write(path string, who game.Identity, place func(from, to string) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: cannot save the identity: %w", path, err)
		}
	}()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".identity-*") // with mode 0600
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }() // a rename has taken it already
	_, err = f.WriteString(format(who))
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return place(f.Name(), path)
}

// claim puts a file at a path that must be free. A hard link does that in one
// step, but not every file system has them.
func claim(from, to string) error {
	err := os.Link(from, to)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	return atomic.ReplaceFile(from, to)
}
