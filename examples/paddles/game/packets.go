package game

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
)

// MovesPerPacket keeps a packet small.
const MovesPerPacket = 40

// A Report goes from a player to the server in each tick.
type Report struct {
	Name string
	Move Move
	// Round and Tick say how far its world has got.
	Round uint32
	Tick  int
}

// An Update goes from the server to a player. It has the moves from the tick that the player last reported.
type Update struct {
	Names [2]string
	Round uint32
	From  int
	Moves [][2]Move
}

// Pack adds a checksum, since UDP's own is weak.
func Pack[T Report | Update](message T) []byte {
	data, _ := json.Marshal(message) // it has only numbers and strings
	return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// Unpack reports false for a damaged packet.
func Unpack[T Report | Update](packet []byte) (message T, ok bool) {
	end := len(packet) - 4
	ok = end > 0 && crc32.ChecksumIEEE(packet[:end]) == binary.BigEndian.Uint32(packet[end:]) && json.Unmarshal(packet[:end], &message) == nil
	return message, ok
}
