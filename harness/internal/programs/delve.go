package programs

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/script"
)

var delveCall = script.Method[*player]{
	Name: "delve", Doc: "Under `--debug`, lets [Delve attach](peek.md#delve) to a Go program, which stands still until the script next lets time pass.",
	Returns: returns(script.String, "The command to run in another terminal."),
	Do: func(p *player, _ *script.Call) (any, error) {
		still, err := p.still("delve")
		process, ok := still.(driver.Debuggable)
		switch {
		case !p.session.lab.Debug:
			return nil, errors.New("delve is for the prompt of `treadlab run --debug`")
		case err != nil:
			return nil, err
		case !ok:
			return nil, fmt.Errorf("%s is traced by the lab, and Linux lets a process have only one tracer. peek can still read its values", p)
		}
		process.ExpectDebugger()
		command := fmt.Sprint("dlv attach ", process.PID())
		if scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope"); len(scope) > 0 && strings.TrimSpace(string(scope)) != "0" && os.Geteuid() != 0 {
			command = "sudo $(which dlv)" + strings.TrimPrefix(command, "dlv")
		}
		return command, nil
	},
}
