package ranges

import (
	"context"
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
	"montecalc/sampler/explore"
	"montecalc/sampler/modes"
)

// maxWork bounds the search. Finding the modes may take half of it, and following the ridges a quarter.
const maxWork = 180_000_000

// A search chooses the proposals of one program.
type search struct {
	*modes.Space
	// model is the part of the program that computes the integrands.
	model      *program.Program
	inputs     []*program.Input
	variables  map[*program.Input]*variable
	integrands []*integrand
}

// An integrand is an output of the model, without its weights, as a function of the draws.
type integrand struct {
	*modes.Function
	ref   program.Ref
	modes []modes.Mode
	// divergence, if set, says why it is not integrable.
	divergence string
}

// newSearch prepares the search for these outputs of a program.
func newSearch(ctx context.Context, p *program.Program, outputs []program.Ref, variables map[*program.Input]*variable) *search {
	// A line that has been begun is finished, even past the end of its stage, unless it takes this many times the work.
	const seed, overrun = 0x6c6f63, 8
	space := &modes.Space{Random: explore.NewRand(seed, 0), Budget: explore.NewBudget(ctx, overrun*maxWork)}
	s := &search{Space: space, model: p.Only(outputs...), variables: variables}
	for _, r := range s.model.Draws() {
		in, domain := s.model.Code[r].Input, modes.Score
		if v := variables[in]; v != nil && v.half {
			domain = modes.HalfLine
		} else if v != nil {
			domain = modes.WholeLine
		}
		s.inputs, s.Domains = append(s.inputs, in), append(s.Domains, domain)
	}
	for _, r := range s.model.Outputs {
		s.integrands = append(s.integrands, &integrand{ref: r})
	}
	s.compile()
	s.group(len(variables) > manyVariables)
	return s
}

func (s *search) variable(j int) *variable { return s.variables[s.inputs[j]] }

// unweighted returns these outputs of the model without their weights.
// The inputs follow as further outputs, so that every such program has the same coordinates.
func (s *search) unweighted(outputs ...program.Ref) *program.Program {
	b, moved := rewrite(s.model, s.variables, false)
	return b.Finish(program.Translate(slices.Concat(outputs, s.model.Draws()), moved)...)
}

func (s *search) compile() {
	for _, g := range s.integrands {
		g.Function = s.NewFunction(s.unweighted(g.ref))
	}
}

// manyVariables is the number beyond which those that are used alike share one proposal.
const manyVariables = 6

// group puts each variable in a group of its own or, if they are to share, with those that are used alike.
func (s *search) group(share bool) {
	type likeness struct {
		role   uint64
		domain modes.Domain
	}
	var roles []uint64
	if share {
		p := s.unweighted(s.model.Outputs...)
		all := explore.NewModel(p).Roles(true)
		for _, r := range p.Draws() {
			roles = append(roles, all[r])
		}
	}
	s.Groups = nil
	groupOf := map[likeness]int{}
	for j, domain := range s.Domains {
		if domain == modes.Score {
			continue
		}
		like := likeness{uint64(j), domain}
		if share {
			like.role = roles[j]
		}
		if _, ok := groupOf[like]; !ok {
			groupOf[like], s.Groups = len(s.Groups), append(s.Groups, nil)
		}
		s.Groups[groupOf[like]] = append(s.Groups[groupOf[like]], j)
	}
}

// allow begins a stage, which must end when this share of the work has been spent in all.
func (s *search) allow(share float64) { s.Over = s.Budget.Allow(int(share*maxWork) - s.Budget.Spent) }

