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
	depth  int
	inner  *level // nil for the innermost
	gauges []gauge
	// watched lists this level's gauges and then the inner ones'.
	watched []gauge
	// jumps says that the integrand may jump.
	jumps bool
	// lines counts those that have been integrated.
	lines int

	// The line in hand. A rough line is only cut, and not integrated.
	rough     bool
	absolute  float64 // an error that is small enough, whatever the value
	tolerance float64
	started   int64 // the work done before it
	panels    []panel
	cuts      []cut
	signs     []uint64
	survey
	// surveyed is set once the survey is complete. Refinement leaves it alone, so that a rough line gives the same.
	surveyed bool

	points
}

// A survey is what an outer level needs to know of a line's shape.
type survey struct {
	// pattern stands for the order of the cuts. It is 0 if that is not known.
	pattern uint64
	// closest is the least distance between two cuts.
	closest float64
	// least and most are the extremes of each watched gauge.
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
	remote  [batch]bool
	surveys []survey
}

// A zone says how near a point is to an end.
type zone uint8

const (
	inside zone = iota
	margin      // near enough for rounding to mislead a gauge
	fringe      // too near for its survey to count
)

func (p *points) push(x, slope, share float64, z zone) {
	p.x[p.n], p.slope[p.n], p.share[p.n], p.zone[p.n] = x, slope, share, z
	p.n++
}

func (l *level) prepare() {
	l.watched = l.gauges
	if l.inner != nil {
		l.watched = append(l.watched[:len(l.watched):len(l.watched)], l.inner.watched...)
		l.surveys = make([]survey, batch)
	}
	l.jumps = slices.ContainsFunc(l.watched, func(g gauge) bool { return g.kind == edge || g.kind == lattice })
	l.least, l.most = make([]float64, len(l.watched)), make([]float64, len(l.watched))
}

// line integrates over this input and those inside it.
func (l *level) line(absolute float64, rough bool) estimate {
	l.absolute, l.tolerance, l.rough = absolute, absolute, rough
	l.pattern, l.closest, l.started, l.surveyed = 1, inf, l.tape.work, false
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
	// Where terms cancel, the outermost line tries for a few more digits.
	floor := 1e-3
	if l.depth > 0 {
		floor = 0.3
	}
	l.tolerance = max(l.absolute, l.RTol*max(math.Abs(total.value), floor*total.size), 0x1p-50*total.size, 1e-305)
}

// Below faint a weight has lost digits, and below the log underflow it is 0.
const faint, underflow = 1e-290, -746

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
	if l.rough {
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
			doubt = doubt && math.Abs(f) > l.tolerance/1e6
		case w[i] < faint && g[i] != 0:
			f = 0
			if log := l.logWeightAt(i); log > 3*underflow {
				f = math.Copysign(scalar.Exp(log+scalar.Log(math.Abs(g[i]))+scalar.Log(l.slope[i])), g[i])
			}
			doubt = doubt && math.Abs(f) > l.tolerance/1e6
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
	// Points near an end are the hardest and matter least, so they wait until the others have set the scale.
	before, done, tolerance := l.tape.work, int64(0), l.tolerance
	for pass := range 2 {
		for i := range l.n {
			if (l.zone[i] != inside && zeros != final) != (pass == 1) {
				continue
			}
			l.descendAt(i, zeros, tolerance)
			if l.zone[i] == inside && l.size[i] > 2*l.err[i] {
				tolerance = max(tolerance, l.RTol*l.size[i]/100)
			}
			// Give up at once if the rest of the batch is out of reach.
			if done++; l.depth == 0 && done >= 3 && (l.tape.work-before)/done*(int64(l.n)-done) > 2*(l.Work-l.tape.work) {
				l.failed = true
			}
		}
	}
}

func (l *level) descendAt(i int, zeros zeroPolicy, tolerance float64) {
	s, log := &l.surveys[i], l.logWeightAt(i)
	if log < 3*underflow || log < underflow && zeros == final && i > 0 && l.size[i-1] == 0 || l.stopped() {
		l.f[i], l.err[i], l.size[i], s.pattern = 0, 0, 0, 0
		return
	}
	l.tape.pin(l.depth, i)
	e := l.inner.line(tolerance/(20*l.slope[i]*l.share[i]), l.rough)
	if !scalar.Finite(e.err) {
		e.value = math.NaN()
	}
	l.f[i], l.err[i], l.size[i] = e.value*l.slope[i], e.err*l.slope[i], e.size*l.slope[i]
	l.remote[i] = l.size[i] < l.tolerance/1e3 && log+scalar.Log(l.slope[i]) < -45 && l.zone[i] == inside

	from := &l.inner.survey
	s.pattern, s.closest = from.pattern, from.closest
	s.least, s.most = append(s.least[:0], from.least...), append(s.most[:0], from.most...)
	for j := range from.least {
		l.note(len(l.gauges)+j, from.least[j], from.most[j])
	}
}

// note widens the extremes of a watched gauge.
func (l *level) note(gauge int, least, most float64) {
	if l.surveyed {
		return
	}
	if least < l.least[gauge] {
		l.least[gauge] = least
	}
	if most > l.most[gauge] {
		l.most[gauge] = most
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
