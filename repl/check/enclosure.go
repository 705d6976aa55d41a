package check

import (
	"math"

	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

// A Basis is how a value came to be known.
type Basis int

// The bases, from the best.
const (
	Arithmetic Basis = iota
	Quadrature
	Sampling
)

// Known is what a check found out about one of its sides.
type Known struct {
	Value float64 // NaN if there is none
	Basis Basis
	// Estimate is the run behind it, unless it is plain arithmetic.
	Estimate *sampler.Result
}

// An enclosure is a value with bounds that hold all but surely. They are NaN if none can be trusted.
type enclosure struct {
	Known
	lo, hi float64
	// boundOnly says that the bounds hold, though the run was too short for an estimate.
	boundOnly bool
}

const (
	// Arithmetic and special functions are taken to be good to this many digits.
	arithmeticDigits = 13
	rounding         = 1e-13
)

func (f enclosure) bounded() bool             { return f.lo <= f.hi }
func (f enclosure) width() float64            { return f.hi - f.lo }
func (f enclosure) overlaps(g enclosure) bool { return f.lo <= g.hi && g.lo <= f.hi }
func (f enclosure) holds(x float64) bool      { return f.lo <= x && x <= f.hi }

// whole reports whether it is a count small enough for rounding not to have changed it.
func (f enclosure) whole() bool {
	return f.Basis == Arithmetic && f.Value == math.Floor(f.Value) && f.Value != 0 && math.Abs(f.Value) <= 1<<53
}

// drawSD is the standard deviation of one draw.
func (f enclosure) drawSD() float64 {
	if f.Estimate == nil {
		return math.NaN()
	}
	return math.Sqrt(f.Estimate.DrawVariance)
}

// missing reports whether the value was found not to exist.
func (f enclosure) missing() bool {
	return math.IsNaN(f.Value) && (f.Estimate == nil || f.Estimate.Verdict >= diagnose.NotIntegrable)
}

// improvesOn distrusts a method that contradicts plain sampling, since its narrow interval may have missed the mass.
func (f enclosure) improvesOn(old enclosure) bool {
	switch {
	case old.Basis != Sampling:
		return false
	case !old.bounded() || f.missing():
		return true
	}
	return f.width() <= old.width() && (f.overlaps(old) || f.Estimate.Method == sampler.Plain)
}

func around(k Known, reach float64) enclosure {
	if math.IsInf(k.Value, 0) {
		return enclosure{Known: k, lo: k.Value, hi: k.Value}
	}
	reach += rounding * math.Abs(k.Value)
	return enclosure{Known: k, lo: k.Value - reach, hi: k.Value + reach}
}
