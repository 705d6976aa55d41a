package diagnose

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/family"
	"montecalc/builtins/wide"
)

// An axis is the line through the present point along one input.
type axis struct {
	in *input
	// law is the input's law on this line.
	law *marginal
	// steps are those downstream of the input.
	steps []*step
	// fine axes get a close grid, since there are no other inputs to pay for.
	fine bool
}

// A landmark is a place on an axis where the integrand may have a pole, a jump or a narrow peak.
type landmark struct {
	x float64
	// room is how far the grid's neighbouring points are.
	room float64
	// sharp landmarks may be poles.
	sharp bool
}

// moveTo evaluates the program with the axis's input at x.
func (pr *probe) moveTo(a axis, x float64) {
	if a.law.atomic {
		pr.pin(a.in, wide.Exact(x))
	} else {
		pr.pin(a.in, a.law.inside(x))
	}
	pr.work += 2
	pr.run(a.steps)
}

// grid returns points in order that cover the body of the law closely, and then every scale out to 1e40.
func (a axis) grid() []float64 {
	m := a.law
	lo, hi := m.support.Lo.At, m.support.Hi.At
	if m.atomic && m.support.Kind == family.Irregular {
		return m.atoms()
	}
	median, scale := m.middle()
	body, tail, decades, atoms := 1.0/8, 1.0, 4.0, 24.0
	if a.fine {
		body, tail, decades, atoms = 1.0/48, 0.25, 1, 400
	}
	var xs []float64
	// The odd factors keep the points off round numbers, where coincidences live.
	for z := 0.3183 * body; z < 9 || a.fine && z < maxScore; {
		xs = append(xs, m.at(z).Float(), m.at(-1.0137*z).Float())
		switch {
		case z < 2.5:
			z += body
		case z < 9:
			z += tail
		default:
			z += 2
		}
	}
	for k := -40.0; k <= 40; k += decades {
		size := 1.0472 * math.Pow(10, k)
		xs = append(xs, size, -size)
		if k < 0 && k > -15 {
			xs = append(xs, lo+size*scale, hi-size*scale)
		} else if k >= 0 && k < 15 {
			xs = append(xs, median+size*scale, median-size*scale)
		}
	}
	if m.atomic {
		for k := 0.0; k < atoms; k++ {
			xs = append(xs, lo+k, hi-k, median+k, median-k)
		}
	}
	return m.tidy(xs)
}

// tidy sorts points and keeps those, once each, that the law can take.
func (m *marginal) tidy(xs []float64) []float64 {
	lo, hi := m.support.Lo.At, m.support.Hi.At
	if m.atomic {
		for i, x := range xs {
			xs[i] = math.Round(x)
		}
	}
	xs = slices.DeleteFunc(xs, func(x float64) bool {
		return !(x >= lo && x <= hi && math.Abs(x) < far) || !m.atomic && (x == lo || x == hi || math.Abs(x) < 1/far)
	})
	slices.Sort(xs)
	return slices.Compact(xs)
}

// atoms lists the values of a law that has only atoms, by stepping from each to the next.
func (m *marginal) atoms() []float64 {
	const most = 5000
	var xs []float64
	for _, upper := range []bool{false, true} {
		// Each tail is climbed from its own end, where small masses are not lost in rounding.
		tail := family.Tail{Upper: upper, Log: true}
		for logP := -700.0; logP < -0.5 && len(xs) < most; {
			x := m.law.Quantile(logP, tail)
			xs = append(xs, x)
			edge := x
			if upper {
				edge = math.Nextafter(x, -inf)
			}
			logP = max(m.law.CDF(edge, tail), logP) + 1e-9
		}
	}
	slices.Sort(xs)
	return slices.Compact(slices.DeleteFunc(xs, math.IsNaN))
}

// spreadOut returns at most n of the items, evenly spaced and including both ends.
func spreadOut[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	kept := make([]T, n)
	for i := range kept {
		kept[i] = items[(len(items)-1)-(n-1-i)*(len(items)-1)/max(n-1, 1)]
	}
	return kept
}

// A reading is a gauge's sign and the log of its size. What is lost in rounding reads as zero.
type reading struct{ log, sign float64 }

func (g gauge) reading() reading {
	switch v := g.read(); {
	case v.IsNaN() || v == wide.Unknown || !v.Lost() && v.Err() > 0.2+1e-3*math.Abs(v.Log()):
		return reading{inf, 0}
	case v.Sign() == 0:
		return reading{-inf, 0}
	default:
		return reading{v.Log(), v.Sign()}
	}
}

// A bracket is a stretch of the grid that holds a zero or a dip, with the grid's lowest point in it.
type bracket struct {
	lo, at, hi float64
	crossing   bool
	// rim is the larger reading at the ends.
	rim float64
}

