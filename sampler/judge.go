package sampler

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/estimate"
	"montecalc/sampler/method"
)

// A sample contradicts a value that is this many standard errors from its mean, which chance
// gives twice in a billion times. That needs enough draws for the normal law to hold so far out.
const contradiction, enoughToContradict = 6, 1000

// finding returns the verdict on an output, before the sample has its say. It is that on a plain run, unless the method has its own.
func (t trial) finding(output int) diagnose.Finding {
	if t.Findings != nil {
		return t.Findings[output]
	}
	return t.job.Finding(output, float64(t.N))
}

// impossibleCondition returns the error for a condition that was never met, and never could be.
func (t trial) impossibleCondition() error {
	never := func(column int) bool {
		f := t.job.Finding(column, float64(t.N))
		return f.Hi == 0 && f.Verdict != diagnose.Undefined
	}
	for _, e := range t.Estimators {
		switch {
		case e.Condition == estimate.None:
		case t.Means[e.Condition] == 0 && (e.Given.Continuous || never(e.Condition)):
			return e.Given.Impossible()
		case e.X.Event && e.Event != estimate.None && never(e.Event):
			return e.Exclusive()
		}
	}
	return nil
}

// judge gives the i-th result the gravest verdict among those of its parts, and its range.
func (t trial) judge(r *Result, i int, earlier []earlier) {
	statistics := t.StatisticsOf(i)
	for _, e := range earlier {
		r.inherit(e.Result, len(t.Estimators) > 0)
	}
	for _, k := range statistics {
		t.judgeStatistic(r, i, k)
	}
	for at, c := range t.Controls {
		if f := t.finding(t.ControlColumns[at]); f.Verdict != diagnose.OK {
			f.Reason = "The control " + c.Text + " is to blame. " + f.Reason
			r.worsen(f)
		}
	}
	if r.value.Irregular {
		r.worsen(method.Unreliable(
			"The result changes abruptly within the error of the estimates that it is made from, as when a denominator cannot be told from 0, or a threshold from a value that a discrete variable takes.",
			"Put in their exact values if you know them, or look at them one by one.", 0))
	}

	switch {
	case len(statistics) == 0:
	case earlier != nil:
		r.value.Lo, r.value.Hi = t.Range(i, nil)
	default:
		r.value.Lo, r.value.Hi = t.Range(i, func(output int) (lo, hi float64) {
			f := t.job.Finding(output, float64(t.N))
			return f.Lo, f.Hi
		})
		if k := statistics[0]; len(statistics) == 1 && !r.value.Irregular && t.countsAreSound(t.Estimators[k].Event) {
			if interval, ok := t.ExactInterval(i, k, r.Level); ok {
				r.exactInterval = &interval
			}
		}
	}
}

// countsAreSound reports whether the hits of an event, if there is one, are a binomial variate.
func (t trial) countsAreSound(event int) bool {
	if event == estimate.None {
		return true
	}
	f := t.finding(event)
	return f.Lo != f.Hi && t.Faults[event] == nil && !method.IsSpoiled(f)
}

// judgeStatistic gives the i-th result the verdicts that statistic k calls for.
func (t trial) judgeStatistic(r *Result, i, k int) {
	e := &t.Estimators[k]
	r.value.Freedom = min(r.value.Freedom, t.Count(k)-1)
	if e.Given != nil && !slices.Contains(r.Given, e.Given.Text) {
		r.Given = append(r.Given, e.Given.Text)
	}
	if e.Given != nil && !t.Targeted {
		r.worsen(t.judgeCondition(k))
	}
	if e.Kind == lang.Quantile {
		r.worsen(t.judgeQuantile(k))
		t.qualify(r, t.RankedOutput(e), false)
		return
	}
	for _, c := range e.Columns {
		counted := t.Columns[c].Event && !t.Targeted
		switch t.qualify(r, c, !counted); {
		case counted && c == e.Condition:
		case counted:
			r.worsen(t.judgeEvent(r, i, k, c))
		default:
			f := t.judgeMean(c)
			r.worsen(f)
			if f.Verdict != diagnose.InfiniteVariance {
				continue
			}
			if t.Effect(i, c, t.Errors.Of(c)) < 0 {
				f.RightShare = 1 - f.RightShare
			}
			r.rightShares = append(r.rightShares, f.RightShare)
			if t.Targeted { // the weights can skew it the other way
				r.rightShares = append(r.rightShares, 1-f.RightShare)
			}
		}
	}
}

