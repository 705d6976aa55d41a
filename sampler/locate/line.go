package locate

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/wide"
	"montecalc/sampler/explore"
)

// A line is a mesh along one variable, with the other inputs held still.
type line struct {
	*search
	variable int
	axis     explore.Axis
	// outputs are those of the survey that the line follows.
	outputs []int
	nodes   []node
	// marks are the landmarks, in order.
	marks []float64
}

// A node holds the log magnitude of each output at x: NaN if that is not known.
type node struct {
	x    float64
	logs []float64
}

// wholeGrid has every scale, most closely the usual ones. The odd factor avoids round numbers, where coincidences live.
var wholeGrid = func() (grid []float64) {
	for k := 0; k < 300; k += 1 + k/4 {
		for _, size := range []float64{1.0472 * math.Pow10(k), 1.0472 * math.Pow10(-k-1)} {
			grid = append(grid, size, -size)
		}
	}
	slices.Sort(grid)
	return grid
}()

// logSize returns the log of a magnitude, or NaN if it is infinite, undefined or lost in rounding.
func logSize(v wide.Number) float64 {
	switch log := v.Log(); {
	case v.Finite() && !v.Lost() && v.Err() <= 0.1+1e-3*math.Abs(log):
		return log
	case v.Lost() && log < -1e5:
		return -inf
	}
	return math.NaN()
}

// trace meshes the line along a variable through the survey's present point.
func (s *search) trace(variable int, outputs []int) *line {
	l, grid := &line{search: s, variable: variable, outputs: outputs, axis: s.probe.Axis(s.open[variable])}, wholeGrid
	if s.variables[variable].half {
		grid = grid[len(grid)/2:]
	}
	points, _ := l.axis.CriticalPoints(grid, explore.Fine, func(x float64) { l.nodes = append(l.nodes, l.here(x)) })
	var marks []float64
	for _, p := range points {
		marks = append(marks, p.X)
		settled := l.axis.Settled(p)
		for d, done := p.Room, p.X == 0; !done && d > 1e-14*math.Abs(p.X) && !s.budget.Exhausted(); d /= 4 {
			done = true
			for _, x := range []float64{p.X - d, p.X + d} {
				if (x > 0 || !s.variables[variable].half) && x != 0 {
					l.nodes = append(l.nodes, l.at(x))
					done = done && settled()
				}
			}
		}
	}
	slices.Sort(marks)
	l.marks = marks
	for i, x := range marks {
		if x != 0 {
			l.nodes = append(l.nodes, l.at(x))
		}
		if i > 0 {
			l.nodes = append(l.nodes, l.at(between(marks[i-1], x)))
		}
	}
	slices.SortFunc(l.nodes, func(a, b node) int { return cmp.Compare(a.x, b.x) })
	l.nodes = slices.CompactFunc(l.nodes, func(a, b node) bool { return a.x == b.x })
	return l
}

func (l *line) here(x float64) node {
	n := node{x, make([]float64, len(l.outputs))}
	for k, output := range l.outputs {
		n.logs[k] = logSize(l.probe.Output(output))
	}
	return n
}

func (l *line) at(x float64) node {
	l.axis.Move(x)
	return l.here(x)
}

// farApart reports whether two points differ so much in scale that the space between is best measured in logs.
func farApart(a, b float64) bool {
	return a > 0 && b > 1.5*a || b < 0 && a < 1.5*b
}

func between(a, b float64) float64 {
	if farApart(a, b) {
		return math.Copysign(math.Sqrt(math.Abs(a))*math.Sqrt(math.Abs(b)), a)
	}
	return a/2 + b/2
}

// widths returns the length that each end of a cell would stand for if it had the cell to itself.
func widths(a, b float64) (atA, atB float64) {
	if !farApart(a, b) {
		return b - a, b - a
	}
	logRatio := math.Abs(scalar.Log(math.Abs(b)) - scalar.Log(math.Abs(a)))
	return math.Abs(a) * logRatio, math.Abs(b) * logRatio
}

// known treats what is not known as having no mass.
func known(log float64) float64 {
	if log != log {
		return -inf
	}
	return log
}

