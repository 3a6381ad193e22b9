package chart

import (
	"image"
	"image/color"
	"math"

	"github.com/treadlab/treadlab/harness/internal/analysis/stats"
)

// MaxLines is how many colours a Plot has.
const MaxLines = 8

const plotWidth = 880.0

// A Plot shows a figure against the values of a parameter.
type Plot struct {
	Heading
	Parameter string
	Ticks     []Tick
	Lines     []Line
	// Span has the estimates that the scale must cover: those of the Lines, and of any plot that is read beside this one.
	Span []*stats.Estimate
	// Rate says that the figure is from 0 to 1.
	Rate bool
}

// A Tick is a value of the parameter. They come in rising order of At.
type Tick struct {
	Label string  `json:"label"`
	At    float64 `json:"at"`
}

// A Line has, for each tick, an estimate or nil. Before is the baseline's.
type Line struct {
	Label       string
	Now, Before []*stats.Estimate
}

// extent covers 0 and every interval.
func extent(estimates []*stats.Estimate) (low, high float64) {
	for _, e := range estimates {
		if e != nil {
			low, high = min(low, e.Value), max(high, e.Value)
		}
		if e != nil && e.Interval != nil {
			low, high = min(low, e.Interval[0]), max(high, e.Interval[1])
		}
	}
	if high-low < 1e-300 {
		return 0, 1
	}
	step := stats.RoundStep((high - low) / 6)
	return math.Floor(low/step) * step, math.Ceil(high/step-1e-9) * step
}

func percent(share float64) string { return number(100*share) + "%" }

// Draw gives each estimate a dot and its interval a bar.
func (p Plot) Draw() image.Image {
	const bottom, legendLine, legendWidth = 420.0, 26.0, plotWidth - 2*margin - 34
	// The legend has a line of text for each entry, or several for a long one.
	var legend [][]string
	rows, hasBefore, ruler := 0, false, newCanvas(1, 1, Heading{})
	for _, l := range p.Lines {
		for _, e := range l.Before {
			hasBefore = hasBefore || e != nil
		}
		if l.Label != "" {
			lines := ruler.WordWrap(l.Label, legendWidth)
			legend, rows = append(legend, lines), rows+len(lines)
		}
	}
	c := newCanvas(plotWidth, bottom+72+legendLine*float64(rows), p.Heading)
	y, show := axis{first: bottom, last: headingHeight + 8}, number
	if y.low, y.high = extent(p.Span); p.Rate {
		y.low, y.high, show = 0, 1, percent
	}
	edge := 0.0
	for _, v := range y.ticks(6) {
		edge = max(edge, margin+c.width(show(v))+10)
	}
	for _, v := range y.ticks(6) {
		c.line(edge, y.at(v), plotWidth-margin, y.at(v), 1, faint)
		c.text(show(v), edge-10, y.at(v), right, muted)
	}
	x := axis{p.Ticks[0].At, p.Ticks[len(p.Ticks)-1].At, edge + 56, plotWidth - margin - 56}
	p.drawTicks(c, x, bottom)
	if hasBefore {
		c.text("dashed: the baseline", plotWidth-margin, bottom+48, right, muted)
	}
	for i, l := range p.Lines {
		// Lines stand a little apart, or one's interval would hide another's.
		beside := x
		shift := 5 * (float64(i) - float64(len(p.Lines)-1)/2)
		beside.first, beside.last = x.first+shift, x.last+shift
		p.drawLine(c, beside, y, l.Before, color.NRGBA{series[i].R, series[i].G, series[i].B, 130}, 7, 7)
		p.drawLine(c, beside, y, l.Now, series[i])
	}
	down := bottom + 78
	for i, lines := range legend {
		c.line(margin, down, margin+24, down, 4, series[i])
		for _, text := range lines {
			c.text(c.fit(text, legendWidth), margin+34, down, left, ink)
			down += legendLine
		}
	}
	return c.Image()
}

// drawTicks leaves out a label that would run into the one before.
func (p Plot) drawTicks(c canvas, x axis, bottom float64) {
	free := 0.0
	for _, t := range p.Ticks {
		at, label := x.at(t.At), c.fit(t.Label, 150)
		c.line(at, bottom, at, bottom+6, 1, muted)
		if at-c.width(label)/2 >= free {
			c.text(label, at, bottom+20, centre, muted)
			free = at + c.width(label)/2 + 8
		}
	}
	c.text(c.fit(p.Parameter, 380), (x.first+x.last)/2, bottom+48, centre, ink)
}

func (p Plot) drawLine(c canvas, x, y axis, estimates []*stats.Estimate, colour color.Color, dashes ...float64) {
	for i, e := range estimates {
		if e == nil {
			continue
		}
		at := x.at(p.Ticks[i].At)
		if i > 0 && estimates[i-1] != nil {
			c.SetDash(dashes...)
			c.line(x.at(p.Ticks[i-1].At), y.at(estimates[i-1].Value), at, y.at(e.Value), 2.5, colour)
			c.SetDash()
		}
		if e.Interval != nil {
			c.line(at, y.at(e.Interval[0]), at, y.at(e.Interval[1]), 2, colour)
			for _, end := range e.Interval {
				c.line(at-5, y.at(end), at+5, y.at(end), 2, colour)
			}
		}
		c.SetColor(colour)
		c.DrawCircle(at, y.at(e.Value), 4.5)
		c.Fill()
	}
}
