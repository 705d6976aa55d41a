package modes

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/explore"
)

// A Conditional is a density along one variable, with the other inputs held still.
type Conditional struct {
	// Histogram is nil if no mass was seen, or if the mass is infinite.
	Histogram
	Powers
	// CriticalPoints are the places, in order, where its formula may peak, jump or have a pole.
	CriticalPoints []float64
}

// Powers say how mass thins out: that beyond t is like t^-Tail, and that within t of 0 like t^Origin.
// A power is 0 if the mass is infinite.
type Powers struct{ Tail, Origin float64 }

// Heavier returns the lesser power at each end.
func (p Powers) Heavier(q Powers) Powers { return Powers{min(p.Tail, q.Tail), min(p.Origin, q.Origin)} }

// Along returns the density along the j-th variable through a point.
func (f *Function) Along(j int, x []float64) Conditional {
	f.place(x)
	l := &line{Function: f, axis: f.probe.Axis(j), half: f.Domains[j] == HalfLine}
	c := Conditional{CriticalPoints: l.tabulate(), Powers: l.powers(1)}
	if !l.half {
		c.Powers = c.Heavier(l.powers(-1))
	}
	if c.Tail > 0 && c.Origin > 0 {
		l.refine()
		c.Histogram = l.histogram()
		l.trimPoles(c)
	}
	return c
}

// A line is a table of the density along one variable, in ascending order.
type line struct {
	*Function
	axis  explore.Axis
	half  bool
	nodes []node
}

// A node holds the log density at x, which is NaN if it is not known.
type node struct{ x, log float64 }

func (l *line) at(x float64) node {
	l.axis.Move(x)
	return node{x, logSize(l.probe.Output(0))}
}

// everyScale runs from 1e-300 to 1e300 on both sides of 0, and is closest at the usual scales.
var everyScale = func() (grid []float64) {
	const odd = 1.0472 // keeps off round numbers, where coincidences are likely
	for k := 0; k < 300; k += 1 + k/4 {
		for _, size := range []float64{odd * math.Pow10(k), odd * math.Pow10(-k-1)} {
			grid = append(grid, size, -size)
		}
	}
	slices.Sort(grid)
	return grid
}()

// tabulate evaluates the density at every scale, and on the way to each critical point. It returns those points.
func (l *line) tabulate() (critical []float64) {
	// Each step towards a critical point divides the distance by closer, until a float64 could barely tell it from the point.
	const closer, nearest = 4, 1e-14
	add := func(x float64) bool {
		inRange := x > 0 || x < 0 && !l.half
		if inRange {
			l.nodes = append(l.nodes, l.at(x))
		}
		return inRange
	}
	grid := everyScale
	if l.half {
		grid = grid[len(grid)/2:]
	}
	points, _ := l.axis.CriticalPoints(grid, explore.Fine, func(x float64) { l.nodes = append(l.nodes, node{x, logSize(l.probe.Output(0))}) })
	for _, p := range points {
		critical = append(critical, p.X)
		settled := l.axis.Settled(p)
		for d, done := p.Room, p.X == 0; !done && d > nearest*math.Abs(p.X) && !l.Budget.Exhausted(); d /= closer {
			below := !add(p.X-d) || settled()
			above := !add(p.X+d) || settled()
			done = below && above
		}
	}
	slices.Sort(critical)
	for i, x := range critical {
		if add(x); i > 0 { // between two jumps there may be a region that no other node is in
			add(midpoint(critical[i-1], x))
		}
	}
	slices.SortFunc(l.nodes, func(a, b node) int { return cmp.Compare(a.x, b.x) })
	l.nodes = slices.CompactFunc(l.nodes, func(a, b node) bool { return a.x == b.x })
	return critical
}

// differInScale reports whether the space between two points is best measured in logs.
func differInScale(a, b float64) bool {
	const ratio = 1.5
	return a > 0 && b > ratio*a || b < 0 && a < ratio*b
}

func midpoint(a, b float64) float64 {
	if differInScale(a, b) {
		return math.Copysign(math.Sqrt(math.Abs(a))*math.Sqrt(math.Abs(b)), a)
	}
	return a/2 + b/2
}

// widths returns the length that each end of an interval would stand for if it had the interval to itself.
func widths(a, b float64) (atA, atB float64) {
	if !differInScale(a, b) {
		return b - a, b - a
	}
	logRatio := math.Abs(scalar.Log(math.Abs(b)) - scalar.Log(math.Abs(a)))
	return math.Abs(a) * logRatio, math.Abs(b) * logRatio
}

// An interval lies between two nodes. Its mass is judged from the higher one.
type interval struct {
	left, right node
	logMass     float64
	// steep is set if the ends differ so much, in mass or in scale, that a peak could lie between them.
	steep bool
}

func newInterval(a, b node) interval {
	const logSteep = 1.5
	atA, atB := widths(a.x, b.x)
	massA, massB := orNoMass(a.log)+scalar.Log(atA), orNoMass(b.log)+scalar.Log(atB)
	return interval{a, b, max(massA, massB), max(math.Abs(massA-massB), math.Abs(scalar.Log(atA/atB))) > logSteep}
}

