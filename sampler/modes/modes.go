package modes

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
)

// A Mode is a point in the thick of a function's mass.
type Mode struct {
	*Function
	X []float64
	// Scale is the width of the mass along each variable, or 0 if none was seen.
	Scale []float64
}

// Start returns a random point at which to begin an ascent.
func (f *Function) Start() Mode {
	m := Mode{f, f.Random.Point(len(f.Domains)), make([]float64, len(f.Domains))}
	for j, d := range f.Domains {
		if d != Score {
			m.X[j] = 0.5 + f.Random.Float64()
		}
	}
	return m
}

func (m Mode) clone() Mode { return Mode{m.Function, slices.Clone(m.X), slices.Clone(m.Scale)} }

// A start is a point from which to ascend, and the group of variables that is to move first.
type start struct {
	Mode
	first int
}

// Modes returns the distinct modes that ascents reach. They start at random, from the top of each term of a sum,
// from the mirror images of each mode, from far beyond the first, and from the critical points on the lines through it.
func (f *Function) Modes() (found []Mode) {
	const mostModes, mostTerms = 16, 6
	// Only the first two kinds of start are always tried. The rest get twice their work, and this much more.
	const spareWork = 7_500_000
	began, starts := f.Budget.Spent, []start{{Mode: f.Start()}}
	if slices.Contains(f.Domains, Score) { // the mass may move with the other inputs
		starts = append(starts, start{Mode: f.Start()}, start{Mode: f.Start()})
	}
	for _, term := range f.probe.Terms(mostTerms) {
		top := f.NewFunction(term).Start()
		top.Ascend(0)
		starts = append(starts, start{Mode: Mode{f, top.X, top.Scale}})
	}
	required, enough := len(starts), f.Over
	for i := 0; i < len(starts) && len(found) < mostModes && !f.Over() && !enough(); i++ {
		m := starts[i].Mode
		critical := m.Ascend(starts[i].first)
		if i == required-1 {
			enough = f.Budget.Allow(2*(f.Budget.Spent-began) + spareWork)
		}
		if f.LogAt(m.X) == -inf || slices.ContainsFunc(found, m.isJoinedTo) {
			continue
		}
		if starts = slices.Insert(starts, max(i+1, required), m.mirrorImages()...); found == nil {
			starts = slices.Concat(starts, m.farStarts(), m.movedTo(critical))
		}
		found = append(found, m)
	}
	return found
}

// mirrorImages returns the mode with all its signs changed, or one, or with two variables swapped,
// wherever the density is about as high. Those are the usual symmetries of a likelihood.
func (m Mode) mirrorImages() (starts []start) {
	const logAboutAsHigh, mostInputs = 10, 8
	if len(m.X) > mostInputs {
		return nil
	}
	least := m.LogAt(m.X) - logAboutAsHigh
	try := func(change func(x []float64)) {
		image := m.clone()
		change(image.X)
		for j, d := range m.Domains {
			if d == Score || d == HalfLine && image.X[j] <= 0 {
				image.X[j] = m.X[j]
			}
		}
		if !m.isNear(image) && m.LogAt(image.X) > least {
			starts = append(starts, start{Mode: image})
		}
	}
	try(func(x []float64) {
		for j := range x {
			x[j] = -x[j]
		}
	})
	for j := range m.X {
		try(func(x []float64) { x[j] = -x[j] })
		for k := range j {
			try(func(x []float64) { x[j], x[k] = x[k], x[j] })
		}
	}
	return starts
}

// farStarts returns points far beyond a mode, in several directions. The groups take turns to move first.
func (m Mode) farStarts() (starts []start) {
	const count, far = 4, 1e6
	for i := range count {
		s := start{m.clone(), i}
		for j, d := range m.Domains {
			if d != Score {
				s.X[j] = far * (math.Abs(m.X[j]) + m.Scale[j]) * (0.5 + m.Random.Float64())
			}
			if d == WholeLine && i>>(j%2)&1 == 1 { // the bits of i give the signs of the even and the odd inputs
				s.X[j] = -s.X[j]
			}
		}
		starts = append(starts, s)
	}
	return starts
}

