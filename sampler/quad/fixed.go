package quad

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"montecalc/builtins/family"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
)

// A Rule is a classroom rule on equally spaced points.
type Rule int

const (
	Midpoint Rule = iota
	Trapezoid
	Simpson
)

var rules = [...]struct {
	name string
	// fewest is the least number of points on an axis, and order the power of the spacing in the error.
	fewest, order int64
}{
	Midpoint:  {"a grid", 1, 2},
	Trapezoid: {"the trapezoid rule", 2, 2},
	Simpson:   {"Simpson's rule", 3, 4},
}

// Fixed applies a rule along every input, with as many points on each as fit
// into n in all. The points are equally spaced in probability. The error comes
// from up to three coarser grids, which Evaluations does not count.
func Fixed(ctx context.Context, p *program.Program, rule Rule, n int64, threads int) (Answer, error) {
	g := newGrid(p, threads)
	d := len(g.sources)
	side := rule.fit(root(n, d))
	if fewest := max(rules[rule].fewest, min(int64(d), 2)); side < fewest {
		return unknown(len(p.Outputs)), fmt.Errorf("%s needs at least %d points along each input, so n must be at least %d^%d", rules[rule].name, fewest, fewest, d)
	}
	insets := g.insets(rule)
	sums, rounding, ok := g.sum(ctx, g.spaced(rule, side, insets))
	if ok && !allFinite(sums) && rule != Midpoint { // perhaps at a corner
		insets = slices.Repeat([][2]inset{{pole, pole}}, d)
		sums, rounding, ok = g.sum(ctx, g.spaced(rule, side, insets))
	}
	switch {
	case !ok:
		return unknown(len(p.Outputs)), ctx.Err()
	case !allFinite(sums):
		return unknown(len(p.Outputs)), errors.New("the integrand is infinite or undefined at a point of the grid; try another n, or method=quad")
	}
	a := Answer{Values: sums, Evaluations: int64(math.Pow(float64(side), float64(d)))}

	history := [][]float64{sums}
	for len(history) < 4 {
		if side = rule.fit((side + 1) / 2); side < max(rules[rule].fewest, 2) {
			break
		}
		coarse, _, ok := g.sum(ctx, g.spaced(rule, side, insets))
		if !ok {
			break
		}
		if allFinite(coarse) {
			history = append(history, coarse)
		} else {
			side-- // so that the next grid has other points
		}
		if side == 2 {
			break
		}
	}
	for k := range sums {
		a.Errors = append(a.Errors, rule.errorOf(changes(history, k))+rounding[k])
	}
	return a, nil
}

func allFinite(xs []float64) bool {
	return !slices.ContainsFunc(xs, func(x float64) bool { return !scalar.Finite(x) })
}

// root returns the largest whole number whose d-th power is at most n.
func root(n int64, d int) int64 {
	if d <= 1 {
		return n
	}
	side := math.Round(math.Pow(float64(n), 1/float64(d)))
	if math.Pow(side, float64(d)) > float64(n) {
		side--
	}
	return int64(side)
}

// fit returns the most points, up to side, that the rule can use.
func (r Rule) fit(side int64) int64 {
	if r == Simpson && side%2 == 0 {
		return side - 1
	}
	return side
}

// changes returns the differences between one output's successive results, which are listed finest first.
func changes(history [][]float64, output int) []float64 {
	var steps []float64
	for i, coarse := range history[1:] {
		steps = append(steps, history[i][output]-coarse[output])
	}
	return steps
}

// errorOf estimates the error from the changes that halving the spacing has made.
func (r Rule) errorOf(steps []float64) float64 {
	if len(steps) < 2 {
		return inf
	}
	const steady, noGain = 1.1, 0.99 // two ratios within that factor agree; and a ratio this near 1 shows no convergence
	// One small change may be luck, so the earlier ones count too, at the rate that they fall.
	rate, last := 0.5, math.Abs(steps[0])
	best := math.Ldexp(1, -int(rules[r].order))
	ratios := []float64{steps[0] / steps[1], steps[len(steps)-2] / steps[len(steps)-1]}
	switch lo, hi := slices.Min(ratios), slices.Max(ratios); {
	case lo > 0.9*best && hi < steady*lo && hi < 1: // steady convergence: sum what is to come
		return 2 * last * hi / (1 - hi)
	case lo >= noGain && hi < steady*lo:
		return inf
	case math.Abs(ratios[0]) < best && math.Abs(ratios[1]) < 2*best:
		rate = best
	}
	for i, step := range steps {
		last = max(last, math.Abs(step)*math.Pow(rate, float64(i)))
	}
	return 2 * last
}

