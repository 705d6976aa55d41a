package figure

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang/syntax"
	"montecalc/repl/plot"
	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

const (
	// A trace has about one checkpoint to a pixel, and no more lines than can be told from a solid band.
	checkpoints, mostLines = 1000, 200
	// The range of a trace leaves out these shares of its checkpoints, the first ones, which swing
	// widely and would leave no room for the rest. A logarithmic axis spends more of itself on them.
	earlyShare, earlyShareLog = 1.0 / 40, 1.0 / 10
	// With fewestForQuartiles runs or more, the range ends outlierIQRs interquartile ranges from the median, so that one run cannot flatten the others.
	fewestForQuartiles, outlierIQRs = 4, 8
	// The defaults of plot clt give a smooth histogram within a second.
	cltN, cltReps = 10_000, 1000
)

// hasRootNLaw reports whether the error of a run is about normal, with a variance that the run knows.
func hasRootNLaw(r sampler.Result) bool {
	return r.Verdict <= diagnose.Inconclusive && r.DrawVariance > 0 && scalar.Finite(r.DrawVariance)
}

func (f *figure) plotTrace(ctx context.Context) (*plot.Picture, error) {
	r, err := f.compileQuery()
	switch {
	case err != nil:
		return nil, err
	case r.Reps > mostLines:
		return nil, syntax.Errorf(f.Span, "plot trace draws at most %d runs", mostLines).WithHint("plot clt shows where many runs end")
	}
	r.N = cmp.Or(r.N, sampler.DefaultN)
	first, last := 1.0, float64(r.N)
	if window := f.x.Range; window.Hi > first && window.Lo < last {
		first, last = max(first, window.Lo), min(last, window.Hi)
	}
	if !f.x.Log && first == 1 {
		first = max(last/checkpoints, 1)
	}
	r.Trace = sizes(first, last, checkpoints, f.x.Log)
	results, err := f.runner.Estimate(ctx, r)
	if err != nil {
		return nil, err
	}
	result := results[0]
	if len(result.Trace) == 0 {
		return nil, cmp.Or(ctx.Err(), error(syntax.Errorf(r.Span, "this query has no running estimate to draw").WithHint("plot error shows how it improves with n")))
	}
	return f.trace(result, r.Trace), nil
}

func (f *figure) trace(r sampler.Result, ns []int64) *plot.Picture {
	p := &plot.Picture{
		Title: f.subject(typed(f.Args[0].Span)), X: plot.Axis{Label: "n", Whole: true}, Y: plot.Axis{Label: "estimate"},
		Caption: verdictCaption("", r, runCaption(r.Method, r.N, len(r.Trace), r.Seed)),
	}
	centre, name := f.truth(r)
	known := scalar.Finite(centre)
	if !known {
		centre, name = r.Raw, "final estimate "+syntax.Significant(r.Raw, 4)
	}
	shown := func(n, estimate float64) float64 { return estimate }
	if f.scaled {
		p.Y.Label = "√n × (estimate - reference)"
		if !known {
			p.Y.Label = "√n × (estimate - final estimate)"
		}
		shown = func(n, estimate float64) float64 { return math.Sqrt(n) * (estimate - centre) }
	}

	early := int(earlyShare * float64(len(ns)))
	if f.x.Log {
		early = int(earlyShareLog * float64(len(ns)))
	}
	var late, ends []float64
	for i, run := range r.Trace {
		line := plot.Series{Name: fmt.Sprint("run ", i+1), Unlisted: true}
		line.Colour, _ = plot.Nth(i)
		run = run[:min(len(run), len(ns))] // its end follows the checkpoints
		for j, estimate := range run {
			line.Add(float64(ns[j]), shown(float64(ns[j]), estimate))
		}
		p.Series, late = append(p.Series, line), append(late, line.Y[min(early, len(run)):]...)
		if len(run) > 0 {
			ends = append(ends, line.Y[len(run)-1])
		}
	}
	if known && hasRootNLaw(r) {
		halfWidth := distuv.UnitNormal.Quantile((1+r.Level)/2) * math.Sqrt(r.DrawVariance)
		for _, side := range []float64{1, -1} {
			band := plot.Series{Kind: plot.Guide, Name: syntax.Significant(100*r.Level, 10) + "% of runs", Colour: plot.Grey, Unlisted: side < 0}
			for _, n := range ns {
				band.Add(float64(n), shown(float64(n), centre+side*halfWidth/math.Sqrt(float64(n))))
			}
			p.Series, ends = append(p.Series, band), append(ends, band.Y[len(ns)-1], band.Y[len(ns)/4])
		}
	}
	if level := shown(1, centre); known || f.scaled && scalar.Finite(centre) {
		p.Series = append(p.Series, plot.Series{Kind: plot.Level, Name: name, Y: []float64{level}, Colour: plot.Red})
		ends = append(ends, level)
	}
	if r.Verdict >= diagnose.InfiniteVariance && len(r.Trace) >= fewestForQuartiles { // where such a run ends may itself be an outlier
		ends = []float64{shown(1, centre)}
	}
	if bulk := plot.Bulk(late); !bulk.Empty() && !f.y.Log {
		if lower, median, upper := quartiles(late); len(r.Trace) >= fewestForQuartiles && lower < upper {
			bulk = plot.Range{Lo: max(bulk.Lo, median-outlierIQRs*(upper-lower)), Hi: min(bulk.Hi, median+outlierIQRs*(upper-lower))}
		}
		p.Y.Range = including(bulk, ends...).Padded()
	}
	if !f.x.Log {
		p.X.Range.Hi = float64(ns[len(ns)-1])
	}
	return p
}

