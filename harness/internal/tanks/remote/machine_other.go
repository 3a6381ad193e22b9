//go:build !linux

package remote

import (
	"io"

	"github.com/treadlab/treadlab/harness/internal/script"
)

// A Machine needs Linux's namespaces.
type Machine struct{}

func (*Machine) spawn(*Process) (io.ReadWriteCloser, error) {
	return nil, script.Skip("--real needs Linux")
}
