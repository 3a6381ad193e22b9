package lan

import (
	"fmt"
	"net/netip"
	"testing"
)

func TestTheBeaconGoesToEachNetworkOfItsSocket(t *testing.T) {
	networks := []netip.Prefix{
		netip.MustParsePrefix("192.168.1.7/24"), netip.MustParsePrefix("10.1.2.3/20"), netip.MustParsePrefix("10.9.9.9/32"),
	}
	for bound, want := range map[string]string{
		"0.0.0.0:47296":   "[192.168.1.255:47296 10.1.15.255:47296]",
		"10.1.2.3:5000":   "[10.1.15.255:47296 10.1.15.255:5000]",
		"127.0.0.1:47296": "[]",
	} {
		if got := fmt.Sprint(beaconConn{bound: netip.MustParseAddrPort(bound)}.targets(networks)); got != want {
			t.Errorf("%s: got %s, want %s", bound, got, want)
		}
	}
}
