// Package labtest lets the tests of any package run scripts in the whole lab.
// Each run is a process with its own folder and environment, so such tests can be parallel.
package labtest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness"
	"github.com/treadlab/treadlab/harness/internal/analysis"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// Options are the flags of a run.
type Options = harness.RunOptions

// Main is the TestMain of a package that uses this one.
func Main(m *testing.M) {
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	passed := true
	switch append(os.Args, "")[1] {
	case "run":
		var o Options
		if err = json.Unmarshal([]byte(os.Args[2]), &o); err == nil {
			passed, err = harness.Run(ctx, os.Stdout, o)
		}
	case "worker":
		err = harness.Work(ctx)
	default:
		signal.Reset()
		os.Exit(m.Run())
	}
	switch {
	case errors.Is(err, context.Canceled):
		os.Exit(Interrupted)
	case err != nil:
		fmt.Fprintln(os.Stderr, err)
		os.Exit(Refused)
	case !passed:
		os.Exit(Failed)
	}
	os.Exit(Passed)
}

// The exit codes of a run, which are those of `treadlab run`.
const (
	Passed      = 0
	Failed      = 1
	Refused     = 2
	Interrupted = 130
)

// A Project is a folder with scripts.
type Project struct {
	T   testing.TB
	Dir string
	// Env is added to that of each run.
	Env []string
}

// New makes a project from the names and texts of its files, in turn.
func New(t testing.TB, files ...string) *Project {
	p := &Project{T: t, Dir: t.TempDir()}
	for file := range slices.Chunk(files, 2) {
		p.Put(file[0], file[1])
	}
	return p
}

// CopyOf makes a project from a folder.
func CopyOf(t testing.TB, folder string) *Project {
	p := New(t)
	p.must(os.CopyFS(p.Dir, os.DirFS(folder)))
	return p
}

// Testdata makes a project from the scripts in a folder of harness/testdata.
// Its programs stay where they are, so that all such projects share one build of each.
func Testdata(t testing.TB, name string) *Project {
	folder := InRepository("harness/testdata", name)
	p := CopyOf(t, folder)
	p.Put("treadlab.toml", strings.ReplaceAll(p.Text("treadlab.toml"), `"./`, `"`+filepath.ToSlash(folder)+"/"))
	return p
}

// InRepository gives the whole path of one of the repository's files.
func InRepository(path ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "../../../..", filepath.Join(path...))
}

// OnlyOnPath leaves the PATH of its runs with nothing but these programs.
func (p *Project) OnlyOnPath(programs ...string) {
	p.T.Helper()
	dir := p.T.TempDir()
	for _, name := range programs {
		path, err := exec.LookPath(name)
		p.must(err)
		p.must(os.Symlink(path, filepath.Join(dir, name)))
	}
	p.Env = append(p.Env, "PATH="+dir)
}

func (p *Project) must(err error) {
	p.T.Helper()
	if err != nil {
		p.T.Fatal(err)
	}
}

// Path gives the whole path of one of its files.
func (p *Project) Path(name string) string { return filepath.Join(p.Dir, name) }

// Put writes a file.
func (p *Project) Put(name, text string) {
	p.T.Helper()
	p.must(os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
	p.must(os.WriteFile(p.Path(name), []byte(text), 0o644))
}

// Text reads a file.
func (p *Project) Text(name string) string {
	p.T.Helper()
	data, err := os.ReadFile(p.Path(name))
	p.must(err)
	return string(data)
}

// Replay checks one of its replays, as `treadlab replay` does.
func (p *Project) Replay(name string) (says string, agrees bool) {
	p.T.Helper()
	data := strings.NewReader(p.Text(name))
	replay, err := game.OpenReplay(name, io.NewSectionReader(data, 0, data.Size()))
	p.must(err)
	lines, agrees, err := replay.Check(p.T.Context())
	p.must(err)
	return strings.Join(lines, "\n"), agrees
}

// Command is that of a run of one script.
func (p *Project) Command(script string, o Options) *exec.Cmd {
	o.Paths, o.WorkerArgs = []string{script}, []string{"worker"}
	if o.Timeout == 0 {
		o.Timeout = 5 * time.Minute
	}
	options, err := json.Marshal(o)
	p.must(err)
	self, err := os.Executable()
	p.must(err)
	cmd := exec.Command(self, "run", string(options))
	cmd.Dir, cmd.Env = p.Dir, append(os.Environ(), p.Env...)
	return cmd
}

// A Run is one that has been started.
type Run struct {
	*Project
	Cmd    *exec.Cmd
	report string

	mu  sync.Mutex
	out bytes.Buffer
}

// Start starts a run, which ends with the test at the latest.
func (p *Project) Start(script string, o Options) *Run {
	p.T.Helper()
	r := &Run{Project: p, Cmd: p.Command(script, o), report: o.Report}
	if r.report == "" {
		r.report = harness.DefaultReport
	}
	r.Cmd.Stdout, r.Cmd.Stderr = r, r
	p.must(r.Cmd.Start())
	p.T.Cleanup(r.Kill)
	return r
}

func (r *Run) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.out.Write(data)
}

