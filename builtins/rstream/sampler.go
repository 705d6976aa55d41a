package rstream

import (
	"math"

	"montecalc/builtins/family"
	"montecalc/builtins/random"
)

// A Sampler is one of R's random functions. Its parameters are those of its
// family, in montecalc's order; each has length 1, or a value for every draw.
type Sampler struct {
	Family *family.Family
	// settled gives the result where R draws nothing: NaN for invalid
	// parameters, or the only value that the law can take.
	settled func(a, b float64) (value float64, ok bool)
	// draw takes at most a batch, with parameters that are not settled.
	draw func(g *Generator, dst []float64, a, b param)
	// words is how many a draw takes, if that is always the same.
	words uint
}

// batch bounds the scratch space of a draw, which lives on the stack.
const batch = 512

// Samplers lists the families that can be drawn as R draws them.
var Samplers = []*Sampler{
	{family.Uniform, settledUniform, drawUniform, 1},
	{family.Normal, settledLocated, drawNormal, 2},
	{family.Exponential, settledExponential, drawExponential, 0},
	{family.Gamma, settledGamma, drawGamma, 0},
	{family.ChiSquared, settledChiSquared, drawChiSquared, 0},
	{family.StudentT, settledStudentT, drawStudentT, 0},
	{family.Beta, settledBeta, drawBeta, 0},
	{family.Cauchy, settledLocated, drawCauchy, 1},
	{family.LogNormal, settledLogNormal, drawLogNormal, 2},
	{family.Weibull, settledWeibull, drawWeibull, 1},
	{family.Poisson, settledPoisson, drawPoisson, 0},
	{family.Binomial, settledBinomial, drawBinomial, 0},
	{family.Bernoulli, settledBernoulli, drawBernoulli, 1},
}

// For returns the sampler of a family, or nil.
func For(f *family.Family) *Sampler {
	for _, s := range Samplers {
		if s.Family == f {
			return s
		}
	}
	return nil
}

// A param has one value for all draws, or one for each.
type param []float64

func (p param) at(i int) float64 { return p[min(i, len(p)-1)] }

func (p param) slice(from, to int) param {
	if len(p) == 1 {
		return p
	}
	return p[from:to]
}

// Fill sets dst to the next draws. How a run is cut into calls makes no difference.
func (s *Sampler) Fill(g *Generator, dst []float64, params [][]float64) {
	a, b := param(params[0]), param(params[len(params)-1])
	for from := 0; from < len(dst); {
		if value, ok := s.settled(a.at(from), b.at(from)); ok {
			dst[from] = value
			from++
			continue
		}
		to := min(from+batch, len(dst))
		for i := from + 1; i < to && len(a)+len(b) > 2; i++ {
			if _, ok := s.settled(a.at(i), b.at(i)); ok {
				to = i
			}
		}
		s.draw(g, dst[from:to], a.slice(from, to), b.slice(from, to))
		from = to
	}
}

// Skip leaves g as Fill would. It may write to scratch, whose length is the number of draws.
func (s *Sampler) Skip(g *Generator, scratch []float64, params [][]float64) {
	a, b := params[0], params[len(params)-1]
	if s.words == 0 || len(a)+len(b) > 2 {
		s.Fill(g, scratch, params)
	} else if _, ok := s.settled(a[0], b[0]); !ok {
		g.skip(s.words * uint(len(scratch)))
	}
}

var nan, inf = math.NaN(), math.Inf(1)

// Vary draws as a family's Vary does, from a generator that the stream seeds.
func (s *Sampler) Vary(stream *random.Stream, dst []float64, params [][]float64) {
	random.Uniform(math.MinInt32, math.MaxInt32)(stream, dst)
	s.Fill(new(Seeded(int32(dst[0]))), dst, params)
}

// count is 1 or 0, without a branch to mispredict.
func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
