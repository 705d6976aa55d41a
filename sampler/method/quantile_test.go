package method

import (
	"math"
	"slices"
	"testing"

	"montecalc/lang/langtest"
	"montecalc/lang/program"
	"montecalc/sampler/estimate"
)

// The histograms must give what sorting the very same draws gives.
func TestQuantilesMatchSorting(t *testing.T) {
	for _, law := range []string{
		"X ~ Normal(0, 1)", "X ~ Cauchy(1e9, 1)", "X ~ Poisson(2)", "X ~ Gamma(0.01, 1)", "Z ~ Normal(0, 1); X = max(Z, 0)",
		"X ~ Mixture([1, 1], [Uniform(0, 1e-9), Uniform(1e9, 2e9)])", "K ~ Poisson(3); X = 1/K",
	} {
		plan := langtest.Plan(t, law+"; Quantile(X, [0.001, 0.3, 0.5, 0.97])")
		table := estimate.NewTable(t.Context(), plan, plan.Model, plan.Model)
		var outputs []program.Ref
		for _, c := range table.Outputs() {
			outputs = append(outputs, c.Value)
		}
		in := NewIntegrand(table, table.Builder.Finish(outputs...), plan.Model, nil)
		for _, n := range []int64{7, 1000, 200_001} {
			p := pass{in: in, n: n, seed: 3, threads: 1}
			var sorted []float64
			p.eachChunk(t.Context(), func(w *worker) { sorted = append(sorted, w.outputs[len(in.Columns)]...) })
			slices.Sort(sorted)

			p.threads = 3
			found, outcome := p.quantiles(t.Context(), estimate.Resolution{Z: 1.96})
			for i, q := range found {
				want := sorted[int(math.Ceil(float64(n)*in.Estimators[i].Level-1e-9))-1]
				if outcome.drawn != n || q.Value != want && !(math.Abs(q.Value-want) <= 0.25*q.SE && !math.IsInf(q.SE, 0)) {
					t.Errorf("%s, n = %d, level %v: got %v ± %v, want %v", law, n, in.Estimators[i].Level, q.Value, q.SE, want)
				}
			}
		}
	}
}
