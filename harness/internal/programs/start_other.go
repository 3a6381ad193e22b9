//go:build !linux

package programs

import (
	"errors"

	"github.com/treadlab/treadlab/harness/internal/script"
)

var errHung = errors.ErrUnsupported

func (*session) useRealTime() error { return script.Skip("programs need Linux") }

func (p *player) prepare() error { return p.session.useRealTime() }

func (*player) start() (driver, screen, error) { return nil, nil, errors.ErrUnsupported }

func explainLook(err error) error { return err }
