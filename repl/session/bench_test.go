package session

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"montecalc/lang"
	"montecalc/sampler"
)

// timeQuery reports the time of a whole query, verdict included, for each point that it took, on one thread.
func timeQuery(b *testing.B, name, query, method string) {
	b.Run(name, func(b *testing.B) {
		s := seeded(1, 1)
		results(b, s, "X, Y ~ Normal(0, 1); W = exp(X/2) + X*Y")
		script := fmt.Sprintf("%s with n=2^22, method=%s", query, method)
		// The fastest run is reported, since other processes can only slow one down.
		var points int64
		fastest := time.Hour
		for b.Loop() {
			start := time.Now()
			points = results(b, s, script)[0].N
			fastest = min(fastest, time.Since(start))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(fastest)/float64(points), "ns/draw")
	})
}

func BenchmarkQueries(b *testing.B) {
	filled := strings.NewReplacer("X", "W", "(A)", "(W > 2)", ", p)", ", 0.9)", "g, x, lo, hi, ...", "exp(-x*y), x, 0, 1, y, 0, 2")
	for _, q := range lang.Queries() {
		timeQuery(b, q.Name, filled.Replace(q.Usage), "plain")
	}
	timeQuery(b, "given", "E[W | Y > 1]", "plain")
}

func BenchmarkMethods(b *testing.B) {
	for _, m := range sampler.Methods {
		query := "E[W]"
		if m.Name == "splitting" {
			query = "P(W > 30)"
		}
		timeQuery(b, m.Name, query, m.Name)
	}
}