// Console is what it has printed so far.
func (r *Run) Console() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.out.String()
}

// Exit waits for its end, and gives its exit code.
func (r *Run) Exit() int {
	_ = r.Cmd.Wait() // the code says as much
	return r.Cmd.ProcessState.ExitCode()
}

// Refuses requires that it ends without running its tests, and says each of the parts.
func (r *Run) Refuses(parts ...string) {
	r.T.Helper()
	if code := r.Exit(); code != Refused {
		r.T.Errorf("exit %d, want a refusal:\n%s", code, r.Console())
	}
	Contains(r.T, r.Console(), parts...)
}

// Kill sends SIGKILL, unless it has ended.
func (r *Run) Kill() {
	_ = r.Cmd.Process.Kill()
	_ = r.Cmd.Wait()
}

// Until waits for something, for long enough to allow for a first build.
func (r *Run) Until(what string, done func() bool) {
	r.T.Helper()
	for end := time.Now().Add(5 * time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			r.T.Fatalf("waited in vain until %s:\n%s", what, r.Console())
		}
	}
}

// Await waits until the console matches a pattern.
func (r *Run) Await(pattern string) {
	r.T.Helper()
	wanted := regexp.MustCompile(pattern)
	r.Until("it printed "+pattern, func() bool { return wanted.MatchString(r.Console()) })
}

// An Outcome is the report of a run that has ended.
type Outcome struct {
	*Run
	Summary result.Summary
	Sweep   *analysis.Sweep
	Hunt    *result.Hunt
	Tests   []result.Test
}

// Wait waits for its end, and reads its report.
func (r *Run) Wait() *Outcome {
	r.T.Helper()
	if code := r.Exit(); code != Passed && code != Failed {
		r.T.Fatalf("exit %d:\n%s", code, r.Console())
	}
	var read struct {
		Summary result.Summary
		Sweep   *analysis.Sweep
		Hunt    *result.Hunt
		Tests   []result.Test
	}
	r.must(json.Unmarshal([]byte(r.Text(r.report+"/report.json")), &read))
	return &Outcome{r, read.Summary, read.Sweep, read.Hunt, read.Tests}
}

// Run runs a script.
func (p *Project) Run(script string, o Options) *Outcome {
	p.T.Helper()
	return p.Start(script, o).Wait()
}

// Passes requires that every test has passed, and that the console has each of the parts.
func (o *Outcome) Passes(parts ...string) *Outcome {
	o.T.Helper()
	if o.Exit() != Passed || o.Summary.Passed == 0 || o.Summary.Passed != len(o.Tests) {
		o.T.Fatalf("not every test passed:\n%s", o.Console())
	}
	Contains(o.T, o.Console(), parts...)
	return o
}

// Fails requires that the run has failed, and that the console has each of the parts.
func (o *Outcome) Fails(parts ...string) *Outcome {
	o.T.Helper()
	if o.Exit() != Failed {
		o.T.Fatalf("the run did not fail:\n%s", o.Console())
	}
	Contains(o.T, o.Console(), parts...)
	return o
}

// FailsAsNamed requires that each test has failed, with an error of which its name is a pattern.
func (o *Outcome) FailsAsNamed() *Outcome {
	o.T.Helper()
	for _, t := range o.Fails().Tests {
		if t.Status != result.Failed || !regexp.MustCompile(t.Name).MatchString(t.Error) {
			o.T.Errorf("want %s\ngot %s: %s", t.Name, t.Status, t.Error)
		}
	}
	return o
}

// Artifact gives the path in the project of one of the first test's files.
func (o *Outcome) Artifact(name string) string {
	o.T.Helper()
	return o.ArtifactOf(o.Tests[0], name)
}

// ArtifactOf gives the path in the project of one of a test's files.
func (o *Outcome) ArtifactOf(test result.Test, name string) string {
	o.T.Helper()
	for _, a := range test.Artifacts {
		if a.Name == name {
			return filepath.Join(o.report, a.Path)
		}
	}
	o.T.Fatalf("there is no %s:\n%s", name, o.Console())
	return ""
}

// FailsAtStep requires that the step which marks a test's failure is on the line, and has screens of its time.
func (o *Outcome) FailsAtStep(test result.Test, line int) {
	o.T.Helper()
	steps := test.Steps
	if steps == nil || steps.Digest != test.Digest || steps.Note != "" {
		o.T.Fatalf("%q, with the digest %s, has the steps %+v", test.Name, test.Digest, steps)
	}
	for _, step := range steps.Calls {
		if m := steps.Moments[max(step.Moment, 0)]; step.Failure && step.Line == line && m.At == step.To {
			Contains(o.T, o.Text(filepath.Join(o.report, m.Peers[0].Path))[:2], "\xff\xd8")
			return
		}
	}
	o.T.Errorf("%q has no failure on line %d among %+v", test.Name, line, steps.Calls)
}

// Contains requires that a text has each of the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
