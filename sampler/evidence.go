package sampler

import (
	"context"
	"math"
	"slices"

	"montecalc/sampler/diagnose"
)

// Evidence is what lies behind a verdict. It is about the one mean, among those a statement needs,
// that fares worst, and its figures are those of plain sampling.
type Evidence struct {
	Integrand string
	// Probe says what the diagnostics tried and found, a line each.
	Probe []string
	// KHat is the shape of a generalised Pareto law fitted to the largest
	// draws, which estimates one over the tail index. No verdict depends on it.
	KHat float64
	// Rate is the power of n at which the standard error fell: -0.5 when all is well.
	Rate float64
	// LargestShare is the largest draw's share in the sum of |g|.
	LargestShare float64
	Decades      []Decade
}

// A Decade is the state of the run after its first N draws.
type Decade struct {
	N                 int64
	Mean, SE, MeanAbs float64
}

// evidence replays a plain run in order, on one goroutine.
func (r round) evidence(ctx context.Context, s *sample) *Evidence {
	if !s.independent {
		if s, _ = r.rerun().plain(ctx, s.job); s == nil {
			return nil
		}
		s.faults = append(s.faults, make([]*fault, len(s.ranked))...)
	}
	output := s.worst()
	c := s.output(output)
	e := &Evidence{Integrand: c.name, Probe: s.finding(c).Evidence}

	shift, scale := 0.0, 1.0
	if output < len(s.columns) {
		shift, scale = s.moments.shift[output], s.moments.scale[output]
	}
	tail := newLargest(int(min(float64(s.n)/5, 3*math.Sqrt(float64(s.n)), 3000)) + 1)
	var n int64
	var sum, squares, sumAbs, largest float64
	record := func() {
		count := float64(n)
		se := math.Sqrt(max(squares-sum*sum/count, 0) / count / (count - 1))
		e.Decades = append(e.Decades, Decade{n, shift + sum/count/scale, se / scale, sumAbs / count})
	}
	next := int64(100)
	p := *s.again
	p.threads = 1
	p.eachChunk(ctx, func(w *worker) {
		if s.faults[output] == nil && slices.ContainsFunc(w.outputs[output], isNotFinite) {
			w.repair(output, isNotFinite)
		}
		for _, g := range w.outputs[output] {
			d := (g - shift) * scale
			sum, squares = sum+d, squares+d*d
			sumAbs, largest = sumAbs+math.Abs(g), max(largest, math.Abs(g))
			tail.add(math.Abs(d))
			n++
			if n == next && n < p.n {
				record()
				next *= 10
			}
		}
	})
	record()

	e.KHat, e.LargestShare, e.Rate = paretoShape(tail.sorted()), largest/sumAbs, convergenceRate(e.Decades)
	return e
}

// worst returns the output with the gravest verdict, and among those the heaviest tail.
func (s *sample) worst() int {
	worst, gravest := none, diagnose.Finding{}
	for i, c := range s.outputs() {
		if c.auxiliary {
			continue
		}
		if f := s.finding(c); worst == none || f.Verdict > gravest.Verdict || f.Verdict == gravest.Verdict && !(f.TailIndex > gravest.TailIndex) {
			worst, gravest = i, f
		}
	}
	return worst
}

// convergenceRate returns the least-squares slope of log SE against log N, from the first decade that has an error.
func convergenceRate(decades []Decade) float64 {
	from := slices.IndexFunc(decades, func(d Decade) bool { return d.SE > 0 })
	if from < 0 || from == len(decades)-1 {
		return nan
	}
	var sx, sy, sxx, sxy float64
	for _, d := range decades[from:] {
		x, y := math.Log(float64(d.N)), math.Log(d.SE)
		sx, sy, sxx, sxy = sx+x, sy+y, sxx+x*x, sxy+x*y
	}
	n := float64(len(decades) - from)
	return (n*sxy - sx*sy) / (n*sxx - sx*sx)
}
