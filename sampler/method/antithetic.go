package method

import (
	"montecalc/builtins/family"
	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/lang/program"
)

var antithetic = Method{
	Name: "antithetic", Help: "pairs of draws from opposite quantiles; for monotone integrands",
	OnePass: true, run: byDesign(antitheticDesign),
}

func antitheticDesign(o Options, _ int) (design, error) {
	d := design{direct: reflecting}
	d.unit, d.units = o.group(2)
	d.coordinates = func(w *worker) coordinates {
		one := []float64{1}
		return func(u []float64, _ int, _, _ int64) bool {
			drawn, reflected := halves(u)
			uniform(w.stream, drawn)
			simd.Sub(reflected, one, drawn)
			return true
		}
	}
	return d, nil
}

// halves cuts a stretch into pairs. Units and chunks are even, but a pilot run for a quantile may leave a draw over.
func halves(x []float64) (drawn, reflected []float64) { return x[:(len(x)+1)/2], x[(len(x)+1)/2:] }

// reflecting returns a sampler of a symmetric law whose second half reflects its first, or nil for any other source.
func reflecting(source *program.Source) random.Sampler {
	if source.Law == nil {
		return nil
	}
	at, ok := family.Centre(source.Law)
	if !ok {
		return nil
	}
	centre, draw := []float64{at}, source.Sampler()
	return func(s *random.Stream, dst []float64) {
		drawn, reflected := halves(dst)
		draw(s, drawn)
		simd.Sub(reflected, centre, drawn)
		simd.Add(reflected, reflected, centre)
	}
}
