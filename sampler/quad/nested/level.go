package nested

import (
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/wide"
)

// A level integrates along one input, with the outer ones held.
type level struct {
	*integral
	input
	depth    int
	inner    *level // nil for the innermost
	features []feature
	// watched lists this level's features and then the inner ones'.
	watched []feature
	// jumps says that the integrand may jump.
	jumps bool
	// lines counts those that have been integrated.
	lines int

	// The line in hand. It may only be cut, for its outline, and not integrated.
	cutOnly   bool
	absolute  float64 // an error that is small enough, whatever the value
	tolerance float64
	panels    []panel
	cuts      []cut
	signs     []uint64
	outline
	// outlined is set once the outline is complete. Refinement leaves it alone, so that a line that is only cut gives the same.
	outlined bool

	points
}

// An outline is what an outer level needs to know of a line's shape.
type outline struct {
	// pattern stands for the order of the cuts. It is 0 if that is not known.
	pattern uint64
	// closest is the least distance between two cuts.
	closest float64
	// least and most are the extremes of each watched feature.
	least, most []float64
}

// points is a batch of points along a line, in order.
type points struct {
	n int
	// slope is the rate of x against the variable that the rule uses.
	x, slope [batch]float64
	// share is about how much of that variable's range a point answers for.
	share [batch]float64
	// f is the integrand times the slope, or NaN if it is not known. err and size go with it.
	f, err, size [batch]float64
	zone         [batch]zone
	// remote points have next to no weight, beside what has been found elsewhere.
	remote   [batch]bool
	outlines []outline
}

// A zone says how near a point is to an end.
type zone uint8

const (
	inside  zone = iota
	nearEnd      // near enough for rounding to mislead a feature
	atEnd        // too near for its outline to count
)

func (p *points) push(x, slope, share float64, z zone) {
	p.x[p.n], p.slope[p.n], p.share[p.n], p.zone[p.n] = x, slope, share, z
	p.n++
}

func (l *level) prepare() {
	l.watched = l.features
	if l.inner != nil {
		l.watched = append(l.watched[:len(l.watched):len(l.watched)], l.inner.watched...)
		l.outlines = make([]outline, batch)
	}
	l.jumps = slices.ContainsFunc(l.watched, func(g feature) bool { return g.kind.jumps() })
	l.least, l.most = make([]float64, len(l.watched)), make([]float64, len(l.watched))
}

// line integrates over this input and those inside it.
func (l *level) line(absolute float64, cutOnly bool) estimate {
	l.absolute, l.tolerance, l.cutOnly = absolute, absolute, cutOnly
	l.pattern, l.closest, l.outlined = 1, inf, false
	for i := range l.watched {
		l.least[i], l.most[i] = inf, -inf
	}
	if !l.fixed && !l.settle(l.tape) {
		l.pattern = 0
		return estimate{value: math.NaN()}
	}
	var total estimate
	if l.whole {
		total = l.sumWhole()
	} else if l.atoms != nil {
		total = l.sumAtoms()
	}
	if l.spread {
		total.add(l.integrate())
	}
	if l.failed && (l.depth > 0 || !l.spread) {
		return unknown
	}
	return total
}

// aim sets the tolerance from the integral so far.
func (l *level) aim(total estimate) {
	// Where terms cancel, the error is measured against this share of their size. The outermost line tries for more digits.
	const outermost, inner = 1e-3, 0.3
	share := outermost
	if l.depth > 0 {
		share = inner
	}
	l.tolerance = max(l.absolute, l.RTol*max(math.Abs(total.value), share*total.size), sumRounding*total.size, 1e-5*tiniest)
}

const (
	// Below faint a weight is about to lose digits, and below the log underflow it is 0.
	faint, underflow = 1e-290, -746
	// Below this log weight no output that a float64 can hold makes a point count.
	hopeless = 3 * underflow
)

// A zeroPolicy says how far to believe an output of exactly 0, which may come of an overflow or underflow.
type zeroPolicy uint8

const (
	believed zeroPolicy = iota
	doubted             // until wide arithmetic confirms one
	final               // likewise, and past that one, whatever cannot be computed is taken for 0 too
)

