package figure

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang/syntax"
	"montecalc/repl/plot"
	"montecalc/repl/query"
	"montecalc/sampler"
)

// The defaults of plot error. Powers of two suit Sobol points.
const firstErrorN, lastErrorN, errorReps = 16, 1 << 16, 20

const (
	// roundingLevel is the relative error below which rounding, not the method, is what is measured.
	roundingLevel = 1e-14
	// fewestForSlope is the least number of points that can show whether they lie on a line.
	fewestForSlope = 3
	// slopeGuidePoints lets the guide bend smoothly on an axis that is not logarithmic.
	slopeGuidePoints = 30
)

func (f *figure) plotError(ctx context.Context) (*plot.Picture, error) {
	requests, err := f.errorRequests()
	if err != nil {
		return nil, err
	}
	// One plain run gives the verdict and the reference, whatever the methods.
	pilot := requests[0]
	last, reps := cmp.Or(pilot.N, lastErrorN), cmp.Or(pilot.Reps, errorReps)
	pilot.Method, pilot.Strata, pilot.N, pilot.Reps = sampler.Plain, 0, min(last, sampler.DefaultN), 0
	results, err := f.runner.Estimate(ctx, pilot)
	if err != nil {
		return nil, err
	}
	truth, name := f.truth(results[0])
	if !scalar.Finite(truth) && reps < 2 {
		return nil, syntax.Errorf(f.Span, "the true value is not known, so the error takes several runs to measure").WithHint("give reps=20, or the value as reference=")
	}

	p := &plot.Picture{Title: f.subject(typed(f.Args[0].Span)), X: plot.Axis{Label: "n", Whole: true}, Y: plot.Axis{Label: "error"}}
	about := "The true value is not known (give it as reference=), so this is the sd of the runs, or a rule's own estimate of its error."
	if scalar.Finite(truth) {
		about = "The root mean square error, against the " + name + "."
	}
	p.Caption = []string{about}
	var failure error
	for i, r := range requests {
		r.N, r.Reps, r.Seed = last, reps, pilot.Seed
		line, err := f.errorLine(ctx, r, truth)
		if len(line.X) == 0 {
			failure = cmp.Or(ctx.Err(), err)
			p.Caption = append(p.Caption, fmt.Sprintf("No line for %s: %v.", r.Method, failure))
			continue
		}
		line.Colour, line.Marker = plot.Nth(i)
		p.Series = append(p.Series, line)
	}
	if p.Series == nil {
		return nil, failure
	}
	if own := results[0].Reference; own != nil && !scalar.Finite(f.reference) &&
		slices.ContainsFunc(p.Series, func(s plot.Series) bool {
			return slices.ContainsFunc(s.Y, func(y float64) bool { return y < own.Error })
		}) {
		p.Caption = append(p.Caption, "The reference may itself be off by "+syntax.Significant(own.Error, 2)+", so smaller errors mean nothing.")
	}
	first := p.Series[0]
	if i := slices.IndexFunc(first.Y, func(y float64) bool { return y > 0 && scalar.Finite(y) }); i >= 0 {
		guide := plot.Series{Kind: plot.Guide, Name: "slope -0.5", Colour: plot.Grey}
		p.Series = append(p.Series, curveOf(guide, grid(first.X[i], float64(last), slopeGuidePoints, true), func(n float64) float64 {
			return first.Y[i] * math.Sqrt(first.X[i]/n)
		}))
	}
	runs := fmt.Sprintf("reps = %s at each n, seed %d", count(int64(reps)), pilot.Seed)
	p.Caption = append(p.Caption, verdictCaption("For plain sampling, ", results[0], runs)...)
	return p, nil
}

// errorRequests compiles the query once for each method.
func (f *figure) errorRequests() ([]query.Request, error) {
	var requests []query.Request
	for i := range max(len(f.methods), 1) {
		one := *f
		if f.methods != nil {
			one.Options = append(slices.Clone(f.Options), f.methods[i])
		}
		r, err := one.compileQuery()
		if err != nil {
			return nil, err
		}
		if r.Method == "" || r.Method == sampler.Auto {
			r.Method = map[bool]string{true: "stratified", false: sampler.Plain}[r.Strata > 0]
		}
		requests = append(requests, r)
	}
	return requests, nil
}

// errorLine measures a method's error at rising n. It leaves out an n that the method refuses, and returns the last such refusal.
func (f *figure) errorLine(ctx context.Context, r query.Request, truth float64) (line plot.Series, refusal error) {
	var ns []int64
	for n := int64(firstErrorN); n < r.N*3/4; n *= 2 { // none so near the last as to crowd it
		ns = append(ns, n)
	}
	r.NoReference = true
	if slices.ContainsFunc(sampler.Methods, func(m sampler.Method) bool { return m.Name == r.Method && m.Deterministic }) {
		r.Reps = 0
	}
	for i, n := range append(ns, r.N) {
		if len(line.X) > 0 && float64(n) <= line.X[len(line.X)-1] { // the method took more than it was given
			continue
		}
		run := r.Request
		run.N, run.Seed = n, r.Seed+uint64(i)*query.SeedRange
		results, err := f.runner.Sampler.Estimate(ctx, run)
		if ctx.Err() != nil {
			break
		}
		if err != nil {
			refusal = err
		} else if n := float64(results[0].N); !slices.Contains(line.X, n) { // a grid rounds n down
			line.Add(n, errorOf(results[0], truth))
		}
	}
	line.Kind, line.Name = plot.Marked, r.Method
	if slope := logSlope(line.X, line.Y, truth); scalar.Finite(slope) {
		line.Name += fmt.Sprintf(" (slope %.2f)", slope)
	}
	return line, refusal
}

func errorOf(r sampler.Result, truth float64) float64 {
	runs := slices.Clone(r.Replicates)
	if len(runs) == 0 {
		runs = []float64{r.Raw}
	}
	freedom := len(runs)
	if !scalar.Finite(truth) {
		if truth, freedom = stat.Mean(runs, nil), freedom-1; freedom == 0 {
			return (r.Interval[1] - r.Interval[0]) / 2
		}
	}
	floats.AddConst(-truth, runs)
	return floats.Norm(runs, 2) / math.Sqrt(float64(freedom))
}

// logSlope fits a power of n to the errors that are more than rounding.
func logSlope(ns, errors []float64, truth float64) float64 {
	var x, y []float64
	for i, e := range errors {
		if e > 0 && scalar.Finite(e) && !(e < roundingLevel*math.Abs(truth)) {
			x, y = append(x, math.Log(ns[i])), append(y, math.Log(e))
		}
	}
	if len(x) < fewestForSlope {
		return math.NaN()
	}
	_, slope := stat.LinearRegression(x, y, nil, false)
	return slope
}
