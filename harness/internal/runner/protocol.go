package runner

import (
	"cmp"
	"time"

	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// A worker reads its settings and then jobs from standard input, and answers
// each job on standard output. The end of its input tells it to stop, which
// also reaches it when its parent is killed.
//
// What it reads is gob, which keeps any bytes in a path. What it writes is JSON,
// which unlike gob keeps a pointer to zero, such as a metric's min.

type settings struct {
	Options
	Golden, Report                string
	Update, Sweep, Watch, NoSteps bool
	Timeout                       time.Duration
	// Announces has it say when it begins to shrink.
	Announces bool
	// Args start another worker.
	Args []string
}

// job is one test under one seed. With no Name it asks for the file's tests.
type job struct {
	File, Name string
	Line       int
	Seed       uint64
	Params     []record.Param
	Index      int
	Rival      string
	Built      map[Target]built
	// Runs is how many the test has under --repeat, or 0, and Run counts those before this one.
	Run, Runs int
	// Hunt is what a hunt has picked, and Known the causes that it has met in this test, which need no explaining again.
	Hunt  result.HuntRun
	Known []string
	// Hurried is as in Env.
	Hurried bool
	// Staged are the goldens that earlier tries have found Unsettled.
	Staged []result.GoldenUse
	// StepsSpent says that the run has drawn the steps of as many failures as it may.
	StepsSpent bool
	// Answer is all that a job holds if it follows a Question.
	Answer script.Answer
	// Lent is all that it holds if it follows Borrows. It counts the cores that the worker may use besides, until its job ends.
	Lent int
	// Errand, if set, is to be done in place of the test.
	Errand string
}

// timeout stretches the test's own for a hunt: once for each minute of its chaos, and more for the recovery and its control.
func (j job) timeout(given time.Duration) time.Duration {
	if !j.Hunt.On() {
		return given
	}
	return given * (j.Hunt.Length.Duration()/time.Minute + 4)
}

// moduleLookup is a path where require looked, and what was there.
type moduleLookup struct {
	Path  []byte // JSON would spoil a string that is not UTF-8
	Stamp stamp
}

type reply struct {
	// Lookup, if set, is all that this message holds, and the job's reply is
	// still to come. It is sent at once, for --watch, since the job may never end.
	Lookup *moduleLookup `json:",omitempty"`

	// Shrinking, if set, is likewise all. It is the cause of the failure that the worker now shrinks for a hunt.
	Shrinking string `json:",omitempty"`

	// Question, if set, is likewise all. The worker waits for a job with the Answer.
	Question *script.Question `json:",omitempty"`

	// Borrows, if set, is likewise all. The worker waits for a job with Lent.
	Borrows bool `json:",omitempty"`

	// Answer is an Errand's.
	Answer string `json:",omitempty"`

	// Wants, if set, stands in for the result: the job is to be sent again once this is built.
	Wants Target `json:",omitempty"`

	// Unsettled, if set, does too: the job is to be sent again with this among its Staged.
	Unsettled *result.GoldenUse `json:",omitempty"`

	Tests  []script.Test `json:",omitempty"`
	Result result.Test
	// Spools are the scratch files that hold the result's rows.
	Spools []string `json:",omitempty"`
	// Comparable says that a run in virtual time has come to its own end, and left a trail. Frames is then a hash of those that it took.
	Comparable bool   `json:",omitempty"`
	Frames     uint64 `json:",omitempty"`
	// Took is the wall time of the run itself, without its steps or its shrinking. Closing is the part after its script.
	Took, Closing time.Duration
	// Line is the one that a failure names.
	Line int
	// Interrupted says that the job was stopped from outside.
	Interrupted bool
	// Spent says that the worker is unfit for another job, and is ending.
	Spent bool
}

// failureAt blames a line of j's script, or for 0 the test's first.
func (j job) failureAt(line int, cause error) *script.Failure {
	f := script.FailureAt(script.Pos{File: j.File, Line: cmp.Or(line, j.Line, 1)}, cause.Error())
	f.Cause = cause
	return f
}

func replyOf(f *script.Failure) reply {
	switch {
	case f == nil:
		return reply{Result: result.Test{Status: result.Passed}}
	case f.Skipped:
		return reply{Result: result.Test{Status: result.Skipped, SkipReason: f.Message}}
	}
	return reply{
		Result:      result.Test{Status: result.Failed, Error: result.Clip(f.Message, maxMessage), Traceback: f.Traceback},
		Line:        f.Line,
		Interrupted: wasInterrupted(f),
	}
}

const maxMessage = 32 << 10
