package diagnose

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/family"
	"montecalc/builtins/special"
)

// A station is a point of an axis at which the integrand was evaluated.
type station struct {
	x float64
	sight
}

// scan examines the line along one input through the present point, whose
// other inputs lie in a region of log probability logP. It returns the mesh of points it used.
func (pr *probe) scan(in *input, logP float64, fine bool) []station {
	if in.marginal == nil {
		return nil
	}
	a := axis{in, in.marginal, pr.downstream(in.ref), fine}
	_, scale := a.law.middle()
	mesh := make([]station, 0, 256)
	visit := func(x float64) {
		pr.moveTo(a, x)
		logHere := logP
		if g := pr.values[pr.output]; failure(g) != OK || pr.strayed || pr.noisy(g) {
			if logHere += a.law.law.LogDensity(x); !a.law.atomic {
				logHere = min(logHere+math.Log(scale/100), logP)
			}
		}
		if logHere > -inf {
			mesh = append(mesh, station{x, pr.look(logHere)})
		}
	}

	xs := a.grid()
	gauges, allGauges := pr.gauges(a)
	readings := pr.read(xs, gauges, visit)
	if readings == nil {
		pr.leaveOpen("there is too much arithmetic to examine it along " + in.name)
		return nil
	}
	if a.law.atomic && a.law.support.Kind == family.Irregular {
		if a.law.support.Hi.At-a.law.support.Lo.At == inf {
			pr.leaveOpen("the far values of " + in.name + " could not be followed")
		}
		return mesh
	}

	marks, allMarks := pr.landmarks(a, xs, gauges, readings)
	if !allGauges || !allMarks {
		pr.leaveOpen("it has too many possible poles along " + in.name + " to examine them all")
	}
	var blunt []path
	paths := a.ends()
	for _, m := range marks {
		if !a.law.atomic {
			if m.sharp {
				paths = append(paths, a.approach(m))
			} else {
				p := a.approach(m)
				p.level = pr.levelAt(a, m.x, gauges)
				blunt = append(blunt, p)
			}
			continue
		}
		near := []float64{m.x}
		for step := 1.0; step <= m.room; step *= 2 {
			near = append(near, m.x-step, m.x+step)
		}
		for _, x := range a.law.tidy(near) {
			visit(x)
		}
	}
	for i, p := range slices.Concat(paths, blunt) {
		l := pr.walk(p, p.depths(), logP)
		for _, r := range l.rungs {
			for _, f := range r.sides {
				if f.x.Ordinary() && f.weight > -inf {
					mesh = append(mesh, station{f.x.Float(), f.sight})
				}
			}
		}
		if i < len(paths) && !pr.proved(2) && pr.weigh(l, logP) == undecided && logP == 0 {
			pr.leaveOpen("rounding hides its trend " + pr.heading(l))
		}
	}
	return mesh
}

// read visits each point and returns each gauge's readings there, or nil if the work runs out.
func (pr *probe) read(xs []float64, gauges []gauge, visit func(x float64)) [][]reading {
	readings := make([][]reading, len(gauges))
	for i := range readings {
		readings[i] = make([]reading, len(xs))
	}
	for k, x := range xs {
		if pr.exhausted() {
			return nil
		}
		visit(x)
		for i, g := range gauges {
			readings[i][k] = g.reading()
		}
		pr.work += 2 * len(gauges)
	}
	return readings
}

// levelAt returns a test that no margin at the present point is much above its reading at x.
func (pr *probe) levelAt(a axis, x float64, gauges []gauge) func() bool {
	pr.moveTo(a, x)
	gauges = slices.DeleteFunc(slices.Clone(gauges), func(g gauge) bool { return g.inner })
	there := make([]float64, len(gauges))
	for i, g := range gauges {
		there[i] = g.reading().log
	}
	return func() bool {
		for i, g := range gauges {
			if !(g.reading().log <= there[i]+0.1) {
				return false
			}
		}
		return true
	}
}

// ends returns the paths to the ends of the support.
func (a axis) ends() []path {
	median, scale := a.law.middle()
	var paths []path
	for _, side := range []float64{1, -1} {
		p := path{steps: a.steps}
		switch end := a.law.end(side > 0).At; {
		case math.IsInf(end, 0):
			p.legs = []leg{{a.in, median, side * scale, true}}
			if math.Abs(median) < 8*scale {
				p.legs[0].anchor = min(max(0, a.law.support.Lo.At), a.law.support.Hi.At) // powers of x are then exact
			}
		case a.law.atomic:
			continue
		default:
			p.legs = []leg{{a.in, end, -side * max(1, math.Abs(end)), false}}
			p.from = math.Log(max(1, math.Abs(end))/max(math.Abs(end-median), scale/8)) + 0.1
		}
		paths = append(paths, p)
	}
	return paths
}

// approach returns the path to a landmark from both sides.
func (a axis) approach(m landmark) path {
	unit := max(1, math.Abs(m.x))
	_, scale := a.law.middle()
	return path{legs: []leg{{a.in, m.x, unit, false}}, mirrored: true, from: math.Log(unit / max(m.room, scale/16)), steps: a.steps}
}

