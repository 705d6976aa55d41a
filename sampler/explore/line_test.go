package explore

import (
	"math"
	"testing"

	"montecalc/builtins/wide"
)

func TestBracketAndRefine(t *testing.T) {
	grid := []float64{0.01, 0.1, 0.5, 1, 2, 4, 8, 100, 1e4}
	for name, c := range map[string]struct {
		f     func(x float64) float64
		whole bool
		want  float64
	}{
		"a simple zero":   {func(x float64) float64 { return x*x - 2 }, false, math.Sqrt2},
		"a double zero":   {func(x float64) float64 { return (x - math.Pi) * (x - math.Pi) }, false, math.Pi},
		"a narrow dip":    {func(x float64) float64 { return math.Abs(x-0.3) + 1e-9 }, false, 0.3},
		"a whole minimum": {func(x float64) float64 { return math.Abs(x - 77.2) }, true, 77},
	} {
		read := func(x float64) Reading { return Read(wide.Exact(c.f(x))) }
		var readings []Reading
		for _, x := range grid {
			readings = append(readings, read(x))
		}
		found := Brackets(grid, readings, 0.25)
		if len(found) != 1 {
			t.Errorf("%s: brackets %v", name, found)
		} else if got := found[0].Refine(read, c.whole); math.Abs(got-c.want) > 1e-12 {
			t.Errorf("%s: at %v, want %v", name, got, c.want)
		}
	}
}
