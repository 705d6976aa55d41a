package explore

import (
	"math"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/machine"
	"montecalc/lang/program"
)

// A Function is a program over some of a model's inputs, ready for the vector machine. Goroutines may share it.
type Function struct {
	*program.Program
	// Coordinates says where each of its draws is in a point of the model.
	Coordinates []int
	// PointWork is about what it costs to draw a point and evaluate it there.
	PointWork int

	model      *Model
	plan       *machine.Plan
	arithmetic float64
}

// Compile prepares a program whose inputs are among the model's.
func (m *Model) Compile(p *program.Program, budget *Budget) *Function {
	const planWork = 400 // for each instruction
	budget.Spent += planWork * len(p.Code)
	f := &Function{Program: p, PointWork: PointWork(p), model: m, plan: machine.NewPlan(p), arithmetic: arithmeticWork(p)}
	for _, r := range p.Draws() {
		f.Coordinates = append(f.Coordinates, m.position[p.Code[r].Input])
	}
	return f
}

// PointWork is about what it costs the vector machine to draw a point from its scores and run a program there.
func PointWork(p *program.Program) int {
	const overhead, normalWork, tableWork = 10, 2, 7
	work := overhead + int(arithmeticWork(p))
	for _, r := range p.Draws() {
		switch source := p.Code[r].Input.Source; {
		case source.Law != nil && source.Law.Support().Hi.Order == 2:
			work += normalWork
		case source.Law != nil:
			work += tableWork
		case source.Family == family.Poisson || source.Family == family.Binomial:
			work += 3 * countWork
		default:
			work += quantileWork
		}
	}
	return work
}

// arithmeticWork is the cost of a program's operations at one point.
func arithmeticWork(p *program.Program) (work float64) {
	for _, in := range p.Code {
		switch op := in.Op; {
		case op == nil:
		case op.Kernel == nil || op.Cost > 0:
			work += StepWork * float64(1+op.Cost)
		case op.Feature == builtins.Pole || op.Feature == builtins.Peak || op.Cycle != nil:
			work++
		default:
			work += 0.25
		}
	}
	return work
}

// A Batch evaluates a function at many points, given by their normal scores. It serves one goroutine.
type Batch struct {
	*Function
	budget  *Budget
	machine *machine.Machine
	chunk   int
	// z holds the points of the chunk that is being run.
	z        Points
	from, to int
	params   []float64
	// probe recomputes what overflows. It is made on first use.
	probe *Probe
}

// NewBatch returns a batch that is at its fastest on this many points or more.
func (f *Function) NewBatch(points int, budget *Budget) *Batch {
	plan := f.plan.Shortened(points)
	b := &Batch{Function: f, budget: budget, machine: plan.NewMachine(), chunk: plan.Chunk}
	b.machine.Feed = b.feed
	return b
}

// Run fills out with the outputs at the points z.
func (b *Batch) Run(z, out Points) {
	n := len(out[0])
	for b.z, b.from = z, 0; b.from < n; b.from = b.to {
		b.to = min(b.from+b.chunk, n)
		b.machine.Run(nil)
		b.budget.Spent += int(b.arithmetic * float64(b.chunk))
		for i, x := range out {
			copy(x[b.from:b.to], b.machine.Outputs[i])
		}
	}
	b.recompute(out)
}

// recompute redoes in wide arithmetic the points at which an output is NaN or +Inf, since
// that may only be an overflow on the way. Where they are many, it is no accident, and it gives up.
func (b *Batch) recompute(out Points) {
	const mostInVain = 8
	inVain := 0
	for k, x := range out {
		if sum, _ := simd.Moments(x, 0, 1); sum < inf {
			continue
		}
		for i := 0; i < len(x) && inVain < mostInVain; i++ {
			if x[i] < inf {
				continue
			}
			if v := b.Probe(b.z, i).Output(k); !v.Lost() {
				x[i] = v.Float()
			}
			if !(x[i] < inf) {
				inVain++
			}
		}
	}
}

// Probe returns the function in wide arithmetic at the i-th point.
func (b *Batch) Probe(z Points, i int) *Probe {
	if b.probe == nil {
		b.probe = b.model.part(b.Program).NewProbe(b.budget)
	}
	for draw, j := range b.Coordinates {
		b.probe.setScore(&b.probe.inputs[draw], z[j][i])
	}
	b.probe.Update()
	return b.probe
}

func (b *Batch) feed(draw int, dst []float64, params [][]float64) bool {
	j := b.Coordinates[draw]
	in, scores := &b.model.Inputs[j], b.z[j][b.from:b.to]
	if in.Marginal != nil {
		b.budget.Spent += in.Quantiles(dst[:len(scores)], scores)
		return true
	}
	for i, z := range scores {
		b.params = b.params[:0]
		for _, param := range params {
			b.params = append(b.params, param[min(i, len(param)-1)])
		}
		var found bool
		if dst[i], found = smallCount(in.Source.Family, b.params, z); found {
			continue
		}
		dst[i], b.budget.Spent = math.NaN(), b.budget.Spent+quantileWork
		if law, _ := lawAt(in.Source.Family, b.params); law != nil {
			dst[i] = quantile(law, z)
		}
	}
	b.budget.Spent += countWork * len(scores)
	return true
}

// countWork is the cost of smallCount.
const countWork = 80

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

// draw returns n standard normal points that have just the function's coordinates.
func (f *Function) draw(n int, r *Rand) Points {
	z := make(Points, len(f.model.Inputs))
	for draw, x := range r.Fill(NewPoints(len(f.Coordinates), n)) {
		z[f.Coordinates[draw]] = x
	}
	return z
}