// weigh judges a ladder that starts in a region of log probability logP, and records what diverges.
func (pr *probe) weigh(l ladder, logP float64) fate {
	if pr.levelsOff(l.path) {
		return converges
	}
	l = pr.distil(l)
	variance := l.fate(2)
	g := l.growth()
	if variance == converges {
		switch {
		case len(pr.inputs) > 1:
			pr.convergesAtBorder = pr.convergesAtBorder || len(l.legs) == 1 && logP == 0 && g.index < 2.01
		case g.erratic && g.index < inf:
			pr.erratic = true
		case g.index < inf:
			pr.ladderIndex = min(pr.ladderIndex, max(g.index, 2))
			pr.note("ladder %s: tail index %.3g, finite variance", pr.heading(l), g.index)
		}
		return converges
	}
	mean := converges
	if !pr.proved(1) {
		mean = l.fate(1)
	}
	switch {
	case mean == diverges:
		pr.diverge(NotIntegrable, l, g, logP+l.onset(1))
	case variance == diverges:
		pr.diverge(InfiniteVariance, l, g, logP+l.onset(2))
		if mean == undecided {
			pr.borderline = true
		}
	default:
		pr.note("ladder %s: undecided", pr.heading(l))
	}
	return variance
}

// diverge records a ladder along which a moment is infinite.
func (pr *probe) diverge(v Verdict, l ladder, g growth, logP float64) {
	index := math.Round(1e4*min(g.index, 1)) / 1e4
	if v == InfiniteVariance {
		index = min(max(g.index, 1), 2)
	}
	pr.ladderIndex = min(pr.ladderIndex, index)
	if w := &pr.witnesses[v]; w.cause == "" || logP > w.logP+1 || logP > w.logP-5 && index < w.index-0.01 {
		*w = witness{cause: pr.describeGrowth(l, g, index), remedy: pr.truncation(l), logP: logP, index: index}
		if v == InfiniteVariance {
			w.proposal = pr.proposal(l, g)
		}
		pr.note("ladder %s, to depth e^%.3g: tail index %.3g, %s", pr.heading(l), g.depth, index, v)
	}
}

// meshProfile turns the mesh along the only input into a profile.
func (pr *probe) meshProfile(in *input, mesh []station) profile {
	slices.SortStableFunc(mesh, func(a, b station) int { return cmp.Compare(a.x, b.x) })
	mesh = slices.CompactFunc(mesh, func(a, b station) bool { return a.x == b.x })
	median, _ := in.middle()
	cells := make([]cell, 0, len(mesh)+1)
	failing := [Undefined + 1]float64{NotIntegrable: -inf, Undefined: -inf}
	var top station
	topShare := -inf
	add := func(logP float64, a, b station) {
		if v := failure(a.g); v != OK && v == failure(b.g) {
			failing[v] = special.LogAdd(failing[v], logP)
		}
		c, other := pr.cellOf(logP, a.sight), pr.cellOf(logP, b.sight)
		c.logDev, c.logNoise = typical(c.logDev, other.logDev), typical(c.logNoise, other.logNoise)
		if cells = append(cells, c); 2*c.logDev+logP > topShare {
			top, topShare = a, 2*c.logDev+logP
		}
	}
	// tail is the log of the probability beyond the last station, on its side of the median.
	tail := -inf
	for i, s := range mesh {
		upper, before := s.x >= median, tail
		tail = in.logTail(s.x, upper)
		if i == 0 {
			add(in.logTail(s.x, false), s, s)
			continue
		}
		last := mesh[i-1]
		logP := special.LogSub(max(tail, before), min(tail, before))
		if upper && last.x < median {
			logP = special.LogSub(0, special.LogAdd(tail, before))
		}
		switch {
		case in.atomic && (s.x-last.x <= 1 || in.support.Kind == family.Irregular):
			last = s
		case !(logP > tail-20) && !in.atomic:
			// The difference of the tails has lost its digits.
			logP = min(in.law.LogDensity(s.x), in.law.LogDensity(last.x)) + math.Log(s.x-last.x)
		}
		add(logP, last, s)
	}
	if len(mesh) == 0 {
		return profile{}
	}
	last := mesh[len(mesh)-1]
	add(in.logTail(last.x, true), last, last)
	for v, logP := range failing {
		if w := &pr.witnesses[v]; w.atPoint && logP > -inf {
			w.logP, w.measured = min(logP, 0), true
		}
	}
	pr.moveTo(axis{in: in, law: in.marginal, steps: pr.steps}, top.x)
	return newProfile(cells, pr.describePoint(pr.output))
}

// typical returns a log that stands for an interval with these logs at its ends.
// If they are far apart the larger is taken to hold for none of it.
func typical(a, b float64) float64 {
	if lower := min(a, b); lower > -inf && lower < inf {
		return lower + min(math.Abs(a-b)/2, 1.5)
	}
	return min(a, b)
}
