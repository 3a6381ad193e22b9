package lobby

import (
	"net/netip"
	"testing"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

func TestAPeerWithNoBeaconAnswersNone(t *testing.T) {
	t.Parallel()
	w, cafe := newTown(t, 1, 2), netsim.HostConfig{LAN: "cafe", NAT: netsim.PortRestricted}
	w.add(cafe)
	stranger := w.add(cafe, func(c *Config) {
		c.Introducer, c.Beacon = netip.AddrPort{}, netip.AddrPortFrom(netip.MustParseAddr("255.255.255.255"), gamePort)
	})
	w.RunUntil(5 * time.Second)
	if len(stranger.contacts) > 0 {
		t.Errorf("the stranger has met %s", stranger.contacts[0].Name)
	}
}
