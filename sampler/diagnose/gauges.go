package diagnose

import (
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// A gauge is a quantity whose zeros and dips are landmarks.
type gauge struct {
	read func() wide.Number
	// ref is the last instruction that it reads.
	ref program.Ref
	// sharp gauges feed an operation that has a pole.
	sharp bool
	// inner gauges are sums inside a margin. They place its zeros more exactly, and show those that it hides.
	inner bool
}

// A watch says why an instruction's zeros matter.
type watch uint8

const (
	unwatched watch = iota
	underFeature
	underPole
)

// watches marks the instructions that feed a jump, a peak, a pole or the edge of a domain.
func (pr *probe) watches() []watch {
	watches := make([]watch, len(pr.code))
	for _, r := range slices.Backward(pr.refs) {
		w := max(watches[r], pr.hazard(r))
		for _, a := range pr.code[r].Args {
			watches[a] = max(watches[a], w)
		}
	}
	return watches
}

// hazard says how an instruction itself can make trouble.
func (pr *probe) hazard(r program.Ref) watch {
	switch op := pr.code[r].Op; {
	case !pr.users[r]:
	case op == nil:
		return underFeature * watch(min(len(pr.code[r].Args), 1))
	case op.Feature == builtins.Pole && pr.facts[r].Size() == inf && pr.marginMayVanish(r) || op.Domain != nil && pr.mayFail(r):
		return underPole
	case op.Feature != builtins.Smooth:
		return underFeature
	}
	return unwatched
}

// mayFail reports whether an operation could be NaN or infinite even if its arguments are not.
func (pr *probe) mayFail(r program.Ref) bool {
	if !pr.facts[r].Wild {
		return false
	}
	var args []bounds.Fact
	for _, a := range pr.code[r].Args {
		f := pr.facts[a]
		f.Wild = false
		args = append(args, f)
	}
	return pr.code[r].Op.Bounds == nil || pr.code[r].Op.Bounds(args).Wild
}

// apply evaluates one of an instruction's rules on its present arguments.
func (pr *probe) apply(f rule, r program.Ref) wide.Number { return f(pr.gather(pr.code[r].Args)) }

// gauges returns what to watch along an axis, inner values first, and whether the list is complete.
// Sums are watched as well as margins, since a zero of a factor need not show in the product.
func (pr *probe) gauges(a axis) (gauges []gauge, complete bool) {
	most := 24
	if a.fine {
		most = 192
	}
	divisors := map[program.Ref]bool{}
	for _, s := range a.steps {
		r, op := s.ref, pr.usersOp(s.ref)
		if op == nil || pr.facts[r].Constant() || op == builtins.Div && divisors[s.args[1]] {
			continue
		}
		if op == builtins.Div {
			divisors[s.args[1]] = true
		}
		sharp := pr.hazard(r) == underPole
		if op.Margin != nil && op.Feature != builtins.Logic && !pr.featureless(r) {
			gauges = append(gauges, gauge{func() wide.Number { return pr.apply(op.Margin, r) }, r, sharp, false})
		}
		if op.Domain != nil && pr.mayFail(r) {
			gauges = append(gauges, gauge{func() wide.Number { return pr.apply(op.Domain, r) }, r, true, false})
		}
		if w := pr.watched[r]; op.Cancels && w != unwatched && pr.facts[r].Least() == 0 {
			gauges = append(gauges, gauge{func() wide.Number { return pr.values[r] }, r, w == underPole, true})
		}
	}
	if complete = true; !a.fine {
		// A slice looks only for what diverges or is undefined.
		gauges = slices.DeleteFunc(gauges, func(g gauge) bool { return !g.sharp })
	}
	if len(gauges) > most {
		vital := slices.DeleteFunc(slices.Clone(gauges), func(g gauge) bool { return g.inner || !g.sharp })
		rest := slices.DeleteFunc(gauges, func(g gauge) bool { return !g.inner && g.sharp })
		complete = len(vital) <= most
		gauges = append(spreadOut(rest, most/3), spreadOut(vital, most)...)
	}
	if a.fine {
		gauges = append(gauges, gauge{read: func() wide.Number { return wide.Div(wide.One, pr.values[pr.output]) }, ref: pr.output})
	}
	if a.law.support.Kind == family.Irregular {
		gauges = append(gauges, gauge{func() wide.Number {
			log, _ := pr.logDensity(a.in)
			return wide.FromLog(1, -log, 0)
		}, a.in.ref, true, false})
	}
	return gauges, complete
}

// featureless reports whether an instruction divides by a constant or takes a low power, which makes no pole or peak of its own.
func (pr *probe) featureless(r program.Ref) bool {
	switch in := &pr.code[r]; in.Op {
	case builtins.Div:
		return pr.facts[in.Args[1]].Constant()
	case builtins.Pow:
		return pr.facts[in.Args[1]].Lo > 0 && pr.facts[in.Args[1]].Hi <= 8
	}
	return false
}
