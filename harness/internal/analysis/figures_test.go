package analysis

import "testing"

func TestFiguresThatDifferReadDifferently(t *testing.T) {
	t.Parallel()
	for want, pair := range map[string][2]float64{
		"1000 1000.3": {1000, 1000.3}, "1000.4 1000.7": {1000.4, 1000.7}, "-12.0001 -12.0002": {-12.0001, -12.0002}, "2500000 2500000.5": {2.5e6, 2.5e6 + 0.5},
		"267.9 357.9": {267.91, 357.91}, "0 0.3333": {0, 1.0 / 3}, "1234 1234": {1234.1, 1234.1}, "0.29999999999999999 0.30000000000000004": {0.3, 0.30000000000000004},
	} {
		if show := Apart(pair[0], pair[1]); show(pair[0])+" "+show(pair[1]) != want {
			t.Errorf("got %s %s, want %s", show(pair[0]), show(pair[1]), want)
		}
	}
	for want, pair := range map[string][2]float64{"100% 99.96%": {1, 2499.0 / 2500}, "0% 99.9999%": {0, 0.999999}, "50.01% 50.02%": {0.5001, 0.5002}} {
		if show := SharesApart(pair[0], pair[1]); show(pair[0])+" "+show(pair[1]) != want {
			t.Errorf("got %s %s, want %s", show(pair[0]), show(pair[1]), want)
		}
	}
}
