package runner

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/scratch"
	"github.com/treadlab/treadlab/harness/internal/trail"
)

func (j job) trailIn(dir scratch.Dir) string {
	return filepath.Join(string(dir), fmt.Sprintf("trail-%d-%d", j.Index, j.Run))
}

func (j job) runName() string { return fmt.Sprint("run ", j.Run+1) }

// repeats joins the runs of a test into one reply. They come in order, with no other test's between them.
type repeats struct {
	*plan
	take func(job, reply)
	// soFar is of the test whose runs are coming.
	soFar repeatedTest
}

type repeatedTest struct {
	result.Repeat
	// These are the first of all, the first that failed, the first that can be compared, and the first that differed from that.
	first, failed, model, odd *outcome
}

func (r *repeats) add(o outcome, interrupted bool) {
	if o.job.Runs == 0 {
		r.take(o.job, o.reply)
		return
	}
	if o.reply.Interrupted && interrupted {
		r.discard(&o, false)
		return
	}
	t := &r.soFar
	t.Runs, t.first = t.Runs+1, cmp.Or(t.first, &o)
	switch o.reply.Result.Status {
	case result.Failed:
		t.failed = cmp.Or(t.failed, &o)
	case result.Passed:
		t.Passed++
	case result.Skipped:
	}
	if o.reply.Comparable {
		if t.model = cmp.Or(t.model, &o); o.reply.Result.Digest != t.model.reply.Result.Digest || o.reply.Frames != t.model.reply.Frames {
			t.Differed, t.odd = t.Differed+1, cmp.Or(t.odd, &o)
		}
	}
	if &o != t.first && &o != t.failed && &o != t.model && &o != t.odd {
		r.discard(&o, false)
	}
	if t.Runs == o.job.Runs {
		r.conclude(true)
	}
}

// cutShort ends a test that has had only some of its runs. It counts as not run, unless it has failed already.
func (r *repeats) cutShort() {
	if t := r.soFar; t.first != nil {
		r.conclude(t.failed != nil || t.odd != nil)
	}
}

func (r *repeats) conclude(counts bool) {
	t := r.soFar
	r.soFar = repeatedTest{}
	shown := cmp.Or(t.failed, t.first)
	test := &shown.reply.Result
	if test.Status != result.Skipped || t.odd != nil {
		test.Repeat = t.Repeat
	}
	switch {
	case t.odd != nil && t.failed != nil:
		test.Error += fmt.Sprintf("\n--repeat: that was %s, and %s", shown.job.runName(), r.explain(t))
		golden.Taint(test)
	case t.odd != nil:
		failed := replyOf(shown.job.failureAt(0, errors.New(r.explain(t))))
		test.Status, test.Error, test.SkipReason, shown.reply.Line = result.Failed, failed.Result.Error, "", failed.Line
	case t.failed != nil:
		test.Error += fmt.Sprintf("\n--repeat: %s. This is %s", test.Repeated(), shown.job.runName())
	}
	done := map[*outcome]bool{nil: true, shown: counts}
	for _, o := range []*outcome{t.first, t.failed, t.model, t.odd} {
		if !done[o] {
			compared := t.odd != nil && (o == t.model || o == t.odd)
			if done[o] = true; compared {
				borrow(test, o)
			}
			r.discard(o, compared)
		}
	}
	if _ = os.Remove(shown.job.trailIn(r.options.Scratch)); counts { // the end of the run removes any that is left
		r.take(shown.job, shown.reply)
	}
}

func (r *repeats) explain(t repeatedTest) string {
	runOf := func(o *outcome) trail.Run {
		return trail.Run{Name: o.job.runName(), Path: o.job.trailIn(r.options.Scratch)}
	}
	text := fmt.Sprintf("the test does not repeat: %s differs from %s", t.odd.job.runName(), t.model.job.runName())
	was, now := &t.model.reply.Result, &t.odd.reply.Result
	switch where, err := trail.Compare(runOf(t.model), runOf(t.odd)); {
	case err != nil:
		return fmt.Sprintf("%s, but what happened in them cannot be read: %v", text, err)
	case where != "":
		return text + ", first in " + where
	case was.VirtualSeconds != now.VirtualSeconds:
		return fmt.Sprintf("%s in its length, which is %v and not %v", text, now.VirtualSeconds.Duration(), was.VirtualSeconds.Duration())
	}
	return fmt.Sprintf("%s in its digest, which is %s and not %s. Their output, packets and frames are the same, so look at the game's sounds and state", text, now.Digest, was.Digest)
}

// borrow gives a result the files and frames of another run, so that the two can be laid side by side.
func borrow(t *result.Test, from *outcome) {
	suffix := " (" + from.job.runName() + ")"
	for _, a := range from.reply.Result.Artifacts {
		a.Name += suffix
		t.Artifacts = append(t.Artifacts, a)
	}
	for _, e := range from.reply.Result.Story {
		if e.Text += suffix; e.Kind == result.FrameEntry {
			t.Story = append(t.Story, e)
		}
	}
}

// discard removes the files of a run that the report does not show. One that stays costs only room.
func (p *plan) discard(o *outcome, keepArtifacts bool) {
	_ = os.Remove(o.job.trailIn(p.options.Scratch))
	for _, spool := range o.reply.Spools {
		_ = os.Remove(filepath.Join(p.Report, spool))
	}
	if artifacts := o.reply.Result.Artifacts; len(artifacts) > 0 && !keepArtifacts {
		_ = os.RemoveAll(filepath.Join(p.Report, filepath.Dir(artifacts[0].Path)))
	}
}
