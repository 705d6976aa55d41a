package explore

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// An Axis is the line along one input through a probe's present point.
type Axis struct {
	*Probe
	in *input
	// law is the input's law on this line.
	law *Marginal
	// moved lists the instructions that depend on the input.
	moved []program.Ref
}

// Axis returns the line along the j-th input. If the parameters are random, they must be valid at the present point.
func (p *Probe) Axis(j int) Axis { return p.axis(&p.inputs[j]) }

func (p *Probe) axis(in *input) Axis { return Axis{p, in, in.Marginal, p.downstream(in.Ref)} }

// Towards returns the same line, on which only what one instruction needs is computed.
func (a Axis) Towards(r program.Ref) Axis {
	a.moved = a.leadingTo(r, a.moved)
	return a
}

// Move evaluates the model with the axis's input at x.
func (a Axis) Move(x float64) {
	if a.law.Discrete {
		a.pin(a.in, wide.Exact(x))
	} else {
		a.pin(a.in, a.law.inside(x))
	}
	a.Budget.Spent += 2 * StepWork
	a.Run(a.moved)
}

// A Resolution says how closely a line is searched.
type Resolution struct {
	// The grid's steps in normal scores: in the body of the law, and in its tails out to the farthest score.
	bodyStep, tailStep, farthest float64
	// decades is the step from one scale to the next, and atoms the number of values taken at each end and at the median.
	decades, atoms float64
	// The most features to watch, critical points to take from each, and critical points in all.
	features, perFeature, points int
	// singularOnly leaves out jumps and peaks.
	singularOnly bool
}

var (
	// Fine is for the only input of a model, where the line is all that there is to search.
	Fine = Resolution{1.0 / 48, 0.25, MaxScore - 1, 1, 400, 192, 6, 64, false}
	// Coarse is for one input of several, along which only what diverges or is undefined is sought.
	Coarse = Resolution{1.0 / 8, 1, 9, 4, 24, 24, 2, 8, true}
)

// Grid returns ascending points that cover the body of the law closely, and then every scale from 1e-40 to 1e40.
func (a Axis) Grid(res Resolution) []float64 {
	// The odd factors keep the points off round numbers, where coincidences are likely.
	const oddStart, oddMirror, oddScale = 0.3183, 1.0137, 1.0472
	const body, tail, farStep, mostDecades, floatDigits = 2.5, 9, 2, 40, 15
	m := a.law
	if m.isListed() {
		return m.atoms()
	}
	var xs []float64
	for z := oddStart * res.bodyStep; z < res.farthest; {
		above, _ := m.near(z)
		below, _ := m.near(-oddMirror * z)
		xs = append(xs, above, below)
		switch {
		case z < body:
			z += res.bodyStep
		case z < tail:
			z += res.tailStep
		default:
			z += farStep
		}
	}
	lo, hi := m.Support.Lo.At, m.Support.Hi.At
	median, scale := m.Body()
	for k := -float64(mostDecades); k <= mostDecades; k += res.decades {
		size := oddScale * math.Pow10(int(k))
		xs = append(xs, size, -size)
		if k < 0 && k > -floatDigits {
			xs = append(xs, lo+size*scale, hi-size*scale)
		} else if k >= 0 && k < floatDigits {
			xs = append(xs, median+size*scale, median-size*scale)
		}
	}
	for k := 0.0; k < res.atoms && m.Discrete; k++ {
		xs = append(xs, lo+k, hi-k, median+k, median-k)
	}
	return m.possible(xs)
}

// possible sorts points and keeps those, once each, that the law can take.
func (m *Marginal) possible(xs []float64) []float64 {
	lo, hi := m.Support.Lo.At, m.Support.Hi.At
	if m.Discrete {
		for i, x := range xs {
			xs[i] = math.Round(x)
		}
	}
	xs = slices.DeleteFunc(xs, func(x float64) bool {
		return !(x >= lo && x <= hi && math.Abs(x) < huge) || !m.Discrete && (x == lo || x == hi || math.Abs(x) < 1/huge)
	})
	slices.Sort(xs)
	return slices.Compact(xs)
}

