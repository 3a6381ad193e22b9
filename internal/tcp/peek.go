package tcp

// A Gist is what an onlooker wants to know of a segment.
type Gist struct {
	// Dials marks the first of a handshake, and Closes one that ends or resets its connection.
	Dials, Closes, HasData bool
}

// Peek reads the header of a segment of any TCP's.
func Peek(b []byte) Gist {
	if len(b) < headerBytes {
		return Gist{}
	}
	f := flags(b[13])
	return Gist{Dials: f&(syn|ack) == syn, Closes: f&(fin|rst) != 0, HasData: len(b) > int(b[12]>>4)*4}
}
