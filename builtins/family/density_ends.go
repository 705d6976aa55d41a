package family

import (
	"fmt"
	"math"

	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// A rayEnd looks at a ray from its origin, or from infinity.
type rayEnd struct {
	*ray
	far bool
}

func (r *ray) ends() []rayEnd {
	if math.IsInf(r.reach, 0) {
		return []rayEnd{{r, false}, {r, true}}
	}
	return []rayEnd{{r, false}}
}

func (e rayEnd) limit() float64 {
	if e.far {
		return e.reach
	}
	return e.origin
}

// probe counts inwards from the end.
func (e rayEnd) probe(i int) *probe {
	if e.far {
		i = len(e.probes) - 1 - i
	}
	return &e.probes[i]
}

// firstFinite returns the index of the first probe with a finite log density, or len(e.probes).
func (e rayEnd) firstFinite() int {
	i := 0
	for i < len(e.probes) && !finite.Contains(e.probe(i).log) {
		i++
	}
	return i
}

// forgiveOverflow clears the NaN and infinite values that formulas give at
// extreme arguments, as x^2*exp(-x) does at 1e200 and x^3/(exp(x) - 1) at
// 1e-20, provided that the mass had died away before them.
func (e rayEnd) forgiveOverflow(peak float64) {
	negligible := peak - 30
	if e.far {
		negligible = peak - 100
	}
	if n := e.firstFinite(); n < len(e.probes) && e.probe(n).logMass < negligible {
		for i := range n {
			if p := e.probe(i); p.log != -inf {
				p.log, p.logMass, p.overflowed = -inf, -inf, true
			}
		}
	}
}

// thinning returns the power of the distance at which the mass falls from probe j out to probe i.
func (e rayEnd) thinning(i, j int) float64 {
	outer, inner := *e.probe(i), *e.probe(j)
	slope := 1 + (inner.log-outer.log)/special.LogRatio(e.distance(inner), e.distance(outer))
	if e.far {
		return -slope
	}
	return slope
}

// An ending says how the mass runs out at one end of a ray.
type ending struct {
	skip  int     // the number of probes, from the end, that the panels leave out
	rest  *piece  // the mass beyond them, if any
	power float64 // a guarantee, as for End.Power
}

// logSubnormal is the log of the size below which a density loses digits.
const logSubnormal = -708

func subnormal(log float64) bool { return log < logSubnormal && log > logSubnormal-38 }

func (e rayEnd) ending(peak float64) (ending, error) {
	first := e.firstFinite()
	// If the density drops to zero, the panels go as far as the first probe that shows it.
	stops := ending{skip: first, power: inf}
	if first > 0 && !e.probe(first-1).overflowed {
		stops.skip--
	}
	if first == len(e.probes) || first > 0 && e.probe(first).logMass > peak-10 && !e.extreme(first) {
		return stops, nil
	}
	// Trends are read from whole octaves, and from values that have all their digits.
	sound := first
	for sound+1 < len(e.probes) && subnormal(e.probe(sound).log) && finite.Contains(e.probe(sound+1).log) {
		sound++
	}
	stops.power = e.averageThinning(sound)
	var octaves []int
	for i := sound; len(octaves) < 3; i++ {
		if i == len(e.probes) || !finite.Contains(e.probe(i).log) {
			return stops, nil
		}
		if e.probe(i).octave {
			octaves = append(octaves, i)
		}
	}
	outer := octaves[0]
	power := e.thinning(outer, octaves[1])
	slowing := e.thinning(octaves[1], octaves[2]) - power
	drift := math.Abs(slowing)
	switch {
	case drift < 1e-7: // rounding must not lift a tail such as Cauchy's over the line that it sits on
		stops.power = max(math.Floor(float64(power*1e6)+1e-2)/1e6, 0)
	case slowing > 0 && slowing < 0.1*power:
		stops.power = min(stops.power, unsteadyMargin*power)
	}

	underflowed := 2*e.probe(outer).log-e.probe(octaves[1]).log < logSubnormal && drift < 1e-3
	switch {
	case first > 0 && !underflowed && !e.extreme(outer):
		return stops, nil
	case drift > 1e-3 && e.probe(outer).logMass < peak-100: // no power, but long gone
		return stops, nil
	case power < 1e-9:
		return stops, fmt.Errorf("the density is not integrable: its mass is infinite towards %s", number(e.limit()))
	}
	stops.skip, stops.rest = e.powerPiece(outer, power)
	if drift > 1e-10 {
		stops.rest.doubt = min(drift/power/power, 1)
	}
	return stops, nil
}

// powerPiece returns the piece from the end in to probe outer, and on through
// every octave that the same power fits, which spares most panels.
func (e rayEnd) powerPiece(outer int, power float64) (inner int, p *piece) {
	inner = outer
	for inner+1 < len(e.probes) && e.probe(inner+1).octave && math.Abs(e.thinning(inner, inner+1)-power) < 1e-10 {
		inner++
	}
	if inner > outer {
		power = e.thinning(outer, inner)
	}
	start := *e.probe(inner)
	return inner, &piece{
		a: min(start.x, e.limit()), b: max(start.x, e.limit()),
		logMass: start.logMass - scalar.Log(power),
		power:   &powerEnd{e.origin, start.x - e.origin, power, e.far},
	}
}

// extreme reports whether probe i is so far along that a zero beyond it is an overflow, not a choice.
func (e rayEnd) extreme(i int) bool {
	d := e.distance(*e.probe(i))
	return e.far && d > 0x1p100 || !e.far && d < 0x1p-100
}

// unsteadyMargin discounts the guarantee from a tail that is not a clean power.
const unsteadyMargin = 0.9

// averageThinning guarantees a power for a tail that ends at probe outer, from
// the outer half of its fall. A tail that steepens beats it, and ripples average out.
func (e rayEnd) averageThinning(outer int) float64 {
	highest := outer
	for i := outer; i < len(e.probes); i++ {
		if p := e.probe(i); p.log < inf && p.logMass > e.probe(highest).logMass {
			highest = i
		}
	}
	if highest == outer {
		return 0
	}
	halfway := e.probe(outer).logMass/2 + e.probe(highest).logMass/2
	inner := outer + 1
	for e.probe(inner).logMass < halfway {
		inner++
	}
	return unsteadyMargin * e.thinning(outer, inner)
}

// A powerEnd is the law of the stretch from origin+offset to the origin, or if
// far to infinity, in which the mass thins as a power of the distance.
type powerEnd struct {
	origin, offset, power float64
	far                   bool
}

// exponent is the power of the distance that gives the share of mass towards the end.
func (p *powerEnd) exponent() float64 {
	if p.far {
		return -p.power
	}
	return p.power
}

// upper reports whether the end is at the right of the stretch.
func (p *powerEnd) upper() bool { return p.far == (p.offset > 0) }

func (p *powerEnd) logDensity(x float64) float64 {
	exponent := p.exponent() - 1
	if math.Abs(exponent) < 1e-9 {
		exponent = 0
	}
	return special.LogRatio(p.power, math.Abs(p.offset)) + special.Xlogy(exponent, math.Abs((x-p.origin)/p.offset))
}

func (p *powerEnd) tails(x float64) special.Tails {
	return special.LogTail(p.exponent()*special.LogRatio(math.Abs(x-p.origin), math.Abs(p.offset)), p.upper())
}

func (p *powerEnd) quantile(t special.Tails) float64 {
	return p.origin + math.Copysign(timesExp(math.Abs(p.offset), t.LogSide(p.upper())/p.exponent()), p.offset)
}