// atoms lists the values of a law that has only atoms, by stepping from each to the next.
func (m *Marginal) atoms() []float64 {
	const most, logLeast, logPastMedian = 5000, -700.0, -0.5
	var xs []float64
	for _, upper := range []bool{false, true} {
		// Each tail is listed from its own end, where small masses are not lost in rounding.
		tail := family.Tail{Upper: upper, Log: true}
		for logP := logLeast; logP < logPastMedian && len(xs) < most; {
			x := m.Law.Quantile(logP, tail)
			xs = append(xs, x)
			if upper {
				x = math.Nextafter(x, -inf)
			}
			logP = max(m.Law.CDF(x, tail), logP) + 1e-9
		}
	}
	slices.Sort(xs)
	return slices.Compact(slices.DeleteFunc(xs, math.IsNaN))
}

// A feature is a quantity whose zeros and minima are critical points of the integrand.
type feature struct {
	value func() wide.Number
	// last is the last instruction that it needs.
	last program.Ref
	// singular features belong to a pole or the edge of a domain.
	singular bool
	// inner features are sums inside a margin. They place its zeros more exactly, and show those that it hides.
	inner bool
}

func (f feature) read() Reading { return Read(f.value()) }

// ruleAt returns the feature that applies one of an operation's rules to an instruction's arguments.
func (p *Probe) ruleAt(f rule, r program.Ref, singular bool) feature {
	return feature{func() wide.Number { return f(p.Args(r)) }, r, singular, false}
}

// features returns what to watch along the axis, inner values first, and whether every singular one is listed.
func (a Axis) features(res Resolution) (features []feature, complete bool) {
	if a.used == nil {
		a.used = a.uses()
	}
	divisors := map[program.Ref]bool{}
	for _, r := range a.moved {
		op := a.writtenOp(r)
		if op == nil || op == builtins.Div && divisors[a.Code[r].Args[1]] {
			continue
		}
		if op == builtins.Div {
			divisors[a.Code[r].Args[1]] = true
		}
		if op.Margin != nil && op.Feature != builtins.Logic && a.hasFeature(r) {
			features = append(features, a.ruleAt(op.Margin, r, a.isSingular(r)))
		}
		if a.mayLeaveDomain(r) {
			features = append(features, a.ruleAt(op.Domain, r, true))
		}
		if op.Cancels && a.used[r] != unused && a.Facts[r].Least() == 0 {
			features = append(features, feature{func() wide.Number { return a.Values[r] }, r, a.used[r] == inSingularity, true})
		}
	}
	if res.singularOnly {
		features = slices.DeleteFunc(features, func(f feature) bool { return !f.singular })
	}
	if complete = true; len(features) > res.features {
		vital := slices.DeleteFunc(slices.Clone(features), func(f feature) bool { return f.inner || !f.singular })
		rest := slices.DeleteFunc(features, func(f feature) bool { return !f.inner && f.singular })
		features, complete = append(Evenly(rest, res.features/3), Evenly(vital, res.features)...), len(vital) <= res.features
	}
	if !res.singularOnly { // the integrand's own peaks
		features = append(features, feature{value: func() wide.Number { return wide.Div(wide.One, a.Output(0)) }, last: a.Outputs[0]})
	}
	if a.law.Support.Kind == family.Irregular { // and the density's
		features = append(features, feature{func() wide.Number {
			log, _ := a.logDensity(a.in)
			return wide.FromLog(1, -log, 0)
		}, a.in.Ref, true, false})
	}
	return features, complete
}

// A CriticalPoint is a place on an axis where the integrand may have a pole, a jump or a narrow peak.
type CriticalPoint struct {
	X float64
	// Room is how far the grid's neighbouring points are.
	Room float64
	// Singular points may be poles.
	Singular bool

	features []feature
}

