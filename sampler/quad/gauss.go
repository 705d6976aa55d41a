package quad

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"

	"montecalc/builtins/family"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
	"montecalc/lang/program"
	"montecalc/sampler/quad/nested"
)

// A gaussSeries applies product Gauss rules of growing order to a program with one output.
type gaussSeries struct {
	*grid
	// atoms has the exact rule for each discrete input.
	atoms map[*program.Source]axis
	nested.Roughness

	tried   int
	orders  []int
	history [][]float64 // the newest first
	// rounding is that of the newest.
	rounding float64
}

// By highestOrder a smooth integrand has long converged, and even three inputs take eight million points.
const highestOrder = 200

// newGaussSeries returns nil if an input has no such rule.
func newGaussSeries(p *program.Program, threads int) *gaussSeries {
	const mostAtoms, rounding = 1000, 1e-13
	s := &gaussSeries{grid: newGrid(p, threads), atoms: map[*program.Source]axis{}}
	for _, source := range s.sources {
		switch _, done := s.atoms[source]; {
		case source.Family != nil && source.Family.Discrete:
			return nil
		case source.Law != nil && source.Law.Support().Kind != family.Continuous && !done:
			xs, mass := nested.Atoms(source.Law, mostAtoms)
			if math.Abs(mass-1) > rounding {
				return nil
			}
			weights := make([]float64, len(xs))
			for i, x := range xs {
				weights[i] = scalar.Exp(source.Law.LogDensity(x))
			}
			s.atoms[source] = listed(xs, weights)
		}
	}
	s.Roughness = nested.RoughnessOf(p)
	return s
}

// nextOrder goes up by one at first, and later by an eighth, so that the changes stay measurable.
func (s *gaussSeries) nextOrder() int {
	return s.tried + 1 + s.tried/8
}

// nextPoints returns the size of the next rule, or +Inf if there is none.
func (s *gaussSeries) nextPoints() float64 {
	if s.nextOrder() > highestOrder || s.isExact() {
		return inf
	}
	n := 1.0
	for _, source := range s.sources {
		if a, ok := s.atoms[source]; ok {
			n *= float64(a.size)
		} else {
			n *= float64(s.nextOrder())
		}
	}
	return n
}

func (s *gaussSeries) isExact() bool {
	return len(s.orders) > 0 && !slices.ContainsFunc(s.sources, func(source *program.Source) bool { return s.atoms[source].size == 0 })
}

// advance applies the next rule, and reports whether it finished.
func (s *gaussSeries) advance(ctx context.Context) bool {
	order := s.nextOrder()
	axes := make([]axis, len(s.sources))
	for i, source := range s.sources {
		switch first := slices.Index(s.sources, source); {
		case s.atoms[source].size > 0:
			axes[i] = s.atoms[source]
		case first < i:
			axes[i] = axes[first]
		default:
			axes[i] = s.gaussAxis(i, order)
		}
	}
	sums, rounding, ok := s.sum(ctx, axes)
	s.tried = order
	if ok && allFinite(sums) { // an odd order has a node at the centre, where a pole may be
		s.orders, s.history, s.rounding = slices.Insert(s.orders, 0, order), slices.Insert(s.history, 0, sums), rounding[0]
	}
	return ok
}

// gaussAxis is Legendre's rule in the probability if the density is bounded away from 0 at two finite ends.
// Otherwise it is Hermite's, in the normal score that has the same probability.
func (s *gaussSeries) gaussAxis(input, order int) axis {
	xs, weights := make([]float64, order), make([]float64, order)
	if law := s.sources[input].Law; law != nil {
		if ends := law.Support(); scalar.Finite(law.LogDensity(ends.Lo.At) + law.LogDensity(ends.Hi.At)) {
			quad.Legendre{}.FixedLocations(xs, weights, 0, 1)
			for j, p := range xs {
				xs[j] = s.coordinate(input, p, false)
			}
			return listed(xs, weights)
		}
	}
	quad.Hermite{}.FixedLocations(xs, weights, -inf, inf)
	for j, x := range xs {
		tails := special.NormalTails(math.Sqrt2 * x)
		if s.sources[input].Law == nil && tails.Upper {
			tails.P = max(tails.P, 0x1p-53)
		}
		xs[j], weights[j] = s.coordinate(input, tails.P, tails.Upper), weights[j]/math.SqrtPi
	}
	return listed(xs, weights)
}

// estimate returns the newest sum, with an error from the way that the sums have changed.
func (s *gaussSeries) estimate() (value, err float64) {
	if len(s.orders) == 0 || s.orders[0] == 1 && !s.isExact() {
		return math.NaN(), inf
	}
	value = s.history[0][0]
	if s.isExact() {
		return value, s.rounding
	}
	steps := changes(s.history[:min(len(s.history), 6)], 0)
	for i := range steps {
		steps[i] = math.Abs(steps[i])
	}
	if len(steps) < 3 || float64(s.orders[1]) < s.Points || !allFinite(steps[:3]) {
		return value, inf
	}
	const digit = 0.1 // the ratio of two changes, if an order has gained one
	order, smooth := float64(s.orders[0]), s.Jump == 0
	switch rate := max(steps[0]/steps[1], steps[1]/steps[2]); {
	case smooth && steps[0]+steps[1] <= 4*s.rounding && s.rounding > 0:
		return value, steps[0] + s.rounding
	case smooth && gainsSteadily(steps): // the next change will be under a tenth of the last, so this is twice too much
		return value, steps[0]/5 + s.rounding
	case smooth && rate < digit:
		// The last change is the error of the rule before, unless it is small by luck.
		return value, max(3*steps[0], steps[1]/3) + s.rounding
	case len(steps) < 4 || slices.Max(steps) == 0:
		return value, inf
	case smooth && max(steps[0], steps[1]) < digit*max(steps[2], steps[3]):
		return value, 4*max(steps[0], steps[1]) + s.rounding
	}
	// The error may fall as slowly as a root of the order, and a jump may lie anywhere between two nodes.
	return value, 3*slices.Max(steps[:4])*order/(order-float64(s.orders[1])) + s.Jump/order + s.rounding
}

// gainsSteadily reports whether each of the last orders has gained over a digit, and a little more than
// the one before, as happens when the integrand has no singularity even in the complex plane.
func gainsSteadily(steps []float64) bool {
	if len(steps) < 4 {
		return false
	}
	last, middle, first := steps[0]/steps[1], steps[1]/steps[2], steps[2]/steps[3]
	return first < 0.1 && middle <= first && middle > first/2 && last <= middle && last > middle/2
}
