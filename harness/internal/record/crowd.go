package record

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/result"
)

const (
	// A lane of a crowd's other peers has one part in crowdShare of the usual room.
	crowdShare = 20
	// Besides the featured peers, the plots have so many whose mean is outlying times the median, or one part in that.
	maxOutliers, outlying = 3, 3
	bandPoints            = maxPoints / 2
)

// SetFeatured says that the peers are a crowd, and names those to keep in full. It comes before the lanes and the series.
func (r *Recorder) SetFeatured(peers []string) { r.result.Featured = peers }

func (r *Recorder) isFeatured(peer string) bool {
	return r.result.Featured == nil || slices.Contains(r.result.Featured, peer)
}

// foldSeries keeps the lines of the featured peers and of those that stand out, and makes a band of each plot's others.
func (r *Recorder) foldSeries(series []result.Series) (kept []result.Series) {
	var names, outliers []string
	plots := map[string][]result.Series{}
	for _, s := range series {
		if !r.isFeatured(s.Peer) && len(s.Points) > 0 {
			if plots[s.Name] == nil {
				names = append(names, s.Name)
			}
			plots[s.Name] = append(plots[s.Name], s)
		}
	}
	for _, name := range names {
		if peer := outlier(plots[name]); peer != "" && len(outliers) < maxOutliers && !slices.Contains(outliers, peer) {
			outliers = append(outliers, peer)
		}
	}
	isOutlier := func(s result.Series) bool { return slices.Contains(outliers, s.Peer) }
	kept = slices.DeleteFunc(slices.Clone(series), func(s result.Series) bool { return !r.isFeatured(s.Peer) && !isOutlier(s) })
	for _, name := range names {
		if others := slices.DeleteFunc(plots[name], isOutlier); len(others) > 0 {
			kept = append(kept, band(others))
		}
	}
	return kept
}

// outlier names the peer whose mean is furthest from the median, if it is far.
func outlier(lines []result.Series) (peer string) {
	means := make([]float64, len(lines))
	for i, s := range lines {
		for _, p := range s.Points {
			means[i] += p[1] / float64(len(s.Points))
		}
	}
	median, furthest := slices.Sorted(slices.Values(means))[len(means)/2], float64(outlying)
	for i, mean := range means {
		if ratio := max(mean, median) / min(mean, median); ratio > furthest { // which NaN, of two zeros, is not
			peer, furthest = lines[i].Peer, ratio
		}
	}
	return peer
}

// band gives the median, the least and the most of some lines in each stretch of time, at its last sample.
func band(lines []result.Series) result.Series {
	end := 0.0
	for _, s := range lines {
		end = max(end, s.Points[len(s.Points)-1][0])
	}
	width, stretches, times := max(math.Ceil(end/bandPoints), 1), map[float64][]float64{}, map[float64]float64{}
	for _, s := range lines {
		for _, p := range s.Points {
			nth := math.Ceil(p[0] / width)
			stretches[nth], times[nth] = append(stretches[nth], p[1]), max(times[nth], p[0])
		}
	}
	b := result.Series{Peer: result.Others, Name: lines[0].Name, Unit: lines[0].Unit, Noisy: lines[0].Noisy}
	for _, nth := range slices.Sorted(maps.Keys(stretches)) {
		values := stretches[nth]
		slices.Sort(values)
		b.Points = append(b.Points, result.Point{times[nth], values[len(values)/2]})
		b.Ranges = append(b.Ranges, [2]float64{thousandths(values[0]), thousandths(values[len(values)-1])})
	}
	return b
}

// thinLogs keeps a crowd's lines from pushing out those of the featured peers.
func (r *Recorder) thinLogs(limit int, around []result.Seconds) []result.LogLine {
	if r.result.Featured == nil || len(r.logs) <= limit {
		return result.ThinLog(r.logs, limit, around)
	}
	parts := map[bool][]result.LogLine{}
	for _, line := range r.logs {
		is := r.isFeatured(line.Peer)
		parts[is] = append(parts[is], line)
	}
	kept := result.ThinLog(parts[true], limit*3/4, around)
	kept = append(kept, result.ThinLog(parts[false], limit-len(kept), around)...)
	slices.SortStableFunc(kept, func(a, b result.LogLine) int { return cmp.Compare(a.At, b.At) })
	return kept
}