// qualify gives the result the caveat on an output, and says whether its verdict is proved. An output that is only counted or ranked needs no moments.
func (t trial) qualify(r *Result, output int, isAveraged bool) {
	f := t.job.Finding(output, float64(t.N))
	switch purpose := t.Outputs()[output].Purpose; {
	case !isAveraged && f.Strictly != diagnose.Undefined:
		r.qualify(diagnose.OK, "", f.Defined)
	case purpose != "" && f.Strictly != diagnose.Undefined:
		r.qualify(f.Strictly, purpose+" "+f.Caveat, f.Proved)
	default:
		r.qualify(f.Strictly, f.Caveat, f.Proved)
	}
}

// judgeDefined returns the verdict on an output, and whether the diagnostics or the sample found it to be NaN.
func (t trial) judgeDefined(output int) (f diagnose.Finding, undefined bool) {
	f = t.finding(output)
	if fault := t.Faults[output]; fault != nil && math.IsNaN(fault.Value) && f.Verdict != diagnose.Undefined {
		f = diagnose.Finding{Verdict: diagnose.Undefined, TailIndex: nan,
			Reason: fmt.Sprintf("%s is not a number at some draws, such as %s.", t.Outputs()[output].Name, t.describe(fault.Point))}
	}
	return f, f.Verdict == diagnose.Undefined
}

func (t trial) judgeMean(column int) diagnose.Finding {
	c := t.Columns[column]
	f, undefined := t.judgeDefined(column)
	switch {
	case undefined || f.Verdict == diagnose.NotIntegrable || t.Moments == nil:
	case t.Faults[column] != nil:
		f = method.Unreliable(fmt.Sprintf("%s is infinite, or too large for floating point, at some draws, such as %s.", c.Name, t.describe(t.Faults[column].Point)),
			"Rescale it, or work with its logarithm.", 0)
	case !t.Moments.Varies(column) && f.Lo != f.Hi && f.Verdict != diagnose.Unreliable:
		f = method.Unreliable(fmt.Sprintf("Every draw of %s gave the same value, and it is not provably constant, so the sample says nothing about its error.", c.Name),
			"If it differs only on a rare event, raise n, or sample that event directly with Truncated.", 0)
	}
	if c.Purpose != "" && f.Verdict != diagnose.OK && !undefined {
		f.Reason = c.Purpose + " " + f.Reason
	}
	return f
}

// judgeEvent judges the event in a column, for statistic k of the i-th result.
func (t trial) judgeEvent(r *Result, i, k, column int) diagnose.Finding {
	bounded := diagnose.Finding{Reason: "bounded", TailIndex: inf}
	f, undefined := t.judgeDefined(column)
	if undefined || method.IsSpoiled(f) {
		return f
	}
	n, hits, count := float64(t.N), t.Moments.Hits(column), t.Count(k)
	rarer := min(hits, count-hits)
	if rarer >= estimate.EnoughHits || f.Lo == f.Hi || count == 0 {
		return bounded
	}
	// Beside other errors, all that the event might hide can be too little to matter.
	bounds := estimate.BinomialInterval(hits, count, r.Level)
	if hidden := (bounds[1] - bounds[0]) * count / n; math.Abs(t.Effect(i, column, hidden)) < r.value.Noise.Size()/2 && len(t.Columns) > 1 {
		return bounded
	}

	needed := f.NeededN
	if rarer > 0 && (needed == 0 || count < n) {
		needed = t.nToGet(estimate.EnoughHits, rarer)
	}
	happened, remedy := "held", "Raise n."
	if rarer != hits {
		happened = "failed"
	}
	if needed > n {
		remedy = wouldTake(needed)
	}
	return method.Unreliable(fmt.Sprintf("%s %s on %s of %s draws, which is too few for an estimate.", t.Columns[column].Name, happened, onlySoMany(rarer), Count(count)), remedy, needed)
}

