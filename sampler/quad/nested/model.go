package nested

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
)

// A model is a program in which the k-th input, from the outermost, is Param k and has its density written out.
type model struct {
	program        *program.Program
	inputs         []input
	output, weight program.Ref
	features       []feature
}

func newModel(p *program.Program) *model {
	// Sums go outside integrals where they can, so that a condition on both is a plain cut.
	var first, rest []program.Ref
	for _, r := range p.Draws() {
		if law := p.Code[r].Input.Source.Law; law != nil && law.Support().Kind != family.Continuous {
			first = append(first, r)
		} else {
			rest = append(rest, r)
		}
	}
	draws := append(first, rest...)

	var b program.Builder
	moved := b.Copy(p, func(old program.Ref, in program.Instr) (program.Ref, bool) {
		switch in.Kind {
		case program.Draw:
			return b.Param(slices.Index(draws, old)), true
		case program.Weight:
			return b.Const(1), true
		}
		return 0, false
	})
	m := &model{}
	logWeight := b.Const(0)
	for k, r := range draws {
		in := newInput(p.Code[r].Input.Source)
		in.point, in.params = b.Param(k), program.Translate(p.Code[r].Args, moved)
		in.logDensity = in.writeDensity(&b)
		if k == 0 {
			logWeight = in.logDensity
		} else {
			logWeight = b.Apply(builtins.Add, logWeight, in.logDensity)
		}
		in.logWeight = logWeight
		m.inputs = append(m.inputs, in)
	}
	m.output, m.weight = moved[p.Outputs[0]], b.Apply(builtins.Exp, logWeight)
	m.finish(&b)

	featureFinder := &featureFinder{Builder: program.Extend(m.program), code: m.program.Code}
	m.features = featureFinder.featuresOf(m.inputs)
	m.finish(featureFinder.Builder)

	periodic := make([]bool, len(m.program.Code))
	for r, in := range m.program.Code {
		periodic[r] = in.Op != nil && in.Op.Cycle != nil || slices.ContainsFunc(in.Args, func(a program.Ref) bool { return periodic[a] })
	}
	for i, g := range m.features {
		m.features[i].periodic = periodic[g.ref]
		m.features[i].floorOnly = g.kind == staircase && m.onlyFloorOf(g.ref)
	}
	return m
}

// onlyFloorOf reports whether the output depends on the innermost input only through the floor of a value, and looks nothing up.
func (m *model) onlyFloorOf(value program.Ref) bool {
	code := m.program.Code
	depends, leaks := make([]bool, len(code)), make([]bool, len(code))
	point := m.inputs[len(m.inputs)-1].point
	depends[point], leaks[point] = true, true
	for r, in := range code {
		if !slices.ContainsFunc(in.Args, func(a program.Ref) bool { return depends[a] }) {
			continue
		}
		if depends[r] = true; in.Op != builtins.Floor || in.Args[0] != value {
			leaks[r] = in.Op.Site == builtins.ByItsArguments || in.Op.Cycle != nil || in.Op == builtins.Floor ||
				slices.ContainsFunc(in.Args, func(a program.Ref) bool { return leaks[a] })
		}
	}
	return !leaks[m.output]
}

// finish sets the program to what the model needs of b, and renumbers the model's Refs to match.
func (m *model) finish(b *program.Builder) {
	places := []*program.Ref{&m.output, &m.weight}
	for k := range m.inputs {
		in := &m.inputs[k]
		places = append(places, &in.point, &in.logDensity, &in.logWeight)
		for i := range in.params {
			places = append(places, &in.params[i])
		}
	}
	for i := range m.features {
		places = append(places, &m.features[i].ref)
	}
	refs := make([]program.Ref, len(places))
	for i, place := range places {
		refs[i] = *place
	}
	m.program = b.Finish(refs...)
	for i, place := range places {
		*place = m.program.Outputs[i]
	}
}

// An input is a draw, and where its mass lies.
type input struct {
	source *program.Source
	// logWeight adds the outer inputs' log densities to this one's.
	point, logDensity, logWeight program.Ref
	params                       []program.Ref

	lo, hi        float64
	centre, scale float64
	// reach is as far as it is worth looking each way. A sum must at least cover body.
	reach, body [2]float64

	// The law may have listed atoms, an atom at each whole number, or a density; or the first and the last.
	atoms            []float64
	whole, spread    bool
	irregular, fixed bool
}

// The tails are followed until their log probability is this, or they have grown by the factor vast.
const (
	remotest = -1e4
	vast     = 1e100
)

