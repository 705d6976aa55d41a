package family

import (
	"fmt"
	"math"

	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

const (
	// Mass has died away once the log of its share is below these: the first near an anchor,
	// where formulas fail as early as 1e-16, and the second far out, where it could still weigh on a moment.
	goneNear, goneFar = -30, -100
	// logSubstantial is the log of a share of the mass so large that a drop from there to zero is the formula's own.
	logSubstantial = -10
	// extremeDistance, or its reciprocal, is where a drop to zero is more likely an overflow than a choice.
	extremeDistance = 0x1p100

	// The power at which the mass thins is exact if it changes by less than exactDrift from one octave
	// to the next, steady if by less than steadyDrift, and no power at all if by more than noPowerDrift.
	exactDrift, steadyDrift, noPowerDrift = 1e-10, 1e-7, 1e-3
	// gentleSlowing is the share by which a power may fall in an octave and still be near its limit.
	gentleSlowing = 0.1
	// zeroPower is a power that is 0 up to rounding.
	zeroPower = 1e-9
	// unsteadyMargin discounts the guarantee from a tail that is not a clean power.
	unsteadyMargin = 0.9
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
	negligible := peak + goneNear
	if e.far {
		negligible = peak + goneFar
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

// subnormal reports whether a number with this log would have lost digits to underflow.
func subnormal(log float64) bool {
	const logSmallestNormal, logSmallest = -708, -746
	return log < logSmallestNormal && log > logSmallest
}

func (e rayEnd) ending(f *logFunction, peak float64) (ending, error) {
	first := e.firstFinite()
	// The panels take in the stretch where the probes found zero, since there may be mass between them.
	stops := ending{power: inf}
	for i := range first {
		if e.probe(i).overflowed {
			stops.skip = i + 1
		}
	}
	if first == len(e.probes) || first > 0 && e.probe(first).logMass > peak+logSubstantial && !e.extreme(first) {
		return stops, nil
	}
	// Trends are read from values that have all their digits.
	outer := first
	for outer+1 < len(e.probes) && subnormal(e.probe(outer).log) && finite.Contains(e.probe(outer+1).log) {
		outer++
	}
	stops.power = e.averageThinning(outer)
	if outer+2 >= len(e.probes) || !finite.Contains(e.probe(outer+1).log+e.probe(outer+2).log) {
		return stops, nil
	}
	power := e.thinning(outer, outer+1)
	slowing := e.thinning(outer+1, outer+2) - power
	drift := math.Abs(slowing)
	switch {
	case drift < steadyDrift: // to six decimals, since rounding must not lift a tail such as Cauchy's over the line that it sits on
		stops.power = max(math.Floor(float64(power*1e6)+1e-2)/1e6, 0)
	case slowing > 0 && slowing < gentleSlowing*power:
		stops.power = min(stops.power, unsteadyMargin*power)
	}

	switch {
	case first > 0 && !e.extreme(outer), !(drift <= noPowerDrift) && e.probe(outer).logMass < peak+goneFar:
		return stops, nil
	case power < zeroPower:
		return stops, fmt.Errorf("the density is not integrable: its mass is infinite towards %s", number(e.limit()))
	}
	stops.skip, stops.rest = e.powerPiece(f, peak, outer, power)
	if drift > exactDrift {
		stops.rest.doubt = min(drift/power/power, 1)
	}
	return stops, nil
}

// powerPiece returns the piece from the end in to probe outer, and on through
// the octaves that the same power fits, which spares most panels.
func (e rayEnd) powerPiece(f *logFunction, peak float64, outer int, power float64) (inner int, p *piece) {
	inner = outer
	for inner+1 < len(e.probes) && math.Abs(e.thinning(inner, inner+1)-power) < exactDrift {
		inner++
	}
	if inner > outer {
		power = e.thinning(outer, inner)
	}
	inner = e.hidesNothing(f, peak, outer, inner)
	start := *e.probe(inner)
	return inner, &piece{
		a: min(start.x, e.limit()), b: max(start.x, e.limit()),
		logMass: start.logMass - scalar.Log(power),
		power:   &powerEnd{e.origin, start.x - e.origin, power, e.far},
	}
}

// hidesNothing returns the last probe, from outer to inner, up to which the formula's bounds rule out a peak between the probes.
func (e rayEnd) hidesNothing(f *logFunction, peak float64, outer, inner int) int {
	from, to := *e.probe(outer), *e.probe(inner)
	switch within := f.enclose(from.x, to.x); {
	case outer == inner || within.Gentle || within.logRoom(math.Abs(to.x-from.x)) < peak+scalar.Log(negligibleMass):
		return inner
	case inner > outer+1:
		middle := (outer + inner) / 2
		if reached := e.hidesNothing(f, peak, outer, middle); reached < middle {
			return reached
		}
		return e.hidesNothing(f, peak, middle, inner)
	case e.distance(to) < halfTheDigits*math.Abs(e.origin):
		// Rounding would spoil a panel's nodes this close to the origin, so it is enough that no peak stands out.
		// Within a few float64 values there may be no bound.
		if within.Hi < max(from.log, to.log)+poleRise || crowded(e.origin, to.x) {
			return inner
		}
	}
	return outer
}

// extreme reports whether probe i is at an extremeDistance.
func (e rayEnd) extreme(i int) bool {
	d := e.distance(*e.probe(i))
	return e.far && d > extremeDistance || !e.far && d < 1/extremeDistance
}

// levelsOff reports whether the density has stopped rising, up to rounding, as it nears the end.
func (e rayEnd) levelsOff() bool { return e.probe(0).log <= e.probe(1).log+exactDrift }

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
	if math.Abs(exponent) < zeroPower {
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
