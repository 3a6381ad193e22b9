package client_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }

func project(t *testing.T) *labtest.Project {
	t.Parallel()
	script, err := os.ReadFile("testdata/client.lua")
	if err != nil {
		t.Fatal(err)
	}
	server := labtest.InRepository("harness/internal/programs/client/testdata/server")
	return labtest.New(t, "client.lua", string(script), "treadlab.toml", fmt.Sprintf("programs.server.go = %q", server))
}

func TestAClientRepeats(t *testing.T) {
	project(t).Run("client.lua", labtest.Options{Repeat: "2"}).Passes("2 runs, all the same")
}

func TestAClientTalksToLinuxInRealTime(t *testing.T) {
	labtest.Stress(t)
	labtest.NeedNamespaces(t)
	project(t).Run("client.lua", labtest.Options{Real: true, Tags: []string{"real"}}).Passes("3 passed")
}
