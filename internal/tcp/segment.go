package tcp

import "encoding/binary"

const (
	headerBytes = 20
	// windowShift is the window scale of this end.
	windowShift = 7
	maxBlocks   = 4
)

type flags uint8

const (
	fin flags = 1 << iota
	syn
	rst
	psh
	ack
)

// The kinds of option.
const (
	optionNone          = 1
	optionMSS           = 2
	optionScale         = 3
	optionSACKPermitted = 4
	optionSACK          = 5
)

// A segment has the wire format of RFC 9293, so that Wireshark can follow it.
type segment struct {
	seq, ack uint32
	flags    flags
	window   int
	mss      int         // with syn
	shift    uint8       // with syn, the scale of its sender's later windows
	blocks   [][2]uint32 // what has arrived past a gap
	data     []byte
}

func (s *segment) has(f flags) bool { return s.flags&f != 0 }

// length counts sequence numbers, of which syn and fin each take one.
func (s *segment) length() int {
	if s.has(syn | fin) {
		return len(s.data) + 1
	}
	return len(s.data)
}

func (s *segment) encode(b []byte) []byte {
	be := binary.BigEndian
	window := s.window >> windowShift
	if s.has(syn) {
		window = min(s.window, 0xffff)
	}
	b = be.AppendUint32(be.AppendUint32(append(b[:0], 0, 0, 0, 0), s.seq), s.ack)
	b = append(be.AppendUint16(append(b, 0, byte(s.flags)), uint16(window)), 0, 0, 0, 0)
	if s.has(syn) {
		b = be.AppendUint16(append(b, optionMSS, 4), uint16(s.mss))
		b = append(b, optionNone, optionNone, optionSACKPermitted, 2, optionNone, optionScale, 3, windowShift)
	} else if len(s.blocks) > 0 {
		b = append(b, optionNone, optionNone, optionSACK, byte(2+8*len(s.blocks)))
		for _, block := range s.blocks {
			b = be.AppendUint32(be.AppendUint32(b, block[0]), block[1])
		}
	}
	b[12] = byte(len(b) / 4 << 4)
	return append(b, s.data...)
}

// decode reads what encode wrote, or Linux's answer to that, which has the same options. The window is not scaled.
func decode(b []byte) segment {
	be, size := binary.BigEndian, int(b[12]>>4)*4
	s := segment{seq: be.Uint32(b[4:]), ack: be.Uint32(b[8:]), flags: flags(b[13]), window: int(be.Uint16(b[14:])), data: b[size:]}
	if s.has(syn) {
		s.mss, s.shift = int(be.Uint16(b[headerBytes+2:])), b[size-1]
		return s
	}
	for at := headerBytes + 4; at < size; at += 8 {
		s.blocks = append(s.blocks, [2]uint32{be.Uint32(b[at:]), be.Uint32(b[at+4:])})
	}
	return s
}

// An offset is a place in one direction's stream. The syn is at 0, and it never wraps.
type offset int64

// unwrap gives the offset nearest to near that has a sequence number, in a stream that began at first.
func unwrap(seq, first uint32, near offset) offset {
	return near + offset(int32(seq-first-uint32(near)))
}
