package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// TestMain lets the test binary stand in for each process of a run.
func TestMain(m *testing.M) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	switch append(os.Args, "")[1] {
	case "worker":
		err = Serve(ctx, toyFixture())
	case "parent":
		var c Config
		if err = json.Unmarshal([]byte(os.Args[2]), &c); err == nil {
			_, err = Run(ctx, os.Stdout, toyFixture(), c)
		}
	case "sleeper":
		time.Sleep(time.Minute)
	default:
		stop()
		// Otherwise each worker waits a second at its exit under the race detector.
		if err = os.Setenv("GORACE", "atexit_sleep_ms=0"); err == nil {
			os.Exit(m.Run())
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	os.Exit(0)
}

// toy is a fixture whose lab can do each thing that a real one might, good or bad.
type toy struct{ shown bool }

type toyLab struct {
	Env
	ctx    context.Context
	shown  bool
	faults int
	atEnd  error
}

func toyFixture() Fixture {
	t := new(toy)
	return Fixture{API: toyAPI, Check: t.Check, Start: t.Start, Main: t.Main}
}

func (*toy) Check(o Options) error {
	for _, rule := range o.Overrides {
		if rule.Name != "speed" {
			return fmt.Errorf("no rule %s", rule.Name)
		}
	}
	return nil
}

func (t *toy) Main(serve func()) error {
	t.shown = true
	serve()
	return nil
}

func (t *toy) Start(ctx context.Context, env Env) (Session, error) {
	switch {
	case env.Real:
		return nil, script.Skip("toys are not real")
	case strings.Contains(env.Test, "cannot start"):
		panic("no start")
	}
	return &toyLab{Env: env, ctx: ctx, shown: t.shown, faults: 8}, nil
}

func (l *toyLab) Global() any                    { return l }
func (*toyLab) Idle()                            {}
func (*toyLab) DrawSteps(context.Context, Rerun) {}

func (l *toyLab) Finish(failed bool) error {
	l.Recorder.SetDigest(fmt.Sprint("failed=", failed))
	return l.atEnd
}

func (l *toyLab) Shrink(ctx context.Context, rerun Rerun, _ *Errands) (string, error) {
	for rerun(ctx, func(ctx context.Context, env Env) (Session, error) {
		return &toyLab{Env: env, ctx: ctx, faults: l.faults - 1}, nil
	}) != nil {
		if l.faults--; l.faults == 0 {
			return "", errors.New("it fails with no faults")
		}
	}
	return fmt.Sprint("shrunk to ", l.faults), nil
}

func toyCall(name string, do func(l *toyLab, c *script.Call, arg script.Value) (any, error)) script.Method[*toyLab] {
	return script.Method[*toyLab]{
		Name: name, Params: script.Fields{script.Opt("arg", script.Any, "")}, Returns: script.Returns(script.Any, ""),
		Do: func(l *toyLab, c *script.Call) (any, error) { return do(l, c, c.Arg("arg")) },
	}
}

var toyAPI = script.NewAPI(script.Methods(script.ClassOf[*toyLab]("Lab", ""), []script.Method[*toyLab]{
	toyCall("info", func(l *toyLab, _ *script.Call, _ script.Value) (any, error) {
		return script.Table{"seed", l.Seed, "faults", l.faults, "shown", l.shown, "options", fmt.Sprint(l.Options)}, nil
	}),
	toyCall("metric", func(l *toyLab, _ *script.Call, arg script.Value) (any, error) {
		return nil, l.Recorder.Metric("m", result.Metric{Value: arg.Float(), Min: new(0.0)})
	}),
	toyCall("golden", func(l *toyLab, _ *script.Call, arg script.Value) (any, error) {
		trace := []golden.Checkpoint{{Tick: 1, Hash: 2, Sections: []golden.SectionHash{{Name: "all", Hash: 3}}}}
		l.atEnd = errors.Join(l.atEnd, l.Recorder.ExpectHashes(arg.String(), trace))
		return nil, nil
	}),
	toyCall("fail_at_end", func(l *toyLab, _ *script.Call, _ script.Value) (any, error) {
		l.atEnd = errors.Join(l.atEnd, errors.New("a late finding"))
		return nil, nil
	}),
	toyCall("chatter", func(*toyLab, *script.Call, script.Value) (any, error) { return fmt.Println("stray words") }),
	toyCall("mark", func(_ *toyLab, _ *script.Call, arg script.Value) (any, error) {
		return nil, os.WriteFile(arg.String(), []byte(strconv.Itoa(os.Getpid())), 0o644)
	}),
	toyCall("spawn", func(_ *toyLab, _ *script.Call, arg script.Value) (any, error) {
		child := exec.Command(os.Args[0], "sleeper")
		if err := child.Start(); err != nil {
			return nil, err
		}
		return nil, os.WriteFile(arg.String(), []byte(strconv.Itoa(child.Process.Pid)), 0o644)
	}),
	toyCall("block", func(l *toyLab, _ *script.Call, _ script.Value) (any, error) {
		<-l.ctx.Done()
		return nil, l.ctx.Err()
	}),
	toyCall("hang", func(*toyLab, *script.Call, script.Value) (any, error) { select {} }),
	toyCall("die", func(*toyLab, *script.Call, script.Value) (any, error) {
		go panic("in another goroutine")
		select {}
	}),
}))

// write makes files, given as path and text in turn.
func write(t testing.TB, files ...string) {
	t.Helper()
	for i := 0; i < len(files); i += 2 {
		if err := errors.Join(os.MkdirAll(filepath.Dir(files[i]), 0o755), os.WriteFile(files[i], []byte(files[i+1]), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

// project works in a new folder with those files.
func project(t testing.TB, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, files...)
}

func withDefaults(c Config) Config {
	c.WorkerArgs = []string{"worker"}
	if c.Timeout == 0 {
		c.Timeout = DefaultTimeout
	}
	if c.Paths == nil {
		c.Paths = []string{"."}
	}
	return c
}

// mustRun returns the report as it was written, and the console's text.
func mustRun(t testing.TB, c Config) (*report.Report, string) {
	t.Helper()
	var out strings.Builder
	passed, err := Run(t.Context(), &out, toyFixture(), withDefaults(c))
	if err != nil {
		t.Fatal(err)
	}
	if c.Report == "" {
		c.Report = report.DefaultDir
	}
	r := load(t, c.Report)
	if passed != (r.Summary.Failed == 0 && r.Summary.Error == "") {
		t.Errorf("passed is %v for %s", passed, r.Summary)
	}
	return r, out.String()
}

func load(t testing.TB, dir string) *report.Report {
	t.Helper()
	r := new(report.Report)
	_, unsound := report.LoadBaseline(dir) // which checks every result, but keeps none
	data, err := os.ReadFile(filepath.Join(dir, report.JSONFile))
	if err := errors.Join(unsound, err, json.Unmarshal(data, r)); err != nil {
		t.Fatal(err)
	}
	return r
}

// expectResults takes the start of "status name: error" for each result.
func expectResults(t *testing.T, r *report.Report, want ...string) {
	t.Helper()
	if len(r.Tests) != len(want) {
		t.Errorf("%d results, want %d", len(r.Tests), len(want))
	}
	for i, test := range r.Tests[:min(len(want), len(r.Tests))] {
		if got := fmt.Sprintf("%s %s: %s%s", test.Status, test.Name, test.Error, test.SkipReason); !strings.HasPrefix(got, want[i]) {
			t.Errorf("result %d\n got: %s\nwant: %s", i, got, want[i])
		}
	}
}
