package rare

import (
	"math"
	"sync"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// replicate runs the replicates, each on its own stream, and returns their results in order.
func (s *rescue) replicate(run func(e *evaluator, d *dice, r int) []float64) [][]float64 {
	results, threads := make([][]float64, replicates), min(max(s.Threads, 1), replicates)
	s.runs++
	var all sync.WaitGroup
	for first := range threads {
		all.Go(func() {
			e := s.newEvaluator(s.Program, s.plan)
			for r := first; r < replicates; r += threads {
				results[r] = run(e, newDice(s.Seed, s.runs*replicates+uint64(r)), r)
			}
		})
	}
	all.Wait()
	return results
}

// weigh sets terms to each column's difference from its centre, times a weight, in units of its mass.
func (s *rescue) weigh(e *evaluator, z cloud, logWeights []float64, terms cloud) {
	e.run(z, terms)
	root := make([]float64, len(logWeights))
	for i, x := range terms {
		c := &s.columns[i]
		if sum, _ := simd.Moments(x, 0, 0); math.IsNaN(sum) {
			s.repair(e, i, z, logWeights, x)
		}
		// The factor is applied in two halves, since the whole of it may overflow.
		simd.DiffMul(root, logWeights, k(c.logMass), k(0.5))
		simd.Exp(root, root)
		simd.DiffMul(x, x, k(c.centre), root)
		simd.Mul(x, x, root)
	}
}

// repair recomputes, in wider arithmetic, the values of a column that overflowed, unless their weight is negligible.
func (s *rescue) repair(e *evaluator, column int, z cloud, logWeights, x []float64) {
	const logLargest, most = 710, 16
	c, repaired := &s.columns[column], 0
	for i, v := range x {
		switch {
		case scalar.Finite(v):
		case logWeights[i]+logLargest < c.logMass+2*logNegligible:
			x[i] = c.centre
		case repaired < most:
			var ok bool
			if x[i], ok = s.recompute(e, column, z, i); !ok {
				x[i] = math.NaN()
				return
			}
			repaired++
		}
	}
}

// recompute returns a column at the i-th point, in the diagnostics' wide arithmetic.
func (s *rescue) recompute(e *evaluator, column int, z cloud, i int) (value float64, ok bool) {
	draws := e.draws(z, i)
	var own []float64
	for _, input := range s.Reports[column].Inputs() {
		own = append(own, draws[s.coordinate[input]])
	}
	return s.Reports[column].Repair(own)
}

func across(means [][]float64, column int) (mean, sd float64) {
	x := make([]float64, len(means))
	for r := range means {
		x[r] = means[r][column]
	}
	return meanAndSD(x)
}

func standardError(means [][]float64, column int) float64 {
	_, sd := across(means, column)
	return sd / math.Sqrt(float64(len(means)-1))
}
