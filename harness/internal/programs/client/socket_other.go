//go:build !linux

package client

import (
	"errors"

	"github.com/treadlab/treadlab/netsim"
)

func newDialer(*netsim.Network, *netsim.Host, uint64, func(string)) (dialer, error) {
	return nil, errors.ErrUnsupported
}
