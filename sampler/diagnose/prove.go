package diagnose

import (
	"cmp"
	"math"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/lang/program"
)

// prove carries facts from the inputs up to the output. If score is finite,
// each input is first cut off that many normal scores from its median.
// If improve is not nil, it may tighten each fact as soon as that is made.
func (pr *probe) prove(facts []bounds.Fact, score float64, improve func(program.Ref, *input)) bounds.Fact {
	var args []bounds.Fact
	next := 0
	for _, r := range pr.refs {
		in := &pr.code[r]
		var f bounds.Fact
		var inputs bounds.Set
		var drawn *input
		args = args[:0]
		for _, a := range in.Args {
			args, inputs = append(args, facts[a]), inputs.Union(facts[a].Inputs)
		}
		switch {
		case in.Kind == program.Const:
			f = bounds.Const(in.Value)
		case in.Kind == program.Draw:
			drawn = pr.inputs[next]
			f, inputs = drawFact(drawn, args, score), inputs.Union(bounds.Only(next))
			next++
		case in.Kind == program.Apply && in.Op.Bounds != nil:
			f = in.Op.Bounds(args)
		default:
			f = bounds.Anything()
		}
		if learned, ok := pr.learned[r]; ok {
			f = learned.Within(f.Lo, f.Hi)
		}
		f.Inputs = inputs
		if facts[r] = f; improve != nil {
			improve(r, drawn)
		}
		facts[r].ID = cmp.Or(f.ID, int32(r)+1)
	}
	return facts[pr.output]
}

func drawFact(in *input, params []bounds.Fact, score float64) bounds.Fact {
	if len(params) == 0 {
		return in.fact(score)
	}
	laws := builtins.LawAt(func(p []float64) family.Law {
		law, _ := in.lawAt(p)
		return law
	}).Corners(params)
	if laws == nil {
		return bounds.Anything()
	}
	// The families that are drawn this way move steadily with each parameter,
	// and far out they grow no faster than it does.
	f := newMarginal(laws[0]).fact(score)
	for _, law := range laws[1:] {
		f = bounds.Hull(f, newMarginal(law).fact(score))
	}
	for _, p := range params {
		if f.Hi >= builtins.FarParameter/2 && p.Size() > builtins.FarParameter {
			f = bounds.Stretched(f, p)
		}
		if p.Least() < 1/builtins.FarParameter {
			f = bounds.Hull(f, bounds.Range(f.Lo, f.Lo)) // in the limit, the mass may crowd at an end
		}
		f = f.Doubted(p.Wild)
	}
	return f
}

func (m *marginal) fact(score float64) bounds.Fact {
	f := bounds.OfLaw(m.support)
	if score == inf {
		return f
	}
	k := int(math.Ceil(score * knotsPerUnit))
	if lo, hi := m.knot(-k), m.knot(k); lo <= hi {
		return f.Within(lo, hi)
	}
	return f
}

// exceeds reports whether an index is above p by more than rounding.
func exceeds(index, p float64) bool { return index > p*(1+1e-9) }

// proved reports whether E|g|^p is proved finite.
func (pr *probe) proved(p float64) bool { return exceeds(pr.fact.Index(), p) }

// reach returns how far from its centre the integrand can go, in units of its
// spread, for all that a sample could notice. It is the range over a box that
// holds all but 1e-8 of the probability, provided that in wider boxes the range
// grows too slowly to add to the variance; otherwise it is the whole range.
// Where a search would be costly, slopes are used too.
func (pr *probe) reach() float64 {
	centre, spread := pr.centre.Float(), math.Exp(pr.logSpread)
	within := func(f bounds.Fact) float64 { return max(f.Hi-centre, centre-f.Lo) / spread }
	whole := within(pr.fact)
	pr.sloped = false
	costly := pr.pointCost > costlyPoint && len(pr.pilot) >= anchorPoints
	if !(whole > tameReach) || len(pr.inputs) == 1 && pr.pointCost < 20*costlyPoint {
		return whole
	}
	var grips []grip
	var anchors []anchor
	// A slope hides no more from a run than a jump of half its size.
	sloped := func() float64 { return grips[pr.output].slope / 2 / spread }
	if costly {
		grips, pr.sloped = make([]grip, len(pr.code)), true
		pr.gripEverywhere(grips)
		if whole = min(whole, sloped()); !(whole > tameReach) {
			return whole
		}
		anchors = pr.anchors()
	}
	facts := make([]bounds.Fact, len(pr.facts))
	box := func(logOutside float64) float64 {
		score := min(math.Sqrt(2*(math.Log(float64(len(pr.inputs)))-logOutside))-0.3, maxScore)
		if !costly {
			return within(pr.prove(facts, score, nil))
		}
		deviations := math.Sqrt(2*(math.Log(float64(len(pr.refs)))-logOutside)) - 0.3
		return within(pr.prove(facts, score, func(r program.Ref, in *input) {
			if grips[r] = pr.gripOn(r, in, score, facts, grips); pr.code[r].Kind == program.Apply {
				facts[r] = anchors[r].narrow(facts[r], grips[r], deviations)
			}
		}))
	}
	logOutside := math.Log(1e-8)
	inner := box(logOutside)
	reach := inner
	if costly {
		reach = min(reach, sloped())
	}
	for _, next := range []float64{1e-20, 1e-60, 1e-290} {
		if !(reach < min(whole, 1e4)) || pr.cancelled() || !(box(math.Log(next)) < max(0.1*math.Exp(-logOutside/2), 3*inner)) {
			return whole
		}
		logOutside = math.Log(next)
	}
	return reach
}

// costlyPoint is the work of one evaluation above which a search takes many milliseconds.
const costlyPoint = 50

// tameReach is the reach below which nothing can hide from a run of 10,000, nor much from a shorter one.
const tameReach = 100
