package formula

import (
	"fmt"

	"montecalc/builtins/simd/gen/vector"
)

// Reductions returns the loops behind the sums, each over sixteen running lanes.
func Reductions() []*kernel {
	carry := func(k *kernel, words int) []value {
		return k.Carry(vector.State{Type: fmt.Sprintf("[%d]totals", words)}, words)
	}
	centred := func(k *kernel, name string) value {
		return k.Input(name).Sub(k.Number(name + "Shift")).Mul(k.Number(name + "Scale"))
	}
	addPowers := func(k *kernel, x value) {
		sums := carry(k, 2)
		k.State.New = []value{sums[0].Add(x), sums[1].Add(x.Square())}
	}

	moments := &kernel{Name: "addMoments", Doc: "adds the shifted and scaled x, and their squares, to the state."}
	addPowers(moments, centred(moments, "x"))
	plain := &kernel{Name: "addPlainMoments", Doc: "is addMoments with a shift of 0 and a scale of 1."}
	addPowers(plain, plain.Input("x"))

	cross := &kernel{Name: "addProducts", Doc: "adds the products of the shifted and scaled x and y to the state."}
	sums := carry(cross, 1)
	cross.State.New = []value{sums[0].Add(centred(cross, "x").Mul(centred(cross, "y")))}

	farthest := &kernel{Name: "raiseMaxima", Doc: "keeps the largest |x-shift| in the state, and then NaN if one is seen."}
	sums, d := carry(farthest, 2), farthest.Input("x").Sub(farthest.Number("shift")).Abs()
	farthest.State.New = []value{sums[0].AtLeast(d), poison(d.IsNaN(), sums[1])}

	window := &kernel{Name: "countOutside", Doc: "counts in the state the x below lo and above hi, and flags those between."}
	sums = carry(window, 2)
	x, lo, hi := window.Input("x"), window.Number("lo"), window.Number("hi")
	window.State.New = []value{sums[0].Add(keep(x.Less(lo), one)), sums[1].Add(keep(x.Greater(hi), one))}
	window.Flag = lo.LessEqual(x).Both(x.LessEqual(hi))

	below := &kernel{Name: "countBelow", Doc: "counts in the state the x below the limit, and sums all x, which is the cheapest way to notice a NaN."}
	sums, x = carry(below, 2), below.Input("x")
	below.State.New = []value{sums[0].Add(keep(x.Less(below.Number("limit")), one)), sums[1].Add(x)}

	return []*kernel{moments, plain, cross, farthest, window, below}
}
