package tanks_test

import (
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

type options = labtest.Options

func TestMain(m *testing.M) { labtest.Main(m) }
