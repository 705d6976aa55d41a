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
	if n := e.firstFinite(); n < len(e.probes) && e.logMass(*e.probe(n)) < negligible {
		for i := range n {
			if p := e.probe(i); p.log != -inf {
				p.log, p.overflowed = -inf, true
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

func (e rayEnd) ending(peak float64) (ending, error) {
	first := e.firstFinite()
	// If the density drops to zero, the panels go as far as the first probe that shows it.
	stops := ending{skip: first}
	if first > 0 && !e.probe(first-1).overflowed {
		stops.skip--
	}
	if first > 0 && (first == len(e.probes) || e.logMass(*e.probe(first)) > peak-10) && !e.extreme(first) {
		stops.power = inf
		return stops, nil
	}
	// The trend is read from whole octaves, and from values that have all their digits.
	var octaves []int
	for i := first; i < len(e.probes) && finite.Contains(e.probe(i).log); i++ {
		y := e.probe(i).log
		if underflowing := len(octaves) == 0 && y < logSubnormal && y > logSubnormal-38; e.probe(i).octave && !underflowing {
			octaves = append(octaves, i)
		}
	}
	if len(octaves) < 3 {
		return stops, nil
	}
	outer := octaves[0]
	power := e.thinning(outer, octaves[1])
	drift := math.Abs(power - e.thinning(octaves[1], octaves[2]))
	stops.power = e.guarantee(octaves, drift < 1e-7, peak)

	y := e.probe(outer).log
	if underflowed := 2*y-e.probe(octaves[1]).log < logSubnormal && drift < 1e-3; first > 0 && !underflowed && !e.extreme(outer) {
		return stops, nil
	}
	if power < 1e-9 {
		if e.logMass(*e.probe(outer)) < peak-100 && drift > 1e-7 { // a ripple in a tail that is long gone
			return stops, nil
		}
		return stops, fmt.Errorf("the density is not integrable: its mass is infinite towards %s", number(e.limit()))
	}
	// Take in every octave that the same power fits, which spares most panels.
	inner := outer
	for next := outer + 1; next < len(e.probes) && e.probe(next).octave; next++ {
		if !(math.Abs(e.thinning(inner, next)-power) < 1e-10) {
			break
		}
		inner = next
	}
	if inner > outer {
		power = e.thinning(outer, inner)
	}
	start := *e.probe(inner)
	rest := &piece{
		a: min(start.x, e.limit()), b: max(start.x, e.limit()),
		logMass: e.logMass(start) - scalar.Log(power),
		power:   &powerEnd{e.origin, start.x - e.origin, power, e.far},
	}
	if drift > 1e-10 {
		rest.doubt = min(drift/power/power, 1)
	}
	return ending{inner, rest, stops.power}, nil
}

// extreme reports whether probe i is so far along that a zero beyond it is an overflow, not a choice.
func (e rayEnd) extreme(i int) bool {
	if i == len(e.probes) {
		return false
	}
	d := e.distance(*e.probe(i))
	return e.far && d > 0x1p100 || !e.far && d < 0x1p-100
}

// guarantee returns a power at which the mass is sure to thin, given its trend over these octaves.
func (e rayEnd) guarantee(octaves []int, steady bool, peak float64) float64 {
	power := e.thinning(octaves[0], octaves[1])
	if steady {
		// Rounding must not lift a tail such as Cauchy's over the line that it sits on.
		return max(math.Floor(power*1e6+1e-2)/1e6, 0)
	}
	for k := 1; k+1 < len(octaves) && (k == 1 || e.logMass(*e.probe(octaves[k])) < peak-30); k++ {
		power = min(power, e.thinning(octaves[k], octaves[k+1]))
	}
	return max(0.9*power, 0)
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
