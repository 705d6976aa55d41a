package rare

import (
	"math"
	"slices"
	"sync/atomic"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
	"montecalc/lang/machine"
	"montecalc/lang/program"
)

// quantileWork is the cost of an exact quantile. Work is counted in units of about a nanosecond.
const quantileWork = 1000

func quantile(law family.Law, z float64) float64 {
	return law.Quantile(special.NormalTails(z).Log, family.Tail{Upper: z > 0, Log: true})
}

// score is the highest normal score whose quantile is at most x.
func score(law family.Law, x float64, upper bool) float64 {
	return special.NormalQuantile(special.LogTail(law.CDF(x, family.Tail{Upper: upper, Log: true}), upper))
}

// A table turns normal scores into a law's quantiles. Unlike family.Inverse, it
// is as fast at probability 1e-300 as at the centre. Goroutines may share it.
type table struct {
	law family.Law
	// mean and sd are set if the law is normal.
	mean, sd float64
	cells    [2 * maxScore * cellsPerUnit]atomic.Pointer[cell] // made as they are needed
}

const (
	maxScore     = 39 // beyond it, probabilities underflow
	cellsPerUnit = 16
)

// A cell covers a range of scores with a polynomial, or steps, or two halves. With none, quantiles are exact.
type cell struct {
	middle, stretch float64
	smooth          bool
	// differences are Newton's, over nodes.
	differences [len(nodes)]float64
	// atoms[i] is the quantile up to the score tops[i].
	atoms, tops []float64
	halves      *[2]cell
}

// nodes are Chebyshev's. They include the ends, so that neighbouring cells meet.
var nodes = [...]float64{-1, 1, -0.30901699437494745, 0.30901699437494745, -0.8090169943749475, 0.8090169943749475}

func newTable(law family.Law) *table {
	t := &table{law: law}
	mean, sd := law.Moments()
	if !slices.ContainsFunc([]float64{-20, -1, 0.5, 20}, func(z float64) bool {
		return !(math.Abs(quantile(law, z)-mean-sd*z) < 1e-12*sd+1e-15*math.Abs(mean))
	}) {
		t.mean, t.sd = mean, sd
	}
	return t
}

// quantiles fills dst, and returns the work that took.
func (t *table) quantiles(dst, scores []float64) (work int) {
	if t.sd > 0 {
		simd.MulAdd(dst, scores, k(t.sd), k(t.mean))
		return len(dst) / 4
	}
	for i, z := range scores {
		z = min(max(z, 0.01-maxScore), maxScore-0.01)
		index := int(math.Floor(z*cellsPerUnit)) + maxScore*cellsPerUnit
		c := t.cells[index].Load()
		if c == nil {
			lo := float64(index)/cellsPerUnit - maxScore
			made := t.newCell(lo, lo+1.0/cellsPerUnit, 0, &work)
			c = &made
			t.cells[index].Store(c)
		}
		for c.halves != nil {
			if z > c.middle {
				c = &c.halves[1]
			} else {
				c = &c.halves[0]
			}
		}
		switch {
		case c.smooth:
			dst[i] = c.at(z)
		case c.atoms != nil:
			dst[i] = c.atoms[rank(c.tops, z)]
		default:
			dst[i], work = quantile(t.law, z), work+quantileWork
		}
	}
	return work + 5*len(dst)
}

func (c *cell) at(z float64) float64 {
	s, d := (z-c.middle)*c.stretch, &c.differences
	return d[0] + (s+1)*(d[1]+(s-1)*(d[2]+(s-nodes[2])*(d[3]+(s-nodes[3])*(d[4]+(s-nodes[4])*d[5]))))
}

func (t *table) newCell(lo, hi float64, depth int, work *int) cell {
	const mostAtoms, deepest, tolerance = 128, 4, 1e-9
	c := cell{middle: (lo + hi) / 2, stretch: 2 / (hi - lo)}
	at := func(z float64) float64 { *work += quantileWork; return quantile(t.law, z) }
	first, last := at(lo), at(hi)
	whole := t.law.Support().Kind == family.Integers
	if whole && last-first > mostAtoms && last < 1<<53 {
		return c
	}
	for x, z := first, lo; len(c.atoms) <= mostAtoms; x = at(z + 1e-11) {
		c.atoms = append(c.atoms, x)
		if x == last {
			return c
		}
		top := score(t.law, x, lo >= 0)
		if !(top > z+1e-9) && !(whole && z == lo) {
			break // x is no atom
		}
		z, c.tops = top, append(c.tops, top)
	}
	c.atoms, c.tops = nil, nil

	d := &c.differences
	d[0], d[1] = first, last
	for i := 2; i < len(d); i++ {
		d[i] = at(c.middle + nodes[i]/c.stretch)
	}
	for order := 1; order < len(d); order++ {
		for i := len(d) - 1; i >= order; i-- {
			d[i] = (d[i] - d[i-1]) / (nodes[i] - nodes[i-order])
		}
	}
	c.smooth = !slices.ContainsFunc([]float64{-0.95, 0.05, 0.6}, func(s float64) bool {
		z := c.middle + s/c.stretch
		return !(math.Abs(c.at(z)-at(z)) <= tolerance*(last-first)+0x1p-48*math.Abs(first))
	})
	if !c.smooth && depth < deepest {
		c.halves = &[2]cell{t.newCell(lo, c.middle, depth+1, work), t.newCell(c.middle, hi, depth+1, work)}
	}
	return c
}

