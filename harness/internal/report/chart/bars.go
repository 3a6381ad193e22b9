package chart

import (
	"image"
	"image/color"

	"github.com/treadlab/treadlab/harness/internal/analysis"
	"github.com/treadlab/treadlab/harness/internal/analysis/stats"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// Bars draws each share with its interval, and marks where even shares would end.
func Bars(heading Heading, bars []analysis.LabelShare) image.Image {
	var all []*stats.Estimate
	key, pitch := "lines: 95% intervals; dashed: an even share", 38.0
	for _, bar := range bars {
		if all = append(all, &bar.Share, bar.Before); bar.Before != nil {
			key, pitch = "grey: the baseline; lines: 95% intervals; dashed: an even share", 56
		}
	}
	bottom := headingHeight + pitch*float64(len(bars))
	c := newCanvas(plotWidth, bottom+72, heading)
	x := axis{last: plotWidth - margin - 80}
	x.low, x.high = extent(all)
	for _, bar := range bars {
		x.first = max(x.first, margin+c.width(c.fit(result.OneLine(bar.Label), 260))+14)
	}
	for _, v := range x.ticks(6) {
		c.line(x.at(v), headingHeight, x.at(v), bottom, 1, faint)
		c.text(percent(v), x.at(v), bottom+18, centre, muted)
	}
	draw := func(e stats.Estimate, y, height float64, fill, text color.Color) {
		c.SetColor(fill)
		c.DrawRectangle(x.first, y-height/2, x.at(e.Value)-x.first, height)
		c.Fill()
		if e.Interval != nil {
			c.line(x.at(e.Interval[0]), y, x.at(e.Interval[1]), y, 2, ink)
			for _, end := range e.Interval {
				c.line(x.at(end), y-5, x.at(end), y+5, 2, ink)
			}
		}
		c.text(analysis.ShareText(e.Value), plotWidth-margin, y, right, text)
	}
	for i, bar := range bars {
		y := headingHeight + pitch*(float64(i)+0.5)
		c.text(c.fit(result.OneLine(bar.Label), 260), x.first-14, y, right, ink)
		if bar.Before == nil {
			draw(bar.Share, y, 24, series[5], ink)
			continue
		}
		draw(*bar.Before, y-11, 20, color.Gray{200}, muted)
		draw(bar.Share, y+11, 20, series[5], ink)
	}
	even := x.at(1 / float64(len(bars)))
	c.SetDash(5, 5)
	c.line(even, headingHeight, even, bottom, 1.5, series[1])
	c.text(key, margin, bottom+50, left, muted)
	return c.Image()
}