// brackets finds where a gauge changes sign or dips. Dips catch the double zeros.
func brackets(xs []float64, readings []reading, minDepth float64) []bracket {
	var found []bracket
	for i := 1; i < len(xs); i++ {
		before, here := readings[i-1], readings[i]
		if before.sign*here.sign < 0 {
			found = append(found, bracket{xs[i-1], xs[i], xs[i], true, max(before.log, here.log)})
			continue
		}
		if !(here.log < before.log) {
			continue
		}
		next := i + 1
		for next < len(xs) && readings[next].log == here.log {
			next++
		}
		if next == len(xs) || readings[next].log < here.log || max(before.log, readings[next].log) == inf || here.sign*readings[next].sign < 0 {
			continue
		}
		// Where the grid happens to be crowded, the walls of a dip are further off.
		rim := max(readings[max(i-3, 0)].log, before.log, readings[next].log, readings[min(next+2, len(xs)-1)].log)
		if rim-here.log > minDepth {
			found = append(found, bracket{xs[i-1], xs[(i+next-1)/2], xs[next], false, max(before.log, readings[next].log)})
		}
	}
	return found
}

// nearest orders brackets by their distance from x.
func nearest(x float64) func(a, b bracket) int {
	return func(a, b bracket) int { return cmp.Compare(math.Abs(a.at-x), math.Abs(b.at-x)) }
}

// refine narrows a bracket to the place of its zero or its least value.
func (pr *probe) refine(a axis, g gauge, b bracket) float64 {
	if b.lo < 0 && b.hi > 0 && !a.law.atomic {
		return 0 // the grid comes within 1e-40 of it
	}
	read := func(x float64) reading { pr.moveTo(a, x); return g.reading() }
	// part returns the point a share t of the way from x to y, by ratio if they differ in scale.
	part := func(x, y, t float64) float64 {
		z := x + t*(y-x)
		if ratio := y / x; ratio > 4 && ratio < inf || ratio > 0 && ratio < 0.25 {
			z = x * math.Pow(ratio, t)
		}
		if a.law.atomic {
			return math.Round(z)
		}
		return z
	}
	// edge returns the last point on the way from x to y at which holds is true.
	edge := func(x, y float64, holds func(reading) bool) float64 {
		for z := part(x, y, 0.5); z != x && z != y; z = part(x, y, 0.5) {
			if holds(read(z)) {
				x = z
			} else {
				y = z
			}
		}
		return x
	}
	lo, at, hi := b.lo, b.at, b.hi
	if b.crossing {
		side := read(lo).sign
		last := edge(lo, hi, func(r reading) bool { return r.sign == side })
		at, lo = edge(hi, last, func(r reading) bool { return r.sign == -side }), last
		return part(lo, at, 0.5)
	}
	const golden = 0.381966
	least := read(at)
	for flat := 0; least.log > -inf && flat < 4; {
		wall := &hi
		if at-lo > hi-at {
			wall = &lo
		}
		x := part(at, *wall, golden)
		if x == at || x == *wall {
			break
		}
		r := read(x)
		if flat++; math.Abs(r.log-least.log) > 1e-12 {
			flat = 0
		}
		switch {
		case r.log >= least.log:
			*wall = x
		case x > at:
			lo, at, least = at, x, r
		default:
			hi, at, least = at, x, r
		}
	}
	if least.log == -inf && !a.law.atomic {
		// Rounding flattens a zero into a stretch, whose middle is the best guess.
		zero := func(r reading) bool { return r.log == -inf }
		at = part(edge(at, lo, zero), edge(at, hi, zero), 0.5)
	}
	return at
}

// landmarks refines the brackets of each gauge. Of a gauge that has many, as a
// sine does, it takes those nearest the median and a sample of the rest.
func (pr *probe) landmarks(a axis, xs []float64, gauges []gauge, readings [][]reading) (marks []landmark, complete bool) {
	each, most := 2, 8
	if a.fine {
		each, most = 6, 64
	}
	median, _ := a.law.middle()
	over := pr.allowance(3000)
	complete = true
	for _, sharp := range []bool{true, false} {
		for i, g := range gauges {
			if g.sharp != sharp {
				continue
			}
			found := brackets(xs, readings[i], 0.25)
			slices.SortFunc(found, nearest(median))
			if len(found) > each {
				found = append(found[:each], spreadOut(slices.Clone(found[each:]), each)...)
			}
			a := a
			if len(found) > 0 {
				a.steps = pr.leadingTo(g.ref, a.steps)
			}
			for _, b := range found {
				known := func(m landmark) bool {
					if m.x < b.lo || m.x > b.hi {
						return false
					}
					at := func(x float64) float64 { pr.moveTo(a, x); return g.reading().log }
					// A deep reading is not enough: the gauge's own zero may lie close by.
					here := at(m.x)
					return m.x == 0 || here < b.rim-12 && here <= min(at(m.x*(1-1e-12)), at(m.x*(1+1e-12)))+1e-9
				}
				switch {
				case slices.ContainsFunc(marks, known):
				case len(marks) >= most || g.inner && len(marks) >= most/2 || over():
					complete = complete && (!sharp || g.inner)
				default:
					x := pr.refine(a, g, b)
					if !slices.ContainsFunc(marks, func(m landmark) bool { return math.Abs(m.x-x) <= 1e-14*math.Abs(x) }) {
						marks = append(marks, landmark{x, max(b.hi-x, x-b.lo), sharp})
					}
				}
			}
		}
	}
	return marks, complete
}
