//go:build !linux

package programs

import (
	"errors"

	"github.com/treadlab/treadlab/harness/internal/lua/script"
)

var errHung = errors.ErrUnsupported

func (*player) prepare() error { return script.Skip("programs need Linux") }

func (*player) start() (driver, error) { return nil, errors.ErrUnsupported }
