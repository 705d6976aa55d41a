package render

import (
	"fmt"
	"math"
	"strings"

	"montecalc/lang/syntax"
	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

// comparison is one table of the methods, the first of which is plain sampling.
func (t Text) comparison(results []sampler.Result) []string {
	plain := results[0]
	known := plain.Reference
	if known != nil && known.Improper {
		known = nil
	}
	rows := []string{"method\testimate\terror\t" + map[bool]string{true: "true error\t"}[known != nil] + "n\ttime\tefficiency\tverdict"}
	for _, r := range results {
		cells := []string{r.Method, "none", "-"}
		if r.HasEstimate() {
			cells[1] = precision(r)(r.Estimate)
		}
		if !math.IsNaN(errorOf(r)) {
			cells[2] = syntax.Significant(errorOf(r), 2)
		}
		if known != nil {
			if cells = append(cells, "-"); r.HasEstimate() {
				cells[3] = syntax.Significant(max(math.Abs(r.Estimate-known.Value), known.Error), 2)
			}
		}
		efficiency := "-"
		if ratio := errorOf(plain) / errorOf(r); ratio > 0 && !math.IsInf(ratio, 0) {
			efficiency = times(ratio * ratio * plain.Elapsed.Seconds() / r.Elapsed.Seconds())
		}
		rows = append(rows, strings.Join(append(cells, sampler.Count(float64(r.N)), duration(r.Elapsed), efficiency, r.VerdictName()), "\t"))
	}

	lines := aligned(rows)
	lines[0] = t.paint(faint, lines[0])
	if known != nil {
		lines = append(lines, "by quadrature "+reference(*known))
	}
	if plain.Verdict != diagnose.OK || plain.Caveat != "" {
		lines = append(lines, t.wrap(explanation(plain))...)
	}
	for _, line := range t.wrap(fmt.Sprintf("The error is the standard error, or a rule's own estimate. Efficiency is 1/(error² × time), with plain as 1. Seed %d.", plain.Seed)) {
		lines = append(lines, t.paint(faint, line))
	}
	return lines
}

func errorOf(r sampler.Result) float64 {
	if r.Deterministic {
		return max(r.Interval[1]-r.Estimate, r.Estimate-r.Interval[0])
	}
	return r.SE
}