// run gives each variable its proposal.
func (s *search) run() {
	if len(s.inputs) == 1 { // the one line shows everything
		s.allow(1)
		for _, g := range s.integrands {
			g.modes = []modes.Mode{g.Start()}
		}
		s.fitConditionals(modes.Powers{Tail: inf, Origin: inf})
		return
	}
	s.allow(0.5)
	for _, g := range s.integrands {
		g.modes = g.Modes()
	}
	s.allow(0.75)
	var proper []*integrand
	for _, g := range s.integrands {
		if g.divergence = s.divergence(g); g.divergence == "" {
			g.dropSlightModes()
			proper = append(proper, g)
		}
	}
	s.integrands = proper // no proposal can help the others
	s.allow(1)
	s.decorrelate()
	s.fitMarginals(s.fitConditionals(s.jointPowers()))
}

// divergence describes a ridge on which an integrand has infinite mass, if it has one.
func (s *search) divergence(g *integrand) string {
	if len(g.modes) == 0 {
		return ""
	}
	ridge := g.modes[0].ImproperRidge()
	if ridge == nil {
		return ""
	}
	name, end := s.inputs[ridge.Input].Name, "-∞"
	if s.variable(ridge.Input) == nil {
		return "has an integral that grows as fast as the probability shrinks when " + name + " is extreme"
	}
	if ridge.Upper {
		end = "∞"
	}
	return "fails to die away fast enough as " + name + " → " + end + ", once the other variables are integrated out"
}

// dropSlightModes keeps those that have enough mass to deserve a share of the draws.
func (g *integrand) dropSlightModes() {
	const logSlight = -12 // beside the greatest
	top := -inf
	for _, m := range g.modes {
		top = max(top, m.LogMass())
	}
	g.modes = slices.DeleteFunc(g.modes, func(m modes.Mode) bool { return m.LogMass() < top+logSlight })
}

// jointPowers returns powers that keep the variance finite when the variables go to ∞, or to 0, all together.
// If an integrand is like r^-p along a ray in d variables, each of them takes a d-th of the slack between p and d.
func (s *search) jointPowers() modes.Powers {
	const (
		stride     = 1e20 // the ratio of the distances at which p is measured
		leastPower = 0.01 // below which the integral diverges, or no proposal can help
		// A funnel or another input can make a marginal heavier than any line or ray, so the tail is never lighter than this.
		usualTail = 0.5
	)
	powers := modes.Powers{Tail: usualTail, Origin: inf}
	for _, g := range s.integrands {
		if len(g.modes) == 0 {
			continue
		}
		m := g.modes[0]
		slack := func(factor float64, moves func(modes.Domain) bool) float64 {
			near, far, d := slices.Clone(m.X), slices.Clone(m.X), 0.0
			for j, domain := range s.Domains {
				if g.Uses[j] && moves(domain) {
					near[j], far[j], d = m.X[j]*factor, m.X[j]*factor*factor, d+1
				}
			}
			if power := (g.LogAt(near) - g.LogAt(far) - d*scalar.Log(factor)) / d / math.Log(stride); power > leastPower {
				return power
			}
			return inf
		}
		powers = powers.Heavier(modes.Powers{
			Tail:   slack(stride, func(d modes.Domain) bool { return d != modes.Score }),
			Origin: slack(1/stride, func(d modes.Domain) bool { return d == modes.HalfLine }),
		})
	}
	return powers
}

// fitConditionals fits each group's proposal to the lines through the modes, and returns what it had to cover.
// A line on which the mass is infinite is left out, since no proposal can help it.
func (s *search) fitConditionals(powers modes.Powers) (targets []target) {
	for _, group := range s.Groups {
		j := group[0]
		t := target{half: s.variable(j).half, Powers: powers, defensive: defensiveShare(len(s.variables))}
		for _, g := range s.integrands {
			for _, m := range g.modes {
				if !g.Uses[j] || s.Over() {
					break
				}
				if c := g.Along(j, m.X); c.Histogram != nil {
					t.laws, t.Powers = append(t.laws, c.Histogram), t.Heavier(c.Powers)
				}
			}
		}
		if m := t.fit(); m != nil {
			s.choose(group, m)
		}
		targets = append(targets, t)
	}
	return targets
}

func (s *search) choose(group []int, m mixture) {
	for _, j := range group {
		s.variable(j).proposal = m
	}
}