// An inset says how an end point is treated.
type inset int

const (
	regular   inset = iota
	removable       // the integrand has only a limit there, so the point moves a hair inside
	pole            // it has none, so the point moves to the middle of the stretch that it stands for
)

// A hair is a share of the range that changes little, but leaves a 0/0 formula ten digits.
const hair = 1e-6

// insets tries each end of each input, with the other inputs at an ordinary point.
func (g *grid) insets(rule Rule) [][2]inset {
	const hasLimit = 1e-2 // the change in the integrand over ten hairs is below this share of it
	insets := make([][2]inset, len(g.sources))
	if rule == Midpoint {
		return insets
	}
	point := make([]float64, len(g.sources))
	for i := range point {
		point[i] = g.coordinate(i, 0.3+0.1*math.Sin(float64(i+1)), false)
	}
	for i, ordinary := range point {
		for end := range 2 {
			at := func(p float64) []float64 {
				point[i] = g.coordinate(i, p, end == 1)
				return g.program.Eval(point)
			}
			if allFinite(at(0)) {
				continue
			}
			insets[i][end] = removable
			near, far, inside := at(hair), at(10*hair), at(0.1)
			for k := range near {
				if !(math.Abs(near[k]-far[k]) <= hasLimit*(math.Abs(near[k])+math.Abs(inside[k]))) {
					insets[i][end] = pole
				}
			}
		}
		point[i] = ordinary
	}
	return insets
}

func (g *grid) spaced(rule Rule, side int64, insets [][2]inset) []axis {
	const worthATable = 1000 // points, for which a table of the quantile function repays its cost
	axes := make([]axis, len(g.sources))
	for i := range axes {
		law := g.sources[i].Law
		inBulk := len(axes) == 1 && law != nil && side > worthATable
		axes[i] = axis{size: side, node: func(j int64) (x, weight float64) {
			end := 0
			if 2*j >= side {
				j, end = side-1-j, 1
			}
			p, weight := rule.node(j, side)
			switch {
			case j == 0 && insets[i][end] == removable:
				p = min(hair, weight/2)
			case j == 0 && insets[i][end] == pole:
				p = weight / 2
			}
			if inBulk {
				return math.Abs(float64(end) - p), weight
			}
			return g.coordinate(i, p, end == 1), weight
		}}
		if inBulk {
			axes[i].finish = quantiles(law)
		}
		if len(axes) > 1 {
			axes[i] = axes[i].tabulated()
		}
	}
	return axes
}

// quantiles returns the function that takes a chunk of probabilities, which may be 0 or 1, to the law's values.
func quantiles(law family.Law) func(p []float64) {
	inverse := family.Inverse(law)
	return func(p []float64) {
		for ; len(p) > 0 && p[0] == 0; p = p[1:] {
			p[0] = law.Quantile(0, family.Tail{})
		}
		for ; len(p) > 0 && p[len(p)-1] == 1; p = p[:len(p)-1] {
			p[len(p)-1] = law.Quantile(0, family.Tail{Upper: true})
		}
		inverse(p, p)
	}
}

// node returns a point in the first half of the unit interval, and its weight.
func (r Rule) node(j, side int64) (p, weight float64) {
	if r == Midpoint {
		return (float64(j) + 0.5) / float64(side), 1 / float64(side)
	}
	cells := float64(side - 1)
	switch {
	case r == Trapezoid && j == 0:
		weight = 1.0 / 2
	case r == Trapezoid:
		weight = 1
	case j == 0:
		weight = 1.0 / 3
	default:
		weight = float64(2+2*(j%2)) / 3
	}
	return float64(j) / cells, weight / cells
}
