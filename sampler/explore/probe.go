package explore

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// A Probe evaluates a model at one point at a time, in wide arithmetic, which
// cannot overflow and knows its own rounding error. It serves one goroutine.
type Probe struct {
	*Model
	*program.Evaluator[wide.Number]
	Budget *Budget
	// PointWork is the work of one evaluation.
	PointWork int

	inputs []input
	steps  []step // by Ref
	// computed lists the instructions that have arguments, and applied those of them that are not draws.
	computed, applied []program.Ref
	// hugeAtom is set while a discrete input is so large that its arithmetic rounds like any other.
	hugeAtom  bool
	densities map[*program.Source]*Probe
	used      []use
}

// An input is an Input at the present point. If its parameters are random, its Marginal is the law there, or nil.
type input struct {
	Input
	// score places the draw, unless it is pinned to a value.
	score  float64
	pinned bool
}

type rule = func(args []wide.Number) wide.Number

// A step says how an instruction is computed.
type step struct {
	rule rule
	work int
	// logBound is the log of a proved bound on the magnitude.
	logBound float64
	// discrete steps depend on discrete inputs alone.
	discrete bool
	// mostError, if set, caps the bound on the rounding error.
	mostError *errorCap
}

// NewProbe returns a probe that has yet to be placed.
func (m *Model) NewProbe(budget *Budget) *Probe {
	p := &Probe{Model: m, Budget: budget, inputs: make([]input, len(m.Inputs)), steps: make([]step, len(m.Code))}
	p.Evaluator = program.NewEvaluator(m.Program, p.compute)
	p.PointWork = StepWork * (1 + 2*len(m.Inputs))
	next := 0
	for r, instr := range m.Code {
		s, f := &p.steps[r], &m.Facts[r]
		s.discrete = !slices.ContainsFunc(instr.Args, func(a program.Ref) bool { return !p.steps[a].discrete })
		switch instr.Kind {
		case program.Const:
			p.Values[r] = wide.Exact(instr.Value)
		case program.Param:
			s.discrete = false
		case program.Draw:
			in := &p.inputs[next]
			in.Input, next = m.Inputs[next], next+1
			s.discrete, s.work = in.IsDiscrete(), 2*quantileWork
			s.rule = func(params []wide.Number) wide.Number { return in.draw(params, p.Values[r]) }
		case program.Apply:
			s.rule, s.work = instr.Op.Wide, StepWork*max(1, instr.Op.Cost)
			s.discrete = s.discrete || instr.Op.Condition || instr.Op.Jump != builtins.NoJump
		}
		if len(instr.Args) == 0 {
			continue
		}
		if s.logBound = inf; s.rule == nil {
			s.rule = func([]wide.Number) wide.Number { return wide.Unknown }
		}
		if f.Constant() {
			s.rule = orElse(s.rule, wide.Exact(f.Lo))
		} else if !f.Wild {
			s.logBound = math.Log(f.Size())
		}
		p.computed, p.PointWork = append(p.computed, program.Ref(r)), p.PointWork+s.work
	}
	return p
}

// orElse lets a proof settle what rounding leaves in doubt, as in x - x.
func orElse(compute rule, proved wide.Number) rule {
	return func(args []wide.Number) wide.Number {
		if v := compute(args); !v.Lost() {
			return v
		}
		return proved
	}
}

func (p *Probe) compute(r program.Ref, args []wide.Number) wide.Number {
	// Below this relative error, a function of discrete inputs is taken to be what the sampler will compute.
	const fewRoundings = 1e-12
	s := &p.steps[r]
	v := s.rule(args)
	if s.mostError != nil {
		v = s.mostError.limit(v)
	}
	switch {
	case v.Lost() && s.logBound < v.Log():
		v = wide.Noise(s.logBound)
	case s.discrete && v.Err() < fewRoundings && v.Ordinary() && !p.hugeAtom:
		// An atom has positive probability, so a tie or a zero there must come out as it will in the sampler.
		v = v.WithErr(0)
	}
	p.Budget.Spent += s.work
	return v
}

// draw is the rule for an input with random parameters.
func (in *input) draw(params []wide.Number, pinned wide.Number) wide.Number {
	in.Marginal = nil
	values := make([]float64, len(params))
	for i, p := range params {
		switch values[i] = p.Float(); {
		case p.IsNaN():
			return p
		case p.Lost() || p.Log() > math.Log(huge):
			return wide.Unknown
		case !p.Ordinary():
			values[i] = p.Sign() / huge
		}
	}
	law, isLimit := lawAt(in.Source.Family, values)
	switch {
	case law == nil:
		return wide.Unknown // the program checks its parameters itself, so this is rounding
	case isLimit:
		return wide.Exact(quantile(law, in.score))
	}
	if in.Marginal = newMarginal(law); in.pinned {
		return pinned
	}
	return in.at(in.score)
}

// Output returns the i-th output at the present point.
func (p *Probe) Output(i int) wide.Number { return p.Values[p.Outputs[i]] }

// Place evaluates the model at the point with these normal scores.
func (p *Probe) Place(z []float64) {
	p.SetScores(z)
	p.Update()
}

// PlaceNear evaluates the model at a point near these scores, which will do for a small sample.
func (p *Probe) PlaceNear(z []float64) {
	p.hugeAtom = false
	for j := range p.inputs {
		in := &p.inputs[j]
		if len(in.Params) > 0 || in.Discrete {
			p.setScore(in, z[j])
		} else if x, ok := in.near(z[j]); ok {
			in.pinned, p.Values[in.Ref] = false, wide.Near(x, blur)
		} else {
			p.setScore(in, z[j])
		}
	}
	p.Budget.Spent += StepWork * len(z)
	p.Update()
}

