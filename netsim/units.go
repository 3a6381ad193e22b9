package netsim

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Share is a part of all datagrams, in millionths. Write 2% as 2 * [Percent].
type Share int32

// Percent is one datagram in a hundred.
const Percent Share = 10_000

const hundredPercent = 100 * Percent

// String gives the share as [ParseShare] reads it, such as "2.5%".
func (s Share) String() string { return decimal(float64(s)/float64(Percent)) + "%" }

// Rate is a speed in bits a second. Write 5 Mbit/s as 5 * [Mbit].
type Rate int64

// The units of a [Rate].
const (
	Kbit Rate = 1000
	Mbit      = 1000 * Kbit
	Gbit      = 1000 * Mbit
)

// String gives the rate as [Settings.Set] reads it, such as "1.5Mbit".
func (r Rate) String() string {
	unit, name := Rate(1), "bit"
	switch {
	case r >= Gbit:
		unit, name = Gbit, "Gbit"
	case r >= Mbit:
		unit, name = Mbit, "Mbit"
	case r >= Kbit:
		unit, name = Kbit, "kbit"
	}
	return decimal(float64(r)/float64(unit)) + name
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

var quantityPattern = regexp.MustCompile(`^([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*(\S*)$`)

// quantity splits "1.5 Mbit" into its number and its unit.
func quantity(text string) (number float64, unit string, ok bool) {
	parts := quantityPattern.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return 0, "", false
	}
	number, err := strconv.ParseFloat(parts[1], 64)
	return number, parts[2], err == nil
}

// quote keeps a message short whatever the user wrote.
func quote(text string) string {
	const longest = 40
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return strconv.Quote(text)
}

func negative(text string) error { return fmt.Errorf("%s is negative", quote(text)) }

func noUnit(text string, guesses ...string) error {
	return fmt.Errorf(`%s has no unit: did you mean "%s"?`, quote(text), strings.Join(guesses, `" or "`))
}

// ParseDuration reads a length of time such as "30ms" or "1m30s". It refuses a
// negative one, and a number other than 0 that has no unit.
func ParseDuration(text string) (time.Duration, error) {
	if number, unit, ok := quantity(text); ok && unit == "" && number != 0 {
		if number < 0 {
			return 0, negative(text)
		}
		return 0, noUnit(text, decimal(number)+"ms", decimal(number)+"s")
	}
	d, err := time.ParseDuration(strings.ToLower(spaceAtUnit.ReplaceAllString(strings.TrimSpace(text), "$1$2")))
	switch {
	case err != nil:
		return 0, fmt.Errorf(`%s is not a duration such as "30ms" or "1m30s"`, quote(text))
	case d < 0:
		return 0, negative(text)
	}
	return d, nil
}

// spaceAtUnit finds the spaces of "1m 30 s", and not that of "1 5ms".
var spaceAtUnit = regexp.MustCompile(`\s+(\pL+)\s*|(\pL)\s+`)

// ParseShare reads a share from "0%" to "100%". It refuses a number other than
// 0 that has no percent sign.
func ParseShare(text string) (Share, error) {
	number, unit, ok := quantity(text)
	share := math.Round(number * float64(Percent))
	switch {
	case !ok || unit != "" && unit != "%":
		return 0, fmt.Errorf(`%s is not a share such as "2%%" or "0.5%%"`, quote(text))
	case number < 0:
		return 0, negative(text)
	case number > 100:
		return 0, fmt.Errorf("%s is more than 100%%", quote(text))
	case unit == "" && number > 0 && number < 1:
		return 0, noUnit(text, Share(math.Round(number*float64(hundredPercent))).String(), decimal(number)+"%")
	case unit == "" && number > 0:
		return 0, noUnit(text, decimal(number)+"%")
	case number > 0 && share == 0:
		return 0, fmt.Errorf("%s is less than the smallest share, %v", quote(text), Share(1))
	}
	return Share(share), nil
}

var rateUnits = map[string]Rate{
	"bit": 1, "kbit": Kbit, "mbit": Mbit, "gbit": Gbit,
	"bps": 1, "kbps": Kbit, "mbps": Mbit, "gbps": Gbit,
}

func parseRate(text string) (Rate, error) {
	if isNone(text) {
		return 0, nil
	}
	number, name, ok := quantity(text)
	unit := rateUnits[strings.TrimSuffix(strings.ToLower(name), "/s")]
	bits := math.Round(number * float64(unit))
	switch {
	case ok && number < 0:
		return 0, negative(text)
	case ok && number == 0:
		return 0, fmt.Errorf(`%s carries nothing: write "none" for no limit, or set loss to "100%%"`, quote(text))
	case ok && name == "" && number >= float64(Kbit) && number <= float64(maxRate):
		return 0, noUnit(text, Rate(number).String())
	case ok && name == "" && number < float64(Kbit):
		return 0, noUnit(text, decimal(number)+"Mbit", decimal(number)+"kbit")
	case !ok || unit == 0 || strings.HasSuffix(name, "Bps"): // a capital B means bytes
		return 0, fmt.Errorf(`%s is not a rate in bits a second, such as "500kbit" or "1Mbit"`, quote(text))
	case bits < 1 || bits > float64(maxRate):
		return 0, fmt.Errorf("%s is not between 1bit and %v", quote(text), maxRate)
	}
	return Rate(bits), nil
}

var (
	noUnits   = map[string]float64{"": 1}
	byteUnits = map[string]float64{"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "kib": 1 << 10, "mib": 1 << 20}
)

// parseCount reads a whole number of something, which like describes.
func parseCount(text string, units map[string]float64, like string) (int, error) {
	if isNone(text) {
		return 0, nil
	}
	number, name, ok := quantity(text)
	unit, known := units[strings.ToLower(name)]
	count := math.Round(number * unit)
	switch {
	case !ok || !known || unit == 1 && count != number:
		return 0, fmt.Errorf("%s is not %s", quote(text), like)
	case number < 0:
		return 0, negative(text)
	case count > math.MaxInt32:
		return 0, fmt.Errorf("%s is too large", quote(text))
	}
	return int(count), nil
}

// none is the text of a limit that is not set.
const none = "none"

func isNone(text string) bool { return strings.EqualFold(strings.TrimSpace(text), none) }
