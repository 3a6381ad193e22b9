package echo

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"log"
)

// TLS is for both sides. Its certificate is made on the spot, so there is nothing to check it against.
func TLS(protocols ...string) *tls.Config {
	public, private, _ := ed25519.GenerateKey(nil) // it cannot fail
	cert, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	if err != nil {
		log.Fatal(err)
	}
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: private}}, InsecureSkipVerify: true, NextProtos: protocols}
}