func newInput(source *program.Source) input {
	const (
		normalIQR   = 1.35 // in standard deviations
		logOfBeyond = -40  // the probability beyond the body is below the rounding of a sum
		fewWhole    = 256  // so many whole numbers are summed even if most have no mass
		mostAtoms   = 2000
		allMass     = 1 - 1e-13
	)
	in := input{source: source, fixed: source.Family == nil}
	switch law := source.Law; {
	case source.Range != nil:
		in.spread = true
		in.place(source.Range.Lo, source.Range.Hi, 0, 1)
	case law == nil:
		in.whole, in.spread = source.Family.Discrete, !source.Family.Discrete
	default:
		s := law.Support()
		quantile := func(logP float64, upper bool) float64 {
			return law.Quantile(logP, family.Tail{Upper: upper, Log: true})
		}
		in.place(s.Lo.At, s.Hi.At, quantile(-math.Ln2, false), (quantile(-2*math.Ln2, true)-quantile(-2*math.Ln2, false))/normalIQR)
		if s.Lo.At == -inf && s.Lo.Power == inf {
			in.reach[0] = max(in.reach[0], quantile(remotest, false))
		}
		if s.Hi.At == inf && s.Hi.Power == inf {
			in.reach[1] = min(in.reach[1], quantile(remotest, true))
		}
		in.whole, in.spread = s.Kind == family.Integers, s.Kind == family.Continuous
		if in.whole {
			in.body = [2]float64{quantile(logOfBeyond, false), quantile(logOfBeyond, true)}
			// A law on a few scattered whole numbers is summed over a list of them instead.
			in.whole = in.body[1]-in.body[0] < fewWhole || law.LogDensity(in.centre+1) > -inf && law.LogDensity(in.centre+5) > -inf
		}
		if !in.whole && !in.spread {
			var mass float64
			in.atoms, mass = Atoms(law, mostAtoms)
			in.irregular, in.spread = true, mass < allMass
		}
	}
	return in
}

func (in *input) place(lo, hi, centre, scale float64) {
	if !(scale > 0) {
		scale = max(1, math.Abs(centre))
	}
	in.lo, in.hi, in.centre, in.scale = lo, hi, centre, scale
	in.reach = [2]float64{max(lo, centre-vast*scale, -hugest), min(hi, centre+vast*scale, hugest)}
	in.body = [2]float64{centre, centre}
}

// settle places an input whose parameters are random, given their present values. It reports whether they are valid.
func (in *input) settle(t *tape) bool {
	params := make([]float64, len(in.params))
	for i, r := range in.params {
		params[i] = t.held[r]
	}
	law, err := in.source.Family.New(params)
	if err != nil {
		return false
	}
	s := law.Support()
	mean, sd := law.Moments()
	in.place(s.Lo.At, s.Hi.At, mean, sd)
	if in.whole {
		in.centre = math.Round(mean)
	}
	t.work += workOfLaw
	return true
}

// Atoms returns a law's atoms in order, but no more than about limit, and their total mass.
// Beside a density it may miss small ones.
func Atoms(law family.Law, limit int) (atoms []float64, mass float64) {
	const (
		logFirst, logMedian = -700.0, -0.68 // from the least probability in a float64 to just past a half
		agreement           = 1e-3          // in the log, between two ways to get an atom's mass
		justPast            = 1e-9          // in the log probability, to the next atom
	)
	// Each tail is followed from its own end, where small masses are not lost in rounding.
	for _, side := range []float64{-1, 1} {
		tail := family.Tail{Upper: side > 0, Log: true}
		for logP := logFirst; logP < logMedian && len(atoms) < limit; {
			x := law.Quantile(logP, tail)
			before, after := law.CDF(x+side*resolution(x), tail), law.CDF(x-side*resolution(x), tail)
			// At an atom the jump in probability is what LogDensity gives.
			if jump := after + scalar.Log1p(-scalar.Exp(before-after)); math.Abs(jump-law.LogDensity(x)) < agreement {
				atoms, logP = append(atoms, x), max(after, logP)+justPast
			} else { // there is a density here, so take long steps far out and short ones near the middle
				logP = max(logP+0.02, 0.8*logP-1)
			}
		}
	}
	slices.Sort(atoms)
	atoms = slices.Compact(atoms)
	for _, x := range atoms {
		mass += scalar.Exp(law.LogDensity(x))
	}
	return atoms, mass
}

// writeDensity adds the log density to b, without the tests that every point of a fixed support passes.
func (in *input) writeDensity(b *program.Builder) program.Ref {
	if in.source.Range != nil || in.fixed && in.lo == in.hi {
		return b.Const(0)
	}
	p, yes := in.source.LogDensity(), b.Const(1)
	isPoint := func(r program.Ref) bool { return p.Code[r].Kind == program.Param && p.Code[r].Index == 0 }
	isConst := func(r program.Ref) bool { return p.Code[r].Kind == program.Const }
	moved := b.Copy(p, func(old program.Ref, instr program.Instr) (program.Ref, bool) {
		switch args := p.Code[old].Args; {
		case isPoint(old):
			return in.point, true
		case instr.Kind == program.Param:
			return in.params[instr.Index-1], true
		case instr.Op == builtins.Select && instr.Args[0] == yes:
			return instr.Args[1], true
		case instr.Op == builtins.LessEqual && in.fixed:
			return yes, isPoint(args[1]) && isConst(args[0]) && p.Code[args[0]].Value <= in.lo ||
				isPoint(args[0]) && isConst(args[1]) && p.Code[args[1]].Value >= in.hi
		}
		return 0, false
	})
	return moved[p.Outputs[0]]
}
