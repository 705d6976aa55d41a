package simd

import (
	"math/rand/v2"
	"testing"
)

const benchChunk = 512

func benchInput(lo, hi float64) []float64 {
	x := make([]float64, benchChunk)
	for i := range x {
		x[i] = lo + (hi-lo)*rand.Float64()
	}
	return x
}

func perElement(b *testing.B, name string, run func()) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			run()
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*benchChunk), "ns/element")
	})
}

func BenchmarkKernels(b *testing.B) {
	dst, args := benchInput(0, 1), [][]float64{benchInput(0, 1), benchInput(0, 1), benchInput(0, 1)}
	for _, e := range kernels {
		perElement(b, e.name, func() { e.kernel(dst, args) })
	}
	x, y, signed, huge := args[0], args[1], benchInput(-2000, 2000), benchInput(1e14, 1e16)
	perElement(b, "PowFour", func() { Pow(dst, x, []float64{4}) })
	perElement(b, "PowSeven", func() { Pow(dst, x, []float64{7}) })
	perElement(b, "PowConstantExponent", func() { Pow(dst, x, []float64{1.5}) })
	perElement(b, "PowConstantBase", func() { Pow(dst, []float64{2}, x) })
	perElement(b, "ExpOutOfRange", func() { Exp(dst, signed) })
	perElement(b, "LogOfNegatives", func() { Log(dst, signed) })
	perElement(b, "SinHuge", func() { Sin(dst, huge) })
	perElement(b, "Moments", func() { Moments(x, 0.5, 2) })
	perElement(b, "CrossMoment", func() { CrossMoment(x, 0.5, 2, y, 0.5, 2) })
	perElement(b, "MaxDistance", func() { MaxDistance(x, 0.5) })
	perElement(b, "Window", func() { Window(dst, x, 0.5, 0.51) })
}