// refine halves the cells that may hold much of an output's mass, and those that hold a little but are steep.
// Halving next to the highest node is also what climbs a peak that lies between nodes.
func (l *line) refine(k int) {
	const (
		logLarge, logSlight = -2.5, -13 // beside the largest cell's mass
		logSteep            = 1.5
		usual, most         = 400, 1200
	)
	type cell struct {
		right       node
		mass, slope float64
	}
	newCell := func(a, b node) cell {
		atA, atB := widths(a.x, b.x)
		massA, massB := known(a.logs[k])+scalar.Log(atA), known(b.logs[k])+scalar.Log(atB)
		// A cell that spans several scales could hide a hump between equal ends.
		return cell{b, max(massA, massB), max(math.Abs(massA-massB), math.Abs(scalar.Log(atA/atB)))}
	}
	var cells, next []cell
	for i := 1; i < len(l.nodes); i++ {
		cells = append(cells, newCell(l.nodes[i-1], l.nodes[i]))
	}
	for added, before := 0, -1; added > before && added < most && len(cells) > 0 && !l.over(); cells, next = next, cells[:0] {
		before = added
		top, total := -inf, 0.0
		for _, c := range cells {
			top = max(top, c.mass)
		}
		for _, c := range cells {
			if c.mass > top-5 {
				total += scalar.Exp(c.mass - top)
			}
		}
		top += scalar.Log(total)
		left := l.nodes[0]
		for _, c := range cells {
			share := c.mass - top
			if x := between(left.x, c.right.x); (share > logLarge || share > logSlight && c.slope > logSteep && added < usual) && x != left.x && x != c.right.x && x != 0 {
				middle := l.at(x)
				next, added = append(next, newCell(left, middle), newCell(middle, c.right)), added+1
			} else {
				next = append(next, c)
			}
			left = c.right
		}
	}
	l.nodes = l.nodes[:min(1, len(l.nodes))]
	for _, c := range cells {
		l.nodes = append(l.nodes, c.right)
	}
}

// spots returns the mesh with an output's mass, scaled to a total of 1, or nil if none was seen.
func (l *line) spots(k int) []spot {
	spots := make([]spot, len(l.nodes))
	for i, n := range l.nodes {
		if spots[i].x = n.x; i > 0 {
			left, right := widths(l.nodes[i-1].x, n.x)
			spots[i-1].width, spots[i].width = spots[i-1].width+left/2, right/2
		}
	}
	logs := make([]float64, len(spots))
	for i, s := range spots {
		logs[i] = known(l.nodes[i].logs[k]) + scalar.Log(s.width)
	}
	spots = weighed(spots, logs)
	for _, x := range l.marks {
		if spots == nil || !l.hasPole(k, x) {
			continue
		}
		// No part can match a pole that is not at 0, and ever narrower ones would only hide its trend from the diagnostics.
		q := quantiles(spots, 0.05, 0.95)
		for i, s := range spots {
			if math.Abs(s.x-x) < 1e-3*(q[1]-q[0]) {
				spots[i].mass = 0
			}
		}
	}
	return spots
}

// hasPole reports whether an output grows like a power on the way to x, from either side.
func (l *line) hasPole(k int, x float64) bool {
	return x != 0 && slices.ContainsFunc([]float64{1, -1}, func(side float64) bool {
		at := func(distance float64) float64 { return l.at(x * (1 + side*distance)).logs[k] }
		middle := at(1e-10)
		rise := at(1e-12) - middle
		return rise > 0.5 && math.Abs(middle-at(1e-8)-rise) < 0.2*rise
	})
}

// power returns the a for which an output's mass falls like t^-a beyond t, on one side
// of 0, or if inward like t^a within t. It is 0 if the mass does not fall at all.
func (l *line) power(k int, side float64, inward bool) float64 {
	edge := 0.0
	for _, n := range l.nodes {
		if size := n.x * side; size > 0 && !math.IsNaN(n.logs[k]) && (edge == 0 || size < edge == inward) {
			edge = size
		}
	}
	if edge == 0 || inward && edge > 1e-3 || !inward && edge < 1e3 {
		return inf
	}
	// The largest of a few neighbours follows the envelope of an oscillation.
	envelope := func(size float64) float64 {
		top := -inf
		for _, factor := range []float64{1, 0.913, 0.831, 0.767, 0.701} {
			top = max(top, known(l.at(side * size * factor).logs[k])+scalar.Log(size*factor))
		}
		return top
	}
	span := min(max(scalar.Log(edge)/2, -46), 46)
	outer := envelope(edge)
	switch drop := envelope(edge*scalar.Exp(-span)) - outer; {
	case outer < -1e9: // a log this large has no digits left to show a power
		return inf
	case drop < 0.25:
		return 0
	default:
		return drop / math.Abs(span)
	}
}

// ends returns an output's powers at the ends of the line.
func (l *line) ends(k int) ends {
	e := ends{l.power(k, 1, false), l.power(k, 1, true)}
	if !l.variables[l.variable].half {
		e = e.with(ends{l.power(k, -1, false), l.power(k, -1, true)})
	}
	return e
}
