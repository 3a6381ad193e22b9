package runner

import (
	"iter"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// Only a run shows which parameters a test reads, and it would go alike under any value of the
// others. So the combinations run in rounds: round n has those with n values that do not lead
// their lists. Each result spares those of later rounds that differ only in what it did not read.

// roundOf gives a combination's round.
func roundOf(values []record.Param) int {
	return len(slices.DeleteFunc(slices.Clone(values), func(p record.Param) bool { return p.First }))
}

// due gives the tests of a round, less those that have been spared, each as often as --repeat says.
func (r *run) due(round int) iter.Seq[chosen] {
	return func(yield func(chosen) bool) {
		for c := range r.own(round) {
			if r.repeat > 1 && c.settled == nil {
				c.Runs = r.repeat
			}
			for ; c.Run < max(c.Runs, 1) && !r.spared[c.Index]; c.Run++ {
				if r.failed && r.FailFast || !yield(c) {
					return
				}
			}
		}
	}
}

// spare returns j with only the parameters that made a difference to it, and how many more runs it stands for.
func (r *run) spare(j job, answer reply) (trimmed job, more int) {
	if answer.Spent {
		return j, 0 // a worker that died cannot tell what it read
	}
	indexes, stride, before := []int{j.Index}, r.seeds.count(), len(r.spared)
	j.Params = slices.Clone(j.Params)
	for i, param := range slices.Backward(r.params[:len(j.Params)]) {
		if j.Params[i].First && !slices.Contains(answer.Result.ParamsRead, param.Name) {
			j.Params = slices.Delete(j.Params, i, i+1)
			for _, index := range indexes {
				for n := 1; n < len(param.Values); n++ {
					indexes, r.spared[index+n*stride] = append(indexes, index+n*stride), true
				}
			}
		}
		stride *= len(param.Values)
	}
	return j, len(r.spared) - before
}

// take adds a result to the report.
func (r *run) take(j job, answer reply, interrupted bool) result.Status {
	j, spared := r.spare(j, answer)
	result := r.resultOf(j, answer, interrupted)
	r.report.TakeRows(&result, r.Report, answer.Spools)
	r.report.Add(result)
	r.pool.console.Spare(spared)
	r.pool.console.Result(&result)
	return result.Status
}
