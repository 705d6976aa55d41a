package ranges

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"montecalc/sampler/explore"
	"montecalc/sampler/modes"
)

// decorrelate shears the variables on the whole line so that their draws are uncorrelated,
// if one Laplace approximation takes in all the modes.
func (s *search) decorrelate() {
	const within = 4 // sds
	var all []modes.Mode
	for _, g := range s.integrands {
		all = append(all, g.modes...)
	}
	var l *modes.Laplace
	for i := 0; i < len(all) && l == nil; i++ {
		l = all[i].Laplace()
	}
	if l == nil {
		return
	}
	for i, j := range l.Variables {
		for _, m := range all {
			if !m.Uses[j] || math.Abs(m.X[j]-l.X[j]) > within*math.Sqrt(l.Covariance.At(i, i))*l.Scale[j] {
				return
			}
		}
	}
	if !s.shear(l) {
		return
	}
	// The shear leaves its own centre in place, so that point now stands for every mode.
	s.group(false)
	s.compile()
	for _, g := range s.integrands {
		g.modes = []modes.Mode{{Function: g.Function, X: l.X, Scale: l.Scale}}
	}
}

// shear makes each variable follow its regression on the earlier draws. It reports whether that was worth doing.
func (s *search) shear(l *modes.Laplace) bool {
	// Independent draws raise the second moment by about the product of each marginal sd over the conditional one.
	const leastGain = 1.3
	// A slope that moves a variable by less than this many conditional sds is not worth its arithmetic.
	const leastSlope = 0.02
	whole := explore.Where(len(l.Variables), func(i int) bool { return s.Domains[l.Variables[i]] == modes.WholeLine })
	if len(whole) < 2 {
		return false
	}
	var covariance mat.SymDense
	var factor mat.Cholesky
	if covariance.SubsetSym(&l.Covariance, whole); !factor.Factorize(&covariance) {
		return false
	}
	root, gain := factor.RawU().T(), 1.0
	for i := range whole {
		gain *= math.Sqrt(covariance.At(i, i)) / root.At(i, i)
	}
	if gain < leastGain {
		return false
	}
	for i := range whole {
		j := l.Variables[whole[i]]
		for k := range i {
			if on := l.Variables[whole[k]]; math.Abs(root.At(i, k)) > leastSlope*root.At(i, i) {
				rate := root.At(i, k) / root.At(k, k) * l.Scale[j] / l.Scale[on]
				s.variable(j).shear = append(s.variable(j).shear, slope{s.variable(on), rate, l.X[on]})
			}
		}
	}
	return true
}