func (f *figure) plotCLT(ctx context.Context) (*plot.Picture, error) {
	r, err := f.compileQuery()
	if err != nil {
		return nil, err
	}
	r.N, r.Reps = cmp.Or(r.N, cltN), cmp.Or(r.Reps, cltReps)
	results, err := f.runner.Estimate(ctx, r)
	if err != nil {
		return nil, err
	}
	result := results[0]
	runs := result.Replicates
	if len(runs) < 2 {
		return nil, cmp.Or(ctx.Err(), error(syntax.Errorf(f.Span, "plot clt needs several random runs to compare").WithHint("write with reps=1000, and a method that samples")))
	}
	bars := newHistogram(f)
	bars.continuous = true
	bars.add(runs)
	p := bars.picture("estimate")
	p.Title, p.Series[0].Name = f.subject(typed(f.Args[0].Span)), "runs"

	centre, name := f.truth(result)
	if !scalar.Finite(centre) {
		centre, name = result.Raw, "runs' mean"
	}
	variance := stat.Variance(runs, nil)
	variances := "The variance of the runs is " + syntax.Significant(variance, 4)
	normal, curve := distuv.Normal{Mu: centre}, "normal curve"
	if hasRootNLaw(result) {
		normal.Sigma = math.Sqrt(result.DrawVariance / float64(result.N))
		variances += fmt.Sprintf(", and %s was predicted. The curve is centred on the %s", syntax.Significant(normal.Variance(), 4), name)
	} else {
		lower, median, upper := quartiles(runs)
		normal = distuv.Normal{Mu: median, Sigma: (upper - lower) / (2 * distuv.UnitNormal.Quantile(0.75))}
		curve += " with the same quartiles"
	}
	if normal.Sigma > 0 && scalar.Finite(normal.Sigma+normal.Mu) {
		p.Series = append(p.Series, curveOf(plot.Series{Name: curve, Colour: plot.Red}, bars.across(), func(x float64) float64 {
			return bars.height(x, normal.Prob(x))
		}))
	}
	if variance > 0 && scalar.Finite(variance) {
		p.Caption = append(p.Caption, variances+".")
	}
	p.Caption = append(p.Caption, verdictCaption("", result, runCaption(result.Method, result.N, len(runs), result.Seed))...)
	return p, nil
}
