package explore

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/family"
	"montecalc/builtins/special"
)

// A meshPoint is a point of an axis at which the integrand was observed.
type meshPoint struct {
	x float64
	observation
}

// scan examines the line along one input through the present point, whose other inputs
// lie in a region of log probability logP. It returns the points that it observed.
func (o *observer) scan(in *input, logP float64, res Resolution) []meshPoint {
	if in.Marginal == nil {
		return nil
	}
	a := o.probe.axis(in)
	median, scale := a.law.Body()
	mesh := make([]meshPoint, 0, 512)
	visit := func(x float64) {
		logHere := logP
		// The density is dear, and matters only where there is something to report.
		if g := a.Output(0); fails(g) || o.isNoisy(g) || a.isOutOfRange() {
			if logHere += a.law.Law.LogDensity(x); !a.law.Discrete {
				logHere = min(logHere+math.Log(max(scale, math.Abs(x-median))*Fine.bodyStep/2), logP)
			}
			if logHere > -inf {
				mesh = append(mesh, meshPoint{x, o.observe(logHere, nil)})
			}
		} else {
			mesh = append(mesh, meshPoint{x, observation{g, -inf}})
		}
	}

	points, complete := a.CriticalPoints(a.Grid(res), res, visit)
	switch {
	case a.Budget.Exhausted():
		o.leaveOut("there is too much arithmetic to examine it along " + in.Name)
		return nil
	case !complete:
		o.leaveOut("it has too many possible poles along " + in.Name + " to examine them all")
	case a.law.isListed() && a.law.Support.Hi.At-a.law.Support.Lo.At == inf:
		o.leaveOut("the far values of " + in.Name + " could not be followed")
	}
	if a.law.isListed() {
		return mesh
	}
	paths := a.ends()
	for _, c := range points {
		if !a.law.Discrete {
			paths = append(paths, a.pathTo(c))
			continue
		}
		near := []float64{c.X}
		for step := 1.0; step <= c.Room; step *= 2 {
			near = append(near, c.X-step, c.X+step)
		}
		for _, x := range a.law.possible(near) {
			a.Move(x)
			visit(x)
		}
	}
	for _, p := range paths {
		o.follow(p, logP, func(seen observation) {
			if x := a.Values[in.Ref]; x.Ordinary() {
				mesh = append(mesh, meshPoint{x.Float(), seen})
			}
		})
	}
	return mesh
}

// scanOnly scans a model's only input, and turns the mesh into a profile.
func (o *observer) scanOnly() {
	// The far tail is where a mesh is fine enough, and no run's own draws could say more.
	const logTailFrom, logTailTo = -30, -9
	in := &o.probe.inputs[0]
	mesh := o.scan(in, 0, Fine)
	if len(mesh) == 0 {
		return
	}
	slices.SortStableFunc(mesh, func(a, b meshPoint) int { return cmp.Compare(a.x, b.x) })
	mesh = slices.CompactFunc(mesh, func(a, b meshPoint) bool { return a.x == b.x })

	cells := make([]cell, 0, len(mesh)+1)
	var failures tally
	heaviest, topShare := mesh[0], -inf
	in.cells(mesh, func(logP float64, a, b meshPoint) {
		if fails(a.g) && fails(b.g) && a.g.IsNaN() == b.g.IsNaN() {
			failures.add(failureKind{isNaN: a.g.IsNaN()}, logP)
		}
		c, other := o.cell(logP, a.observation), o.cell(logP, b.observation)
		c.logDeviation, c.logNoise = typical(c.logDeviation, other.logDeviation), typical(c.logNoise, other.logNoise)
		if cells = append(cells, c); 2*c.logDeviation+logP > topShare {
			heaviest, topShare = a, 2*c.logDeviation+logP
		}
	})
	o.measured = failures
	for _, f := range []*Failure{o.NaN, o.Infinity} {
		if f != nil { // if no cell fails throughout, the one point that does has all the probability there is
			o.ruledOut = map[uint64]float64{0: -inf}
			if failures[failureKind{isNaN: f == o.NaN}] < 0 {
				f.logSeen = -inf
			}
		}
	}

	profile := newProfile(cells)
	o.probe.axis(in).Move(heaviest.x)
	profile.Where, o.RightShare = o.probe.bindings(o.Outputs[0]), profile.rightShare(logTailFrom, logTailTo)
	o.Profiles, o.Mesh = append(o.Profiles, profile), make([]float64, len(mesh))
	for i, p := range mesh {
		o.Mesh[i] = p.x
	}
}

// cells divides the law among the ascending points of a mesh, and gives each cell's log probability and the points at its ends.
func (m *Marginal) cells(mesh []meshPoint, add func(logP float64, a, b meshPoint)) {
	// A difference of two tails that is this much smaller than they are, in the log, has lost its digits.
	const logCancelled = -20
	median, _ := m.Body()
	add(m.logTail(mesh[0].x, false), mesh[0], mesh[0])
	// tail is the log of the probability beyond the last point, on its side of the median.
	tail := m.logTail(mesh[0].x, mesh[0].x >= median)
	for i, p := range mesh[1:] {
		last, upper, before := mesh[i], p.x >= median, tail
		tail = m.logTail(p.x, upper)
		logP := special.LogSub(max(tail, before), min(tail, before))
		if upper && last.x < median {
			logP = special.LogSub(0, special.LogAdd(tail, before))
		}
		switch {
		case m.Discrete && (p.x-last.x <= 1 || m.Support.Kind == family.Irregular):
			last = p
		case !m.Discrete && !(logP > tail+logCancelled):
			logP = min(m.Law.LogDensity(p.x), m.Law.LogDensity(last.x)) + math.Log(p.x-last.x)
		}
		add(logP, last, p)
	}
	last := mesh[len(mesh)-1]
	add(m.logTail(last.x, true), last, last)
}

// typical returns a log that stands for an interval with these logs at its ends.
// If they are far apart there may be a jump between them, so the larger is taken to hold for none of it.
func typical(a, b float64) float64 {
	const mostRise = 1.5
	if lower := min(a, b); lower > -inf && lower < inf {
		return lower + min(math.Abs(a-b)/2, mostRise)
	}
	return min(a, b)
}
