//go:build linux && amd64

package traced_test

import (
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }
