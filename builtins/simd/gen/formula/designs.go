package formula

import "fmt"

// Designs returns the kernels that spread points over the unit cube.
func Designs() []*kernel { return []*kernel{warp(), unwarp(), scramble(), addRotated(), addStrata()} }

// warpBins is simd.WarpBins.
const warpBins = 64

func warp() *kernel {
	k := &kernel{Name: "Warp", Doc: `maps u, in (0, 1), by a function whose slope is linear within each of WarpBins
equal bins, and multiplies the weights by that slope. The knots hold its value and slope at the bins' edges.`}
	position, weight, knots := k.Input("u").Mul(num(warpBins)), k.Input("weights"), k.Table("knots")
	bin := zero.AtLeast(position.Floor()).AtMost(num(warpBins - 1))
	row, t := bin.Add(shifter), position.Sub(bin)
	at, left := knots.Lookup(row)
	_, right := knots.LookupAfter(row, 1)
	rise := right.Sub(left).Mul(t)
	k.Output("dst", at.Add(t.Mul(num(1.0/warpBins)).Mul(left.Add(rise.Mul(half)))).AtMost(num(1-0x1p-53)))
	k.Output("newWeights", weight.Mul(left.Add(rise)))
	return k
}

func unwarp() *kernel {
	k := &kernel{Name: "Unwarp", Doc: "finds what Warp takes to x, and multiplies the weights by the slope there."}
	x, weight, knots := k.Input("x"), k.Input("weights"), k.Table("knots")
	row := x.Abs().ShiftRight(63).Or(shifter) // row 0; naming x keeps the first lookup from being hoisted
	for step := warpBins / 2; step > 0; step /= 2 {
		probe := row.Add(num(float64(step)))
		at, _ := knots.Lookup(probe)
		row = choose(x.Less(at), row, probe)
	}
	at, left := knots.Lookup(row)
	_, right := knots.LookupAfter(row, 1)
	past := x.Sub(at).Mul(num(2 * warpBins))
	slope := left.Square().Add(past.Mul(right.Sub(left))).AtLeast(zero).Sqrt()
	k.Output("dst", row.Sub(shifter).Add(past.Div(left.Add(slope))).Mul(num(1.0/warpBins)))
	k.Output("newWeights", weight.Mul(slope))
	return k
}

func fractionalPart(x value) value { return x.Sub(x.Floor()) }

// wrapped is x mod n, for x from 0 up to 2n.
func wrapped(x, n value) value { return x.Sub(keep(n.LessEqual(x), n)) }

// divided returns the quotient and remainder of whole numbers below 2^50.
func divided(x, by value) (quotient, remainder value) {
	quotient = x.Add(half).Mul(one.Div(by)).Floor()
	return quotient, x.SubMul(quotient, by)
}

// scramble is a Feistel network on a rectangle: each round shifts the rows, or
// the columns, by a hash of their numbers, which permutes the cells whatever the hash.
func scramble() *kernel {
	k := &kernel{Name: "Scramble", Doc: `applies to first+x a permutation of the whole numbers below rows*columns,
which the keys, in (0, 1), choose. It flags the results that are not below size.`}
	x := k.Input("x").Add(k.Number("first"))
	size, rows, columns := k.Number("size"), k.Number("rows"), k.Number("columns")
	row, column := divided(x, columns)
	round := 0
	shift := func(moved, length, by value) value {
		round++
		key := k.Number(fmt.Sprint("key", round))
		hash := fractionalPart(fractionalPart(by.MulAdd(key, key)).Square().Mul(num(0x1p20)))
		return wrapped(moved.Add(hash.Mul(length).Floor()), length)
	}
	for range 2 {
		row = shift(row, rows, column)
		column = shift(column, columns, row)
	}
	y := row.MulAdd(columns, column)
	k.Output("dst", y)
	k.Flag = size.LessEqual(y)
	return k
}

func addRotated() *kernel {
	k := &kernel{Name: "AddRotated", Doc: "sets dst to u + (x+rotation) mod size, for x and rotation below size."}
	u, x := k.Input("u"), k.Input("x")
	k.Output("dst", u.Add(wrapped(x.Add(k.Number("rotation")), k.Number("size"))))
	return k
}

func addStrata() *kernel {
	k := &kernel{Name: "AddStrata", Doc: "sets dst to u + floor((first+x)/stride) mod strata, for whole numbers below 2^50."}
	u, x := k.Input("u"), k.Input("x").Add(k.Number("first"))
	run, _ := divided(x, k.Number("stride"))
	_, stratum := divided(run, k.Number("strata"))
	k.Output("dst", u.Add(stratum))
	return k
}