// SetScores moves every input. Nothing is computed until Update.
func (p *Probe) SetScores(z []float64) {
	p.hugeAtom = false
	for j := range p.inputs {
		p.setScore(&p.inputs[j], z[j])
	}
}

func (p *Probe) setScore(in *input, z float64) {
	p.Budget.Spent += 2 * StepWork
	if in.score, in.pinned = z, false; len(in.Params) > 0 {
		return
	}
	if p.Values[in.Ref] = in.at(z); math.Abs(z) >= MaxScore {
		p.Budget.Spent += quantileWork
		p.noteHugeAtom(in)
	}
}

// SetValue moves the j-th input to a value. Nothing is computed until Update.
func (p *Probe) SetValue(j int, x float64) { p.pin(&p.inputs[j], wide.Near(x, blur)) }

// Update computes the model from its inputs.
func (p *Probe) Update() { p.Run(p.computed) }

func (p *Probe) pin(in *input, x wide.Number) {
	in.pinned, p.Values[in.Ref] = true, x
	p.noteHugeAtom(in)
}

func (p *Probe) noteHugeAtom(in *input) {
	const largestExact = 1e6 // so that its square still has all its digits
	if in.Marginal != nil && in.Discrete {
		p.hugeAtom = math.Abs(p.Values[in.Ref].Float()) > largestExact
	}
}

// allow returns a test for the end of a search that may take about this many evaluations,
// or the usual work if that buys more.
func (p *Probe) allow(evaluations int) (over func() bool) {
	return p.Budget.Allow(min(max(usualWork, evaluations*p.PointWork), maxWork/4))
}

// downstream returns the instructions that must be computed again when these values change.
func (p *Probe) downstream(refs ...program.Ref) []program.Ref {
	p.Budget.Spent += len(p.Code) * StepWork / 2
	return slices.DeleteFunc(p.Downstream(refs...), func(r program.Ref) bool { return len(p.Code[r].Args) == 0 })
}

// leadingTo returns those of the listed instructions that r depends on, itself included.
func (p *Probe) leadingTo(r program.Ref, refs []program.Ref) (kept []program.Ref) {
	p.Budget.Spent += len(refs) * StepWork / 8
	used := make([]bool, r+1)
	used[r] = true
	for _, s := range slices.Backward(refs) {
		if s <= r && used[s] {
			kept = append(kept, s)
			for _, a := range p.Code[s].Args {
				used[a] = true
			}
		}
	}
	slices.Reverse(kept)
	return kept
}

// withRules calls f while these rules stand in for the instructions' own.
func (p *Probe) withRules(rules map[program.Ref]rule, f func()) {
	swap := func() {
		for r := range rules {
			p.steps[r].rule, rules[r] = rules[r], p.steps[r].rule
		}
	}
	swap()
	defer swap()
	f()
}

// logDensity returns the log density of an input at its present value, and the error in that.
func (p *Probe) logDensity(in *input) (log, err float64) {
	// Within this log magnitude a density that is not finite is truly so, and has not overflowed.
	const moderate = 100
	x := p.Values[in.Ref]
	if in.Marginal == nil || x.Lost() {
		return 0, inf
	}
	p.Budget.Spent += 4 * StepWork
	if x.Float() < in.Support.Lo.At || x.Float() > in.Support.Hi.At {
		return -inf, 0
	}
	if x.Ordinary() {
		if log = in.Law.LogDensity(x.Float()); scalar.Finite(log) || math.Abs(x.Log()) < moderate {
			return log, 16 * wide.Epsilon * min(math.Abs(log), math.MaxFloat64)
		}
	}
	formula := p.densityOf(in.Source)
	if formula == nil {
		return 0, inf
	}
	for r, instr := range formula.Code {
		if instr.Kind == program.Param {
			formula.Values[r] = x
			if instr.Index > 0 {
				formula.Values[r] = p.Values[in.Params[instr.Index-1]]
			}
		}
	}
	formula.Update()
	switch v := formula.Output(0); {
	case v.IsInf():
		return v.Float(), 0
	case v.IsNaN() || !v.Ordinary() && v.Log() > 0:
		return 0, inf
	case v.Lost():
		return 0, v.Float()
	default:
		return v.Float(), math.Exp(v.LogSlack())
	}
}

// densityOf returns a probe of the formula for a log density, or nil if there is none.
func (p *Probe) densityOf(source *program.Source) *Probe {
	d, ok := p.densities[source]
	if !ok && source.LogDensity != nil {
		if formula := source.LogDensity(); formula != nil {
			d = NewModel(formula).NewProbe(p.Budget)
		}
		if p.densities == nil {
			p.densities = map[*program.Source]*Probe{}
		}
		p.densities[source] = d
	}
	return d
}

// A Binding is the value of one of the user's variables.
type Binding struct {
	Name  string
	Value wide.Number
}

// bindings returns the present values of the first few variables that an instruction depends on.
func (p *Probe) bindings(r program.Ref) (found []Binding) {
	const most = 4
	for _, in := range p.Feeding(r) {
		if len(found) == most {
			break
		}
		if v := p.Values[p.Variable(in)]; !v.IsNaN() {
			found = append(found, Binding{in.Name, v})
		}
	}
	return found
}