// nToGet returns the n that should give enough of something that this run had so many of. It aims at twice enough, to leave room for chance.
func (t trial) nToGet(enough, had float64) float64 { return 2 * enough * float64(t.N) / had }

func (t trial) judgeCondition(k int) diagnose.Finding {
	e, count := &t.Estimators[k], t.Count(k)
	f, undefined := t.judgeDefined(e.Condition)
	if undefined {
		return f
	}
	if count >= min(estimate.EnoughToAverage, float64(t.N)) {
		return diagnose.Finding{TailIndex: nan}
	}
	needed := f.NeededN * estimate.EnoughToAverage / estimate.EnoughHits
	if count > 0 {
		needed = t.nToGet(estimate.EnoughToAverage, count)
	}
	remedy := "If the condition is a range of one variable, declare that variable with Truncated."
	if needed > 0 {
		remedy = wouldTake(needed) + " " + remedy
	}
	return method.Unreliable(fmt.Sprintf("The condition %s held on %.0f of %s draws, which is too few to average over.", e.Given.Text, count, Count(float64(t.N))), remedy, needed)
}

func (t trial) judgeQuantile(k int) diagnose.Finding {
	e, q := &t.Estimators[k], t.Quantiles[k]
	if f, undefined := t.judgeDefined(t.RankedOutput(e)); undefined {
		return f
	}
	switch beyond := q.Count * min(e.Level, 1-e.Level); {
	case q.Count == 0: // the condition is to blame
	case beyond < estimate.EnoughHits:
		needed := t.nToGet(estimate.EnoughHits, beyond)
		return method.Unreliable(fmt.Sprintf("Only about %.2g draws fall beyond this quantile, which is too few to place it.", beyond), wouldTake(needed), needed)
	case !scalar.Finite(q.Value + q.SE):
		return method.Unreliable(fmt.Sprintf("%s is infinite, or too large for floating point, at or near this quantile.", e.X.Text), "", 0)
	}
	return diagnose.Finding{Reason: "enough draws on both sides", TailIndex: nan}
}

// evidence describes a plain run of the output with the gravest verdict, or among those the heaviest tail.
func (r round) evidence(ctx context.Context, t trial) *Evidence {
	if !t.Independent {
		var err error
		o := method.Options{N: r.n, Reps: int64(r.Reps), Seed: r.seed, Threads: r.Threads, Level: r.Level}
		if t.Sample, err = method.Default.Run(ctx, t.job.Integrand, o); err != nil {
			return nil
		}
	}
	worst, gravest := estimate.None, diagnose.Finding{}
	for i, c := range t.Outputs() {
		f := t.finding(i)
		if graver := f.Verdict > gravest.Verdict || f.Verdict == gravest.Verdict && !(f.TailIndex > gravest.TailIndex); !c.Auxiliary && (worst == estimate.None || graver) {
			worst, gravest = i, f
		}
	}
	return &Evidence{t.Outputs()[worst].Name, gravest.Evidence, t.Convergence(worst, func(visit func([]float64)) { t.Replay(ctx, worst, visit) })}
}

// Count writes a whole number as results do.
func Count(n float64) string { return syntax.Grouped(n) }

func onlySoMany(n float64) string {
	switch n {
	case 0:
		return "none"
	case 1:
		return "only one"
	}
	return fmt.Sprintf("only %.0f", n)
}

func wouldTake(n float64) string {
	return "It would take about n = " + syntax.ShortExponent(fmt.Sprintf("%.0e", n)) + "."
}

// describe gives the first few of the user's variables at a point.
func (t trial) describe(point []float64) string {
	const most = 6
	values := t.job.Program.Values(point, make([]float64, len(t.Estimators)))
	var parts []string
	for _, v := range t.job.Program.Variables {
		if part := fmt.Sprintf("%s = %.6g", v.Name, values[v.Value]); !slices.Contains(parts, part) {
			if parts = append(parts, part); len(parts) > most {
				parts[most] = "..."
				break
			}
		}
	}
	return strings.Join(parts, ", ")
}