// evaluate fills in f at the points, for which the tape has just been run.
func (l *level) evaluate(zeros zeroPolicy) {
	if l.inner != nil {
		l.descend(zeros)
		return
	}
	if l.cutOnly {
		return
	}
	l.evaluations += int64(l.n)
	g, w := l.tape.column(l.output, l.depth, l.n), l.tape.column(l.weight, l.depth, l.n)
	doubt := zeros != believed
	for i := range g {
		f, err := g[i]*(w[i]*l.slope[i]), 0.0
		switch {
		case !scalar.Finite(f) && zeros == final && !doubt:
			f = 0
		case !scalar.Finite(f) || g[i] == 0 && doubt:
			f, err = l.recompute(i)
			doubt = doubt && math.Abs(f) > l.tolerance*negligible*negligible
		case w[i] < faint && g[i] != 0:
			f = 0
			if log := l.logWeightAt(i); log > hopeless {
				f = math.Copysign(scalar.Exp(log+scalar.Log(math.Abs(g[i]))+scalar.Log(l.slope[i])), g[i])
			}
			doubt = doubt && math.Abs(f) > l.tolerance*negligible*negligible
		}
		l.f[i], l.err[i], l.size[i] = f, err, math.Abs(f)
	}
}

func (l *level) logWeightAt(i int) float64 {
	if l.tape.level[l.logWeight] == l.depth {
		return l.tape.columns[l.logWeight][i]
	}
	return l.tape.held[l.logWeight]
}

// recompute returns f at a point in wide arithmetic.
func (l *level) recompute(i int) (f, err float64) {
	values := l.tape.widely(l.depth, l.x[i], 0)
	if values[l.weight].IsZero() {
		return 0, 0
	}
	switch v := wide.Mul(wide.Mul(values[l.output], values[l.weight]), wide.Exact(l.slope[i])); {
	case !v.Finite() || !scalar.Finite(v.Float()):
		return math.NaN(), 0
	case v.Lost():
		return 0, v.Float()
	default:
		return v.Float(), math.Abs(v.Float()) * v.Err()
	}
}

// descend integrates the inner levels at each point.
func (l *level) descend(zeros zeroPolicy) {
	const (
		shareOfLargest = 0.01 // no line need be more exact than this share of the error allowed in the largest so far
		enoughToTime   = 3    // lines, from which the work of the rest is forecast
	)
	before, tolerance := l.tape.work, l.tolerance
	for i := range l.n {
		l.descendAt(i, zeros, tolerance)
		if l.zone[i] == inside && l.size[i] > 2*l.err[i] {
			tolerance = max(tolerance, l.RTol*l.size[i]*shareOfLargest)
		}
		// Give up at once if the rest of the batch is far out of reach.
		if done := int64(i + 1); l.depth == 0 && done >= enoughToTime && (l.tape.work-before)/done*(int64(l.n)-done) > 2*(l.Work-l.tape.work) {
			l.failed = true
		}
	}
}

func (l *level) descendAt(i int, zeros zeroPolicy, tolerance float64) {
	const innerShare = 20 // the inner lines get one part in so many of the tolerance, so that their errors do not look like roughness
	const logRemote = -45 // a weight this small is below the rounding of any sum
	s, log := &l.outlines[i], l.logWeightAt(i)
	if log < hopeless || log < underflow && zeros == final && i > 0 && l.size[i-1] == 0 || l.stopped() {
		l.f[i], l.err[i], l.size[i], s.pattern = 0, 0, 0, 0
		return
	}
	l.tape.pin(l.depth, i)
	e := l.inner.line(tolerance/(innerShare*l.slope[i]*l.share[i]), l.cutOnly)
	if !scalar.Finite(e.err) {
		e.value = math.NaN()
	}
	l.f[i], l.err[i], l.size[i] = e.value*l.slope[i], e.err*l.slope[i], e.size*l.slope[i]
	l.remote[i] = l.size[i] < negligible*l.tolerance && log+scalar.Log(l.slope[i]) < logRemote && l.zone[i] == inside

	from := &l.inner.outline
	s.pattern, s.closest = from.pattern, from.closest
	s.least, s.most = append(s.least[:0], from.least...), append(s.most[:0], from.most...)
	for j := range from.least {
		l.note(len(l.features)+j, from.least[j], from.most[j])
	}
}

// note widens the extremes of a watched feature.
func (l *level) note(feature int, least, most float64) {
	if l.outlined {
		return
	}
	if least < l.least[feature] {
		l.least[feature] = least
	}
	if most > l.most[feature] {
		l.most[feature] = most
	}
}

// widely computes every value at x, which has this relative error, in wide arithmetic. The inner inputs are at their centres.
func (l *level) widely(x, err float64) []wide.Number {
	for inner := l.inner; inner != nil; inner = inner.inner {
		l.tape.hold(inner.depth, inner.centre)
	}
	return l.tape.widely(l.depth, x, err)
}

// noise returns the relative error of the integrand at x, which has the given one.
func (l *level) noise(x, err float64) float64 {
	values := l.widely(x, err)
	v := wide.Mul(values[l.output], values[l.weight])
	if !v.Finite() && l.inner != nil && !v.Lost() {
		return 0
	}
	return v.Err()
}
