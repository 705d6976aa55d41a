package sampler

import (
	"math"
	"slices"
	"testing"

	"montecalc/lang/langtest"
)

// The histograms must give what sorting the very same draws gives.
func TestQuantilesMatchSorting(t *testing.T) {
	for _, law := range []string{
		"X ~ Normal(0, 1)", "X ~ Cauchy(1e9, 1)", "X ~ Poisson(2)", "X ~ Gamma(0.01, 1)", "Z ~ Normal(0, 1); X = max(Z, 0)",
		"X ~ Mixture([1, 1], [Uniform(0, 1e-9), Uniform(1e9, 2e9)])", "K ~ Poisson(3); X = 1/K",
	} {
		j := prepare(t.Context(), langtest.Plan(t, law+"; Quantile(X, [0.001, 0.3, 0.5, 0.97])"), true)
		for _, n := range []int64{7, 1000, 200_001} {
			p := pass{job: j, n: n, seed: 3, threads: 1}
			var sorted []float64
			p.eachChunk(t.Context(), func(w *worker) { sorted = append(sorted, w.outputs[len(j.columns)]...) })
			slices.Sort(sorted)

			p.threads = 3
			found, drawn, _ := p.quantiles(t.Context(), resolution{z: 1.96})
			for i, q := range found {
				want := sorted[int(math.Ceil(float64(n)*j.estimators[i].Level-1e-9))-1]
				if drawn != n || q.value != want && !(math.Abs(q.value-want) <= 0.25*q.se && !math.IsInf(q.se, 0)) {
					t.Errorf("%s, n = %d, level %v: got %v ± %v, want %v", law, n, j.estimators[i].Level, q.value, q.se, want)
				}
			}
		}
	}
}