// rank counts the ascending knots that are below x. It has no branch on x, which would often go wrong.
func rank(knots []float64, x float64) int {
	below := 0
	for n := len(knots); n > 0; n /= 2 {
		half := (n + 1) / 2
		below += half & int(int64(math.Float64bits(knots[below+half-1]-x))>>63)
	}
	return below
}

// An evaluator runs a program at points given by the normal scores of its inputs. It serves one goroutine.
type evaluator struct {
	*machine.Machine
	plan *machine.Plan
	// coordinates says where each draw is in a point.
	coordinates     []int
	work, chunkWork int

	z        cloud
	from, to int
}

// arithmeticWork is the cost of a program's operations at one point.
func arithmeticWork(p *program.Program) (work float64) {
	for _, in := range p.Code {
		switch op := in.Op; {
		case op == nil:
		case op.Name == "mend": // in the rare part, every draw may need its higher precision
			work += 3 * quantileWork
		case op.Kernel == nil || op.Cost > 0:
			work += 15 * float64(1+op.Cost)
		case op.Feature == builtins.Pole || op.Feature == builtins.Peak || op.Cycle != nil:
			work++
		default:
			work += 0.25
		}
	}
	return work
}

func (s *rescue) newEvaluator(p *program.Program, plan *machine.Plan) *evaluator {
	e := &evaluator{Machine: plan.NewMachine(), plan: plan, work: 200 * len(p.Code), chunkWork: int(arithmeticWork(p) * float64(plan.Chunk))}
	for _, r := range p.Draws() {
		e.coordinates = append(e.coordinates, s.coordinate[p.Code[r].Input])
	}
	var values []float64
	e.Feed = func(draw int, dst []float64, params [][]float64) bool {
		j := e.coordinates[draw]
		scores := e.z[j][e.from:e.to]
		if t := s.tables[j]; t != nil {
			e.work += t.quantiles(dst[:len(scores)], scores)
			return true
		}
		f := s.inputs[j].Source.Family
		for i, z := range scores {
			values = values[:0]
			for _, param := range params {
				values = append(values, param[min(i, len(param)-1)])
			}
			var found bool
			if dst[i], found = smallCount(f, values, z); !found {
				dst[i], e.work = varyingQuantile(f, values, z), e.work+quantileWork
			}
		}
		e.work += countWork * len(scores)
		return true
	}
	return e
}

// countWork is the cost of smallCount.
const countWork = 80

func isCount(f *family.Family) bool { return f == family.Poisson || f == family.Binomial }

// smallCount finds a Poisson or binomial quantile by adding up the masses from 0, where that is quick and accurate.
func smallCount(f *family.Family, params []float64, z float64) (count float64, ok bool) {
	const mostMean, farthest = 100, 5
	// The mass at k + 1 is that at k times (rise - k*fall)/(k + 1).
	var rise, fall, logFirst float64
	switch f {
	case family.Poisson:
		rise, logFirst = params[0], -params[0]
	case family.Binomial:
		fall = params[1] / (1 - params[1])
		rise, logFirst = params[0]*fall, params[0]*scalar.Log1p(-params[1])
	}
	if !(logFirst < 0 && logFirst > -mostMean && z < farthest) {
		return 0, false
	}
	mass := scalar.Exp(logFirst)
	for rest := math.Erfc(-z/math.Sqrt2)/2 - mass; rest > 0 && mass > 0; count++ {
		mass *= (rise - count*fall) / (count + 1)
		rest -= mass
	}
	return count, true
}

// varyingQuantile serves an input with random parameters. A zero that the
// family excludes is taken as a limit, as in the sum of no exponentials.
func varyingQuantile(f *family.Family, params []float64, z float64) float64 {
	law, err := f.New(params)
	if err == nil {
		return quantile(law, z)
	}
	if i := slices.Index(params, 0); i >= 0 {
		params[i] = 1e-30
		return varyingQuantile(f, params, z)
	}
	return math.NaN()
}

// run fills out with the outputs at the points z.
func (e *evaluator) run(z, out cloud) {
	n := len(out[0])
	for e.z, e.from = z, 0; e.from < n; e.from = e.to {
		e.to = min(e.from+e.plan.Chunk, n)
		e.Run(nil)
		for i, x := range out {
			copy(x[e.from:e.to], e.Outputs[i])
		}
		e.work += e.chunkWork
	}
}

// draws returns the values of the inputs at the i-th point.
func (e *evaluator) draws(z cloud, i int) []float64 {
	e.z, e.from, e.to = z, i, i+1
	e.Record(nil)
	return e.Point(nil, 0)
}
