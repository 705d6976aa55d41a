package locate

import (
	"context"
	"math/rand/v2"
	"slices"

	"montecalc/builtins"
	"montecalc/lang/program"
	"montecalc/sampler/explore"
)

const (
	// maxWork bounds the search, in the survey's steps. Finding the modes may take half.
	maxWork = 180_000_000
	// Beyond these numbers, further outputs and further terms of sums get no search of their own.
	mostOutputs, mostTerms = 12, 6
	// Among more variables than this, those that are used alike share one proposal.
	manyVariables = 6
)

// A search is the state of the hunt for a program's mass.
type search struct {
	ctx       context.Context
	model     *program.Program
	variables []*variable
	random    *rand.Rand

	probe  *explore.Probe
	budget *explore.Budget
	// limit is the work at which the present stage ends.
	limit int
	// inputs counts the survey's inputs, and open says which is each variable's.
	inputs int
	open   []int
	names  []string
	// integrands are the model's outputs that have open variables.
	integrands []integrand
	// classes lists the variables that share each proposal.
	classes [][]int
}

// An integrand is an output of the survey.
type integrand struct {
	output int
	// ref is its place in the model.
	ref program.Ref
	// divergence, if set, says why it is not integrable.
	divergence string
	// has says which variables it depends on.
	has []bool
	// terms are outputs that hold terms of its sums, each of which may have a mode of its own.
	terms []int
}

func newSearch(ctx context.Context, p *program.Program, variables []*variable) *search {
	s := &search{ctx: ctx, model: p, variables: variables, random: rand.New(rand.NewPCG(0x6c6f63, 0x617465)), limit: maxWork, budget: explore.NewBudget(ctx, 8*maxWork)}
	s.resurvey()
	type likeness struct {
		role uint64
		half bool
	}
	roles, classOf := s.probe.Roles(true), map[likeness]int{}
	for j, v := range variables {
		if s.open[j] < 0 {
			continue
		}
		k := likeness{roles[s.probe.Inputs[s.open[j]].Ref], v.half}
		if _, ok := classOf[k]; !ok || len(variables) <= manyVariables {
			classOf[k], s.classes = len(s.classes), append(s.classes, nil)
		}
		s.classes[classOf[k]] = append(s.classes[classOf[k]], j)
	}
	return s
}

// resurvey sets up the survey of the integrands, as functions of the variables' draws.
func (s *search) resurvey() {
	b, moved, inputs := rewrite(s.model, s.variables, false)
	var integrands []integrand
	outputs := []program.Ref{b.Const(0)}
	for _, r := range s.model.Outputs {
		if len(integrands) == mostOutputs || slices.Contains(outputs[1:], moved[r]) {
			continue
		}
		g, used := integrand{output: len(outputs), ref: r}, uses(s.model, r)
		for i, in := range s.model.Code {
			if isOpen(in) {
				g.has = append(g.has, used[i])
			}
		}
		if !slices.Contains(g.has, true) {
			continue
		}
		outputs[0] = b.Apply(builtins.Add, outputs[0], b.Apply(builtins.Abs, moved[r]))
		outputs = append(outputs, moved[r])
		for _, term := range terms(s.model, r) {
			g.terms, outputs = append(g.terms, len(outputs)), append(outputs, moved[term])
		}
		integrands = append(integrands, g)
	}
	p := b.Finish(outputs...)
	if s.probe == nil {
		s.integrands = integrands
	}
	s.probe = explore.NewModel(p).NewProbe(s.budget)

	position := map[*program.Input]int{}
	s.names = nil
	for i, r := range p.Draws() {
		position[p.Code[r].Input], s.names = i+1, append(s.names, p.Code[r].Input.Name)
	}
	s.inputs, s.open = len(position), make([]int, len(inputs))
	for j, in := range inputs {
		s.open[j] = position[in] - 1 // -1 if the integrands do not depend on it
	}
}

func (s *search) over() bool { return s.budget.Spent > s.limit || s.ctx.Err() != nil }

func (s *search) place(p point) {
	s.probe.SetScores(p.scores)
	for j, i := range s.open {
		if i >= 0 {
			s.probe.SetValue(i, p.x[j])
		}
	}
	s.probe.Update()
}

// height returns the log magnitude of an output at a point.
func (s *search) height(p point, output int) float64 {
	s.place(p)
	return known(logSize(s.probe.Output(output)))
}

// run gives each variable its proposal.
func (s *search) run() {
	if len(s.classes) == 0 { // the integrands are constant along every variable
		return
	}
	if s.inputs == 1 {
		s.fitAlone()
		return
	}
	s.limit = maxWork / 2
	modes := s.modes()
	s.limit = maxWork * 3 / 4
	modes = s.weighty(s.followRidges(modes))
	s.limit = maxWork
	bells := s.straighten(modes)
	targets := make([]target, len(s.classes))
	rays := s.castRays(modes)
	for c, class := range s.classes {
		t := s.newTarget(class[0])
		t.ends = rays
		for _, m := range modes {
			if m.has[class[0]] && !s.over() {
				s.place(m.point)
				t.see(s.trace(class[0], []int{m.output}))
			}
		}
		for _, b := range bells {
			if view := b.view(class[0]); view != nil {
				t.views = append(t.views, view)
			}
		}
		s.choose(class, t.fit())
		targets[c] = t
	}
	// Several modes of one integrand may also come from the other inputs, but those are all one to a sample.
	summed := slices.ContainsFunc(s.integrands, func(g integrand) bool { return len(g.terms) > 0 })
	s.adapt(targets, len(modes) > len(s.integrands) && (summed || s.inputs == len(s.variables)))
}

func (s *search) newTarget(j int) target {
	return target{half: s.variables[j].half, ends: ends{inf, inf}, reserve: min(0.1, 0.3/float64(len(s.variables)))}
}

// fitAlone deals with a program whose only input is one variable.
func (s *search) fitAlone() {
	var outputs []int
	for _, g := range s.integrands {
		outputs = append(outputs, g.output)
	}
	j := s.classes[0][0]
	t := s.newTarget(j)
	t.see(s.trace(j, outputs))
	s.choose(s.classes[0], t.fit())
}

// see adds a line's outputs to a target. One that diverges is left out: no proposal can help it.
func (t *target) see(l *line) {
	for k := range l.outputs {
		e := l.ends(k)
		if e.diverge() {
			continue
		}
		l.refine(k)
		if spots := l.spots(k); spots != nil {
			t.views, t.ends = append(t.views, spots), t.with(e)
		}
	}
}

func (s *search) choose(class []int, m mixture) {
	for _, j := range class {
		if m != nil {
			s.variables[j].proposal = m
		}
	}
}
