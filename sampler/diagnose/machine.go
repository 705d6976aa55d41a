package diagnose

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// A rule computes an instruction from its arguments.
type rule = func([]wide.Number) wide.Number

// A step is an instruction that has to be computed.
type step struct {
	ref  program.Ref
	args []program.Ref
	rule rule
	// pair, if set, is the same rule for two arguments, which need not be gathered.
	pair func(x, y wide.Number) wide.Number
	// ceiling, if set, caps the bound on the error.
	ceiling *ceiling
	cost    int
	// size is the log of a proved bound on the magnitude.
	size float64
	// atomic steps depend on discrete inputs alone.
	atomic     bool
	overridden bool
}

// A machine runs a program in wide arithmetic, one point at a time, and keeps every value.
type machine struct {
	values  []wide.Number
	steps   []*step
	scratch []wide.Number
	// work counts the cost of the steps run so far.
	work int
	// strayed is set when a value goes beyond the range of a float64. The caller clears it.
	strayed bool
	// stretched is set while a discrete input is so large that its arithmetic rounds like any other.
	stretched bool
}

// pairs holds the commonest operations.
var pairs = map[*builtins.Op]func(x, y wide.Number) wide.Number{
	builtins.Add: wide.Add, builtins.Sub: wide.Sub, builtins.Mul: wide.Mul, builtins.Div: wide.Div,
	builtins.Pow: wide.Pow, builtins.Min: wide.Min, builtins.Max: wide.Max,
}

// newMachine returns a machine for the listed instructions. The caller sets the values of draws and parameters.
func newMachine(p *program.Program, refs []program.Ref) *machine {
	m := &machine{values: make([]wide.Number, len(p.Code))}
	steps := make([]step, 0, len(refs))
	for _, r := range refs {
		switch in := &p.Code[r]; {
		case in.Kind == program.Const:
			m.values[r] = wide.Exact(in.Value)
		case in.Kind == program.Apply:
			steps = append(steps, step{ref: r, args: in.Args, rule: in.Op.Wide, pair: pairs[in.Op], cost: max(1, in.Op.Cost), size: inf})
		case len(in.Args) > 0:
			steps = append(steps, step{ref: r, args: in.Args, cost: 1, size: inf, rule: func([]wide.Number) wide.Number { return m.values[r] }})
		}
	}
	m.steps = make([]*step, 0, len(steps))
	for i := range steps {
		if steps[i].rule == nil {
			steps[i].rule = func([]wide.Number) wide.Number { return wide.Unknown } // an operation with no rule
		}
		m.steps = append(m.steps, &steps[i])
	}
	return m
}

// needed returns, in program order, the instructions that the outputs depend on.
func needed(p *program.Program, outputs ...program.Ref) []program.Ref {
	used := make([]bool, slices.Max(outputs)+1)
	for _, r := range outputs {
		used[r] = true
	}
	var refs []program.Ref
	for r := program.Ref(len(used) - 1); r >= 0; r-- {
		if used[r] {
			refs = append(refs, r)
			for _, a := range p.Code[r].Args {
				used[a] = true
			}
		}
	}
	slices.Reverse(refs)
	return refs
}

// gather returns the values of refs, in a slice that the next call reuses.
func (m *machine) gather(refs []program.Ref) []wide.Number {
	m.scratch = m.scratch[:0]
	for _, r := range refs {
		m.scratch = append(m.scratch, m.values[r])
	}
	return m.scratch
}

func (m *machine) run(steps []*step) {
	for _, s := range steps {
		var v wide.Number
		if s.pair != nil && !s.overridden {
			v = s.pair(m.values[s.args[0]], m.values[s.args[1]])
		} else {
			v = s.rule(m.gather(s.args))
		}
		if s.ceiling != nil {
			v = s.ceiling.limit(v)
		}
		switch {
		case v.Lost() && s.size < v.Log():
			v = wide.Noise(s.size)
		case s.atomic && v.Err() < 1e-12 && v.Ordinary() && !m.stretched:
			// An atom has positive probability, so a tie or a zero there must come out as it will in the sampler.
			v = v.WithErr(0)
		}
		m.values[s.ref], m.strayed = v, m.strayed || !v.Ordinary()
		m.work += s.cost
	}
}

// downstream returns the steps that must be run again when these values change.
func (m *machine) downstream(refs ...program.Ref) []*step {
	changed := make([]bool, len(m.values))
	for _, r := range refs {
		changed[r] = true
	}
	var steps []*step
	for _, s := range m.steps {
		if changed[s.ref] || slices.ContainsFunc(s.args, func(a program.Ref) bool { return changed[a] }) {
			changed[s.ref] = true
			steps = append(steps, s)
		}
	}
	m.work += len(m.steps) / 2
	return steps
}

// leadingTo returns those of the steps that an instruction depends on, its own included.
func (m *machine) leadingTo(r program.Ref, steps []*step) (kept []*step) {
	used := make([]bool, r+1)
	used[r] = true
	for _, s := range slices.Backward(steps) {
		if s.ref <= r && used[s.ref] {
			kept = append(kept, s)
			for _, a := range s.args {
				used[a] = true
			}
		}
	}
	m.work += len(steps) / 8
	slices.Reverse(kept)
	return kept
}

// overrides are rules that stand in for steps' own for a while.
type overrides map[*step]rule

// swap puts the overrides in force, and a second call takes them out again.
func (o overrides) swap() {
	for s, r := range o {
		s.rule, o[s], s.overridden = r, s.rule, !s.overridden
	}
}

var inf = math.Inf(1)