// CriticalPoints evaluates the model on a grid, calling visit at each point, and then locates the zeros and minima
// of its features. The list is complete unless a singular point may have been left out. It is nil if the work runs out.
func (a Axis) CriticalPoints(grid []float64, res Resolution, visit func(x float64)) (points []CriticalPoint, complete bool) {
	// A dip that is shallower than this, in the log, is no peak worth following.
	const leastDip, mostEvaluations = 0.25, 3000
	features, complete := a.features(res)
	readings := make([][]Reading, len(features))
	for i := range readings {
		readings[i] = make([]Reading, len(grid))
	}
	for k, x := range grid {
		if a.Budget.Exhausted() {
			return nil, false
		}
		a.Move(x)
		for i, f := range features {
			readings[i][k] = f.read()
		}
		a.Budget.Spent += 2 * StepWork * len(features)
		visit(x)
	}
	if s := a.law.Support; a.law.isListed() || s.Kind == family.Integers && float64(len(grid)) > s.Hi.At-s.Lo.At { // every value was visited
		return nil, true
	}

	over := a.allow(mostEvaluations)
	for _, singular := range []bool{true, false} {
		for i, f := range features {
			if f.singular != singular {
				continue
			}
			// Of a feature that has many, as a sine does, take those nearest the median and a sample of the rest.
			found := a.nearestFirst(Brackets(grid, readings[i], leastDip))
			if len(found) == 0 {
				continue
			} else if n := res.perFeature; len(found) > n {
				found = append(found[:n], Evenly(slices.Clone(found[n:]), n)...)
			}
			line := a.Towards(f.last)
			for _, b := range found {
				switch {
				case slices.ContainsFunc(points, func(p CriticalPoint) bool { return line.solves(f, b, p.X) }):
				case len(points) >= res.points || f.inner && len(points) >= res.points/2 || over():
					complete = complete && (!singular || f.inner)
				default:
					x := line.refine(f, b)
					if !slices.ContainsFunc(points, func(p CriticalPoint) bool { return math.Abs(p.X-x) <= sameFloat*math.Abs(x) }) {
						points = append(points, CriticalPoint{x, max(b.Hi-x, x-b.Lo), singular, features})
					}
				}
			}
		}
	}
	return points, complete
}

// sameFloat is the relative distance within which rounding could have put two copies of one point.
const sameFloat = 1e-14

func (a Axis) nearestFirst(brackets []Bracket) []Bracket {
	median, _ := a.law.Body()
	slices.SortFunc(brackets, func(b, c Bracket) int { return cmp.Compare(math.Abs(b.At-median), math.Abs(c.At-median)) })
	return brackets
}

func (a Axis) reader(f feature) func(x float64) Reading {
	return func(x float64) Reading { a.Move(x); return f.read() }
}

func (a Axis) refine(f feature, b Bracket) float64 {
	if b.Lo < 0 && b.Hi > 0 && !a.law.Discrete {
		return 0 // the grid comes within 1e-40 of it
	}
	return b.Refine(a.reader(f), a.law.Discrete)
}

// solves reports whether a point that is already known is the zero or the minimum in a bracket.
func (a Axis) solves(f feature, b Bracket, x float64) bool {
	if x < b.Lo || x > b.Hi {
		return false
	}
	// A deep reading is not enough, since the feature's own zero may lie close by.
	const deep, closeBy = 12, 100 * sameFloat
	read := a.reader(f)
	here := read(x).Log
	return x == 0 || here < b.Rim-deep && here <= min(read(x*(1-closeBy)).Log, read(x*(1+closeBy)).Log)+1e-9
}

// Settled returns a test that the present point is so near a critical point that no feature has much further to fall.
func (a Axis) Settled(p CriticalPoint) func() bool {
	const slightly = 0.1 // in the log
	a.Move(p.X)
	features := slices.DeleteFunc(slices.Clone(p.features), func(f feature) bool { return f.inner })
	there := make([]float64, len(features))
	for i, f := range features {
		there[i] = f.read().Log
	}
	return func() bool {
		for i, f := range features {
			if !(f.read().Log <= there[i]+slightly) {
				return false
			}
		}
		return true
	}
}
