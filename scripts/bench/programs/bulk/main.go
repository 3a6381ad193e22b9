// Bulk moves bytes over TCP: "bulk send BYTES" serves so many to each caller, and "bulk fetch HOST" counts them.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"strconv"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: bulk send BYTES, or bulk fetch HOST")
	}
	buf := make([]byte, 32<<10) // as io.Copy has
	if os.Args[1] == "fetch" {
		conn, err := net.Dial("tcp", os.Args[2]+":7000")
		check(err)
		total := 0
		for err == nil {
			var n int
			n, err = conn.Read(buf)
			total += n
		}
		if !errors.Is(err, io.EOF) {
			log.Fatal(err)
		}
		fmt.Println("fetched", total)
		return
	}
	size, err := strconv.Atoi(os.Args[2])
	check(err)
	listener, err := net.Listen("tcp", ":7000")
	check(err)
	for {
		conn, err := listener.Accept()
		check(err)
		for left := size; left > 0; left -= len(buf) {
			_, err := conn.Write(buf[:min(left, len(buf))])
			check(err)
		}
		check(conn.Close())
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
