package family

import (
	"fmt"
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// leastLogMass is where a logarithm has too few digits left after the point.
const leastLogMass = -1e9

// Truncate returns the law of X given that lo <= X <= hi.
func Truncate(l Law, lo, hi float64) (Law, error) {
	if !(lo <= hi) {
		return nil, fmt.Errorf("hi must be at least lo (%s), not %s", number(lo), number(hi))
	}
	inner := own(l)
	kept, logMass := inner.restrict(inner.snap(lo), inner.snap(hi))
	switch {
	case kept == nil:
		return nil, fmt.Errorf("the distribution has no mass between %s and %s", number(lo), number(hi))
	case logMass < leastLogMass:
		return nil, fmt.Errorf("the range from %s to %s is too far out in the tail to work with", number(lo), number(hi))
	}
	return kept, nil
}

// restrict returns the law given lo <= X <= hi and the log of that event's
// probability, or nil and -Inf. It takes compound laws apart, which leaves
// truncated only two cases: no atoms, or one at every whole number.
func (l *law) restrict(lo, hi float64) (*law, float64) {
	if lo <= l.lo && hi >= l.hi {
		return l, 0
	}
	if l.whole {
		lo, hi = math.Ceil(lo), math.Floor(hi)
	}
	lo, hi = max(lo, l.lo), min(hi, l.hi)
	if lo > hi {
		return nil, -inf
	}
	switch c := l.core.(type) {
	case *categorical:
		return c.restrict(lo, hi)
	case *mixture:
		return c.restrict(lo, hi)
	case *truncated:
		kept, logMass := c.inner.restrict(lo, hi)
		return kept, logMass - c.logMass
	case affine:
		if l.hasAtoms() {
			return c.restrict(lo, hi)
		}
	}
	t := &truncated{inner: l, from: cut{lo, l.tailsBefore(lo)}, to: cut{hi, l.tails(hi)}}
	if t.logMass = t.logMassBetween(t.from, t.to); !(t.logMass > -inf) {
		return nil, -inf
	}
	return newLaw(t), t.logMass
}

type truncated struct {
	inner    *law
	from, to cut
	logMass  float64
	moments  cachedMoments
}

// A cut is a point with the inner law's tails there. As the start of a range
// it comes before any atom at x, and as the end, after it.
type cut struct {
	x float64
	special.Tails
}

// logMassBetween returns the log of the inner law's mass from a to b.
func (t *truncated) logMassBetween(a, b cut) float64 {
	large, small := b.LogSide(false), a.LogSide(false)
	if a.Upper {
		large, small = a.LogSide(true), b.LogSide(true)
	}
	difference := special.LogSub(large, small)
	if !(large-small < 1e-3) || a.x == b.x && !t.inner.whole {
		return difference
	}
	// The tails have cancelled, so add up the density instead.
	reference := t.inner.logDensity(a.x)
	if !t.inner.whole { // an end may be a zero or a pole
		reference = t.inner.logDensity(a.x + (b.x-a.x)/2)
	}
	relative := func(x float64) [2]float64 { return [2]float64{scalar.Exp(t.inner.logDensity(x) - reference)} }
	sum := 0.0
	switch {
	case !t.inner.whole:
		// The unit range keeps a width near underflow out of the sums.
		along := func(u float64) [2]float64 { return relative(min(a.x+float64(u*(b.x-a.x)), b.x)) }
		sum = integrate(along, []float64{0, 1}, 30)[0]
		reference += scalar.Log(b.x - a.x)
	case b.x-a.x < 1000:
		for k := range int(b.x-a.x) + 1 {
			sum += relative(a.x + float64(k))[0]
		}
	}
	direct := reference + scalar.Log(sum)
	// It must agree with the difference to within that one's rounding, or it has missed something.
	if math.Abs(scalar.Exp(direct-large)-scalar.Exp(difference-large)) < 1e-13*(10-large) && sum > 0 {
		return direct
	}
	return difference
}

func (t *truncated) logDensity(x float64) float64 { return t.inner.logDensity(x) - t.logMass }

func (t *truncated) tails(x float64) special.Tails {
	at := cut{x, t.inner.tails(x)}
	if lower := t.logMassBetween(t.from, at) - t.logMass; lower < -math.Ln2 {
		return special.LogTail(lower, false)
	}
	if t.inner.whole {
		at.x++
	}
	return special.LogTail(t.logMassBetween(at, t.to)-t.logMass, true)
}

func (t *truncated) quantile(p special.Tails) float64 {
	// Count the inner law's mass from the side on which it has less outside the range.
	upper := t.to.LogSide(true) < t.from.LogSide(false)
	outer, near := t.from, t.from
	if upper {
		outer = t.to
	}
	if p.Upper {
		near = t.to
	}
	logInside := p.Log + t.logMass
	if logInside < near.Log-20 && !t.inner.whole { // too close to the cut for the inner quantile to tell
		return t.polish(p, near.x-float64(p.Sign()*scalar.Exp(logInside-t.inner.logDensity(near.x))))
	}
	if near.Upper == p.Upper {
		upper, outer = p.Upper, near
	}
	return t.polish(p, t.inner.quantile(special.LogTail(special.LogAdd(outer.LogSide(upper), p.LogSide(upper)+t.logMass), upper)))
}

func (t *truncated) polish(p special.Tails, guess float64) float64 {
	if t.inner.whole {
		return guess
	}
	return invert(t, p, guess, t.from.x, t.to.x)
}

func (t *truncated) Support() Support {
	s := t.inner.Support()
	cutAt := func(end End, x float64) End {
		switch {
		case x == end.At:
			return end
		case s.Kind == Continuous: // the density is bounded there
			return End{At: x, Power: 1}
		}
		return End{At: x}
	}
	return Support{s.Kind, cutAt(s.Lo, t.from.x), cutAt(s.Hi, t.to.x)}
}

func (t *truncated) Moments() (mean, sd float64) { return t.moments.of(t) }

func (t *truncated) Sampler() random.Sampler {
	l, mass := newLaw(t), scalar.Exp(t.logMass)
	if l.whole {
		if draw := l.aliasSampler(); draw != nil {
			return draw
		}
	}
	// Below this mass, rejection is slower than a table.
	if mass < 0.6 {
		return l.inverseSampler()
	}
	draw := t.inner.Sampler()
	return func(s *random.Stream, dst []float64) {
		for len(dst) > 0 {
			draw(s, dst)
			_, _, kept := simd.Window(dst, dst, t.from.x, t.to.x)
			dst = dst[kept:]
		}
	}
}
