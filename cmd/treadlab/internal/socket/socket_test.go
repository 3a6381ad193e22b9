package socket

import (
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"testing"
)

func TestResolve(t *testing.T) {
	for text, want := range map[string]string{
		"127.0.0.1": "127.0.0.1:5", "127.0.0.1:80": "127.0.0.1:80",
		"127.0.0.1:0": "port of 1 to 65535", "127.0.0.1:65536": "port of 1 to 65535", "0.0.0.0": "names no machine",
	} {
		if addr, err := Resolve(text, 5); !strings.Contains(fmt.Sprint(addr, err), want) {
			t.Errorf("%s gives %v and %v, want %s", text, addr, err, want)
		}
	}
}

func TestAPortThatIsTakenIsNamed(t *testing.T) {
	log := slog.New(slog.DiscardHandler)
	conn, addr, err := (&Config{Addr: netip.MustParseAddrPort("127.0.0.1:0")}).Open(log)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close() //nolint:errcheck // nothing was sent
	if _, _, err := (&Config{Addr: addr}).Open(log); !strings.Contains(fmt.Sprint(err), fmt.Sprintf("UDP port %d is in use", addr.Port())) {
		t.Errorf("the error is %v", err)
	}
}
