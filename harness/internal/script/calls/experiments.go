package calls

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/analysis/stats"
	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/script"
)

var (
	rangeType      = script.Record("Range", "The least and the most that pass. Give one or both.", opt("min", script.Number, ""), opt("max", script.Number, ""))
	fractionType   = script.Share(parseFraction)
	shareRangeType = script.Record("ShareRange", "The least and the most that pass. Give one or both.", opt("min", fractionType, ""), opt("max", fractionType, ""))
	scalarType     = script.OneOf(script.String, script.Number, script.Bool)
	coordinateType = script.NumberIn(-result.MaxCoordinate, result.MaxCoordinate)
	labelType      = script.OneOf(script.String, script.Integer, script.Bool)
	tallyOptions   = script.Record("TallyOptions", "A tally's labels and bounds. The bounds apply only under `--seeds`, and fail the run.",
		opt("labels", script.ListOf(labelType), "All that can occur, in the report's order. One that never occurs then counts as 0%, and any other is an error."),
		opt("shares", script.MapOf(shareRangeType), "Bounds on the shares of these labels. Write a number as a string: `[\"3\"]`."),
		opt("share", shareRangeType, "Bounds on the share of each label that `shares` does not name. It needs `labels`."),
		opt("even", script.OneOf(script.Bool, fractionType), "Fails if the shares differ beyond chance. It needs `labels`. A share is how often a fair game may fail; true is `\"5%\"`."),
	)
)

// parseFraction reads "15%" as 0.15.
func parseFraction(text string) (float64, error) {
	number, hasUnit := strings.CutSuffix(text, "%")
	v, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if within := v >= 0 && v <= 100; !hasUnit || err != nil || !within {
		return 0, errors.New(`give a share from "0%" to "100%"`)
	}
	return v / 100, nil
}

var experimentCalls = labCalls{
	{
		Name: "tally", Doc: "Counts an outcome. The report gives each label's share over all seeds, with its interval, and says whether the shares differ beyond chance.",
		Params: params{req("name", script.String, ""), opt("label", labelType, "Nil counts nothing, and only sets the options."), opt("options", tallyOptions, "They need be given only once in a test.")},
		Do: func(l *Session, c *script.Call) (any, error) {
			label, options := c.Arg("label"), c.Arg("options")
			switch {
			case !options.IsNil():
				if err := l.boundTally(c); err != nil || label.IsNil() {
					return nil, err
				}
			case label.IsNil():
				return nil, errors.New("lab:tally: label is missing or nil; it must be a string, a whole number, true or false")
			}
			return nil, l.Recorder.Tally(c.Arg("name").String(), label.Text())
		},
	},
	{
		Name: "row", Doc: "Adds a row to a table. The rows of all seeds go to `NAME.csv` in the report folder, after the test, the seed and the parameters.",
		Params: params{req("name", script.String, ""), req("values", script.MapOf(scalarType), "By column. One that a row lacks is empty.")},
		Do: func(l *Session, c *script.Call) (any, error) {
			var fields []record.Field
			for column, v := range c.Arg("values").Entries() {
				fields = append(fields, record.Field{Column: column, Cell: cellOf(v)})
			}
			return nil, l.Recorder.Row(c.Arg("name").String(), fields)
		},
	},
	{
		Name: "heatmap", Doc: "Adds a point to a heatmap. The report draws the points of all seeds, beside the baseline's. For tanks they are in tiles, and drawn over the map.",
		Params: params{req("name", script.String, ""), req("x", coordinateType, ""), req("y", coordinateType, "It runs down the picture."),
			opt("options", script.Record("HeatmapOptions", "How a heatmap is drawn.", opt("map", script.Bool, "With false the tank map is left out, for points that are not places.")), "")},
		Do: func(l *Session, c *script.Call) (any, error) {
			return nil, l.Recorder.Point(c.Arg("name").String(), c.Arg("x").Float(), c.Arg("y").Float(), !script.Or(c.Arg("options").Get("map"), true))
		},
	},
}

func cellOf(v script.Value) result.CSVCell {
	if n, ok := script.As[float64](v); ok {
		return result.NumberCell(n)
	}
	return result.TextCell(v.String())
}

// numberOf gives nil for a value that was left out.
func numberOf(v script.Value) *float64 {
	if n, ok := script.As[float64](v); ok {
		return &n
	}
	return nil
}

// boundOf reads a Range or a ShareRange, in a call whose first argument is a name.
func boundOf(c *script.Call, kind result.BoundKind, label string, limits script.Value) result.Bound {
	return result.Bound{
		BoundKey: result.BoundKey{Kind: kind, Name: c.Arg("name").String(), Label: label},
		Min:      numberOf(limits.Get("min")), Max: numberOf(limits.Get("max")), Line: c.Where().Line,
	}
}

// boundMetric states the bounds on a sweep that a call of lab:metric has, if it has any.
func (l *Session) boundMetric(c *script.Call) (stated bool, err error) {
	for _, kind := range []result.BoundKind{result.MeanBound, result.P95Bound} {
		if limits := c.Arg("options").Get(string(kind)); !limits.IsNil() && err == nil {
			stated, err = true, l.Recorder.Bound(boundOf(c, kind, "", limits))
		}
	}
	return stated, err
}

func (l *Session) boundTally(c *script.Call) error {
	name, o := c.Arg("name").String(), c.Arg("options")
	var labels []string
	if !o.Get("labels").IsNil() {
		labels = script.Each(o.Get("labels").List(), script.Value.Text)
	}
	labels, err := l.Recorder.Labels(name, labels)
	if err != nil {
		return err
	}
	if labels == nil && (o.Get("even").Bool() || o.Get("share").Bool()) {
		return fmt.Errorf("the tally %q needs the option labels for even or share, so that a label which never occurs counts too", name)
	}
	var bounds []result.Bound
	named := maps.Collect(o.Get("shares").Entries())
	for _, label := range slices.Sorted(maps.Keys(named)) {
		bounds = append(bounds, boundOf(c, result.ShareBound, label, named[label]))
	}
	for _, label := range labels {
		if o.Get("share").Bool() && named[label].IsNil() {
			bounds = append(bounds, boundOf(c, result.ShareBound, label, o.Get("share")))
		}
	}
	if o.Get("even").Bool() {
		even := boundOf(c, result.EvenBound, "", script.Value{})
		if even.Min = cmp.Or(numberOf(o.Get("even")), new(stats.Chance)); *even.Min == 0 {
			return errors.New(`even = "0%" could never fail; give a share such as "1%"`)
		}
		bounds = append(bounds, even)
	}
	for _, b := range bounds {
		err = cmp.Or(err, l.Recorder.Bound(b))
	}
	return err
}