// movedTo returns the mode with one variable moved to each distant critical point. The others are to move first.
func (m Mode) movedTo(critical [][]float64) (starts []start) {
	const distant = 6 // scales
	for g, xs := range critical {
		j := m.Groups[g][0]
		for _, x := range xs {
			if x != 0 && math.Abs(x-m.X[j]) > distant*m.Scale[j] {
				moved := m.clone()
				moved.X[j] = x
				starts = append(starts, start{moved, g + 1})
			}
		}
	}
	return starts
}

// nearby is the distance, in scales, within which two points are in the same mass.
const nearby = 2

func (m Mode) isNear(other Mode) bool {
	for j, x := range m.X {
		if m.isFree(j) && math.Abs(x-other.X[j]) > nearby*min(m.Scale[j], other.Scale[j]) {
			return false
		}
	}
	return true
}

func (f *Function) isFree(j int) bool { return f.Uses[j] && f.Domains[j] != Score }

// isJoinedTo reports whether two modes are near, or have no valley between them.
func (m Mode) isJoinedTo(other Mode) bool {
	const logValley = 2 // the least depth
	if m.isNear(other) {
		return true
	}
	floor, x := min(m.LogAt(m.X), m.LogAt(other.X))-logValley, slices.Clone(m.X)
	for _, t := range []float64{0.5, 0.03, 0.97} { // beside a narrow peak, the valley is close to it
		for j := range x {
			if m.isFree(j) {
				x[j] = m.X[j] + t*(other.X[j]-m.X[j])
			}
		}
		if m.LogAt(x) < floor {
			return false
		}
	}
	return true
}

// LogMass is a rough figure for the mass around a mode.
func (m Mode) LogMass() float64 {
	log := m.LogAt(m.X)
	for _, scale := range m.Scale {
		log += scalar.Log(cmp.Or(scale, 1))
	}
	return log
}

// Ascend moves each group of variables in turn, from the given one, to the middle of the mass along it.
// It repeats that, with Newton's steps in between, until they all stay put. It returns each group's last critical points.
func (m Mode) Ascend(first int) (critical [][]float64) {
	const mostSweeps = 4
	critical = make([][]float64, len(m.Groups))
	for sweep, moved := 0, true; sweep < mostSweeps && moved; sweep++ {
		moved = false
		for turn := range m.Groups {
			g := (first + turn) % len(m.Groups)
			j := m.Groups[g][0]
			if !m.Uses[j] || m.Over() {
				continue
			}
			c := m.Along(j, m.X)
			x, scale := c.middle(m.X[j], sweep%2 == 0)
			critical[g], moved = c.CriticalPoints, moved || !(math.Abs(x-m.X[j]) < nearby*scale)
			for _, k := range m.Groups[g] {
				if m.X[k], m.Scale[k] = x, scale; k != j { // equal values would make differences vanish
					m.X[k] += min(scale, math.Abs(x)) * (m.Random.Float64() - 0.5)
				}
			}
		}
		if sweep > 0 || !moved {
			moved = m.newton() || moved
		}
	}
	return critical
}

// middle returns a point near the median, and the width of the mass. Where no mass was seen, the edges of
// a region that has some may still show: it goes between them, or to one side of a lone one, or else stays at x.
func (c Conditional) middle(x float64, above bool) (middle, scale float64) {
	const (
		offCentre   = 0.58     // a pole at the very centre would draw every other line through itself
		quartileSDs = 1.5      // a normal law's sd over the distance from its median to a quartile
		aside       = 1.0 / 64 // of the edge's size
	)
	switch edges := c.CriticalPoints; {
	case c.Histogram != nil:
		q := c.Quantiles(0.25, 0.5, offCentre, 0.75)
		return q[2], quartileSDs * min(q[1]-q[0], q[3]-q[1])
	case len(edges) == 0:
		return x, 0
	case len(edges) > 1:
		return midpoint(edges[0], edges[len(edges)-1]), 0
	case above:
		return edges[0] + aside*math.Abs(edges[0]), 0
	default:
		return edges[0] - aside*math.Abs(edges[0]), 0
	}
}