// refine halves the intervals that may hold much of the mass, and the steep ones that hold a little.
// Halving next to the highest node is also what climbs a peak that lies between nodes.
func (l *line) refine() {
	// These are shares of the mass, and the numbers of new nodes after which each kind of halving stops.
	const much, little, mostForMuch, mostForLittle = 0.08, 2e-6, 1200, 400
	var intervals, next []interval
	for i := 1; i < len(l.nodes); i++ {
		intervals = append(intervals, newInterval(l.nodes[i-1], l.nodes[i]))
	}
	var shares []float64
	for added, before := 0, -1; added > before && added < mostForMuch && !l.Over(); intervals, next = next, intervals[:0] {
		before, shares = added, shares[:0]
		for _, in := range intervals {
			shares = append(shares, in.logMass)
		}
		explore.Normalise(shares)
		for i, in := range intervals {
			wanted := shares[i] > much || shares[i] > little && in.steep && added < mostForLittle
			if x := midpoint(in.left.x, in.right.x); wanted && x != in.left.x && x != in.right.x && x != 0 {
				middle := l.at(x)
				next, added = append(next, newInterval(in.left, middle), newInterval(middle, in.right)), added+1
			} else {
				next = append(next, in)
			}
		}
	}
	l.nodes = l.nodes[:min(1, len(l.nodes))]
	for _, in := range intervals {
		l.nodes = append(l.nodes, in.right)
	}
}

// histogram gives each node a bin, by the trapezoid rule.
func (l *line) histogram() Histogram {
	h := make(Histogram, len(l.nodes))
	for i, n := range l.nodes {
		if h[i].X = n.x; i > 0 {
			left, right := widths(l.nodes[i-1].x, n.x)
			h[i-1].Width, h[i].Width = h[i-1].Width+left/2, right/2
		}
	}
	for i, n := range l.nodes {
		h[i].Mass = orNoMass(n.log) + scalar.Log(h[i].Width)
	}
	return h.Normalised()
}

// trimPoles takes away the mass that is closest to each pole, unless that is at 0.
// A proposal that followed such a pole some of the way would only hide its power from the diagnostics.
func (l *line) trimPoles(c Conditional) {
	const trimmed = 1e-3 // of the span of the mass
	for _, x := range c.CriticalPoints {
		if c.Histogram == nil || !l.isPole(x, 1) && !l.isPole(x, -1) {
			continue
		}
		q := c.Quantiles(0.05, 0.95)
		for i, b := range c.Histogram {
			if math.Abs(b.X-x) < trimmed*(q[1]-q[0]) {
				c.Histogram[i].Mass = 0
			}
		}
	}
}

// isPole reports whether the density grows like a power on one side of x: by the same factor at each step closer.
func (l *line) isPole(x, side float64) bool {
	const leastRise, tolerance = 0.5, 0.2 // in the log; as a share of the rise
	at := func(distance float64) float64 { return l.at(x * (1 + side*distance)).log }
	middle := at(1e-10)
	rise := at(1e-12) - middle
	return rise > leastRise && math.Abs(middle-at(1e-8)-rise) < tolerance*rise
}

// powers measures the powers on one side of 0, at the farthest and the nearest nodes where the density is known.
func (l *line) powers(side float64) Powers {
	const telling = 1e3 // nearer to 1 than by this factor, a node says nothing about an end
	nearest, farthest := inf, 0.0
	for _, n := range l.nodes {
		if size := n.x * side; size > 0 && !math.IsNaN(n.log) {
			nearest, farthest = min(nearest, size), max(farthest, size)
		}
	}
	p := Powers{inf, inf}
	if farthest > telling {
		p.Tail = l.power(side * farthest)
	}
	if nearest < 1/telling {
		p.Origin = l.power(side * nearest)
	}
	return p
}

// power returns the rate at which the mass in each decade falls, on the way from |x| = 1 to an end.
func (l *line) power(end float64) float64 {
	const (
		longestSpan = 46   // in the log of x, which is 20 decades
		leastFall   = 0.25 // in the log of the mass; less could be rounding or oscillation
		logNoDigits = -1e9 // a log this large has no digits left to show a power
	)
	// The largest of a few neighbours follows the envelope of an oscillation.
	envelope := func(x float64) float64 {
		top := -inf
		for _, factor := range []float64{1, 0.913, 0.831, 0.767, 0.701} {
			top = max(top, orNoMass(l.at(x*factor).log)+scalar.Log(math.Abs(x)*factor))
		}
		return top
	}
	span := min(max(scalar.Log(math.Abs(end))/2, -longestSpan), longestSpan)
	outer := envelope(end)
	switch fall := envelope(end*scalar.Exp(-span)) - outer; {
	case outer < logNoDigits:
		return inf
	case fall < leastFall:
		return 0
	default:
		return fall / math.Abs(span)
	}
}
