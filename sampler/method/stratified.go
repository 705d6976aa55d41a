package method

import (
	"fmt"
	"math"

	"montecalc/builtins/simd"
	"montecalc/lang/syntax"
)

var stratified = Method{
	Name: "stratified", Help: "equal numbers of draws from cells of equal probability; for a few inputs",
	OnePass: true, Outlook: Outlook{BestRate: 1.5}, run: byDesign(stratifiedDesign),
}

// stratifiedDesign cuts each of the first axes into equal strata, for as many as n allows.
func stratifiedDesign(o Options, axes int) (design, error) {
	// More cells make the error smaller, and more units measure it better. A short run still gets a few cells.
	const usualUnits, fewestUnits, fewCells = 64, 8, 16
	const rounding = 1e-9 // so that the cube root of 1000 is 10
	mostCells, strata := o.N/fewestUnits, int64(o.Strata)
	if strata == 0 {
		mostCells = max(o.N/usualUnits, min(mostCells, fewCells))
		strata = max(int64(math.Pow(float64(mostCells), 1/float64(max(axes, 1)))+rounding), 2)
	}
	if o.N < 2*strata {
		return design{}, syntax.Errorf(o.Span, "%s strata need two draws each, to measure the error", grouped(strata)).WithHint("raise n, or lower strata")
	}
	strides, cells := []int64{1}, strata
	for len(strides) < axes && cells <= mostCells/strata {
		strides, cells = append(strides, cells), cells*strata
	}

	d := design{orderly: true, how: grouped(strata) + " strata"}
	if len(strides) < axes {
		d.how += fmt.Sprintf(" on each of the first %d of the %d inputs", len(strides), axes)
	} else if axes > 1 {
		d.how += fmt.Sprintf(" on each of the %d inputs", axes)
	}
	d.how += "."
	d.unit, d.units = o.group(cells)
	d.coordinates = func(w *worker) coordinates {
		return func(u []float64, axis int, _, first int64) bool {
			if axis >= len(strides) {
				return false
			}
			uniform(w.stream, u)
			simd.AddStrata(u, u, slotNumbers(), float64(first), float64(strides[axis]), float64(strata))
			shrink(u, strata)
			return true
		}
	}
	return d, nil
}
