package bounds

import "math"

// A Growth bounds a tail: as u grows, the value exceeds about Scale * u^Power
// with probability at most exp(-u). An exponential tail has Power 1 and a
// normal tail Power 1/2. With Power 0 the value never exceeds Scale.
type Growth struct{ Scale, Power float64 }

var (
	// anyGrowth promises nothing.
	anyGrowth = Growth{1, math.Inf(1)}
	// slow bounds what grows more slowly than every power of u, such as its log.
	slow = Growth{1, 1e-3}
)

// Known reports whether g promises anything.
func (g Growth) Known() bool { return g.Power < math.Inf(1) }

// rate is the supremum of the r for which E exp(r x) is finite.
func (g Growth) rate() float64 {
	switch {
	case samePower(g.Power, 1):
		return 1 / g.Scale
	case g.Power < 1:
		return math.Inf(1)
	}
	return 0
}

func samePower(a, b float64) bool { return a == b || math.Abs(a-b) < 1e-12 }

func (g Growth) below(h Growth) bool {
	if samePower(g.Power, h.Power) {
		return g.Scale < h.Scale
	}
	return g.Power < h.Power
}

// looser bounds the larger of two values.
func looser(g, h Growth) Growth {
	if g.below(h) {
		return h
	}
	return g
}

// tighter is the better of two bounds on one value.
func tighter(g, h Growth) Growth {
	if g.below(h) {
		return g
	}
	return h
}

// lesser bounds the smaller of two values. If they are independent, both must be large at once.
func lesser(g, h Growth, independent bool) Growth {
	if independent && g.Known() && g.Power > slow.Power && samePower(g.Power, h.Power) {
		order := 1 / g.Power
		return Growth{math.Pow(math.Pow(g.Scale, -order)+math.Pow(h.Scale, -order), -g.Power), g.Power}
	}
	return tighter(g, h)
}

// sum bounds a sum. Independent terms share the improbability u between them.
func sum(g, h Growth, independent bool) Growth {
	switch {
	case !samePower(g.Power, h.Power) || !g.Known(), independent && g.Power > 1-1e-12:
		return looser(g, h)
	case independent && g.Power == 0.5:
		return Growth{math.Hypot(g.Scale, h.Scale), g.Power}
	case independent && g.Power > slow.Power:
		k := 1 / (1 - g.Power)
		top := max(g.Scale, h.Scale, math.SmallestNonzeroFloat64)
		return Growth{top * math.Pow(math.Pow(g.Scale/top, k)+math.Pow(h.Scale/top, k), 1/k), g.Power}
	}
	return Growth{g.Scale + h.Scale, g.Power}
}

// product bounds a product of values that are not negative.
func product(g, h Growth, independent bool) Growth {
	switch {
	case g == Growth{} || h == Growth{}:
		return Growth{}
	case !g.Known() || !h.Known():
		return anyGrowth
	}
	p := Growth{g.Scale * h.Scale, g.Power + h.Power}
	if independent && g.Power > 0 && h.Power > 0 {
		p.Scale *= math.Pow(g.Power/p.Power, g.Power) * math.Pow(h.Power/p.Power, h.Power)
	}
	return p
}

// times bounds k times the value, for positive k.
func (g Growth) times(k float64) Growth { return Growth{g.Scale * k, g.Power} }

// raised bounds a positive power of the value.
func (g Growth) raised(k float64) Growth { return Growth{math.Pow(g.Scale, k), g.Power * k} }

// capped returns the bound that follows from a largest value, or g if there is none.
func (g Growth) capped(top float64) Growth {
	switch {
	case top <= math.MaxFloat64:
		return Growth{Scale: max(top, 0)}
	case g.Power == 0:
		return slow // bounded, but by more than a float64 holds
	case !(g.Scale <= math.MaxFloat64):
		return Growth{1, g.Power + slow.Power}
	}
	return g
}
