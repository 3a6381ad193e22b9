package record

import "github.com/treadlab/treadlab/harness/internal/result"

// Used records what a program has used, as a metric that is no part of the story. The script's own of that name holds over it.
func (r *Recorder) Used(name string, m result.Metric) {
	if r.result.Metrics == nil {
		r.result.Metrics = map[string]result.Metric{}
	}
	if _, taken := r.result.Metrics[name]; !taken {
		m.Usage = true
		r.result.Metrics[name] = m
	}
}
