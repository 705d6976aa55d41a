package diagnose

import (
	"math"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/lang/program"
	"montecalc/sampler/explore"
)

// Ranges alone say that a walk of 1,000 normal steps may reach 7,000. But a function of the normal
// scores whose gradient is never longer than L has the tails of a normal with sd L, however many
// inputs it has (the Gaussian concentration inequality). So bounds on slopes narrow the ranges, and
// they bound the mass that a run can miss.

// isCostly reports whether a search of the program would take many milliseconds, so that bounds on slopes are worth their cost.
func isCostly(e *explore.Explorer) bool {
	steps := 50
	if len(e.Inputs) == 1 {
		steps = 1000
	}
	return e.Probe().PointWork > steps*explore.StepWork && e.PilotPoint(meanPoints-1) != nil
}

// tameReach returns the reach within which there is no search. Where one is costly, it is enough that nothing can hide from a run of the usual size.
func tameReach(e *explore.Explorer) float64 {
	if isCostly(e) {
		return 3 * explore.TameReach
	}
	return explore.TameReach
}

// reachOf returns how far a range goes from the integrand's centre, in units of its spread.
func reachOf(e *explore.Explorer, f bounds.Fact) float64 {
	centre := e.Centre.Float()
	return max(f.Hi-centre, centre-f.Lo) / math.Exp(e.LogSpread)
}

func wholeReach(e *explore.Explorer) float64 { return reachOf(e, *e.Fact()) }

// provedReach returns how far from its centre the integrand can go, in units of its spread, for all that
// a sample could notice. That is its range over a box that holds all but 1e-8 of the probability, provided that
// in wider boxes the range grows too slowly to add to the variance. Otherwise it is the whole range.
func provedReach(e *explore.Explorer) (reach float64, bySlopes bool) {
	// A reach beyond useless proves nothing about a run of any usual size.
	const useless = 1e4
	whole := wholeReach(e)
	if !(whole > explore.TameReach) {
		return whole, false
	}
	var c *concentration
	// A slope hides no more from a run than a jump of half its size.
	slopeReach := func() float64 { return c.slopes[e.Outputs[0]].slope / 2 / math.Exp(e.LogSpread) }
	if isCostly(e) {
		c = &concentration{Model: e.Model, slopes: make([]slopeBound, len(e.Code))}
		for r := range program.Ref(len(e.Code)) {
			c.slopes[r] = c.boundAt(r, explore.MaxScore, &e.Facts[r], e.Facts)
		}
		if whole = min(whole, slopeReach()); !(whole > explore.TameReach) {
			return whole, true
		}
		c.means = pilotMeans(e)
	}
	inBox := func(outside float64) float64 {
		score := min(scoreBeyond(outside/float64(len(e.Inputs))), explore.MaxScore)
		if c == nil {
			return reachOf(e, e.Prove(score, nil)[e.Outputs[0]])
		}
		return reachOf(e, c.prove(score, scoreBeyond(outside/float64(len(e.Code))))[e.Outputs[0]])
	}
	outside := 1e-8
	inner := inBox(outside)
	if reach = inner; c != nil {
		reach = min(reach, slopeReach())
	}
	// Each box leaves out a power of the probability that the last did. A long stride is quick, and a short one proves more.
	const longStride, shortStride, leastOutside = 3, 1.2, 1e-290
	for stride := float64(longStride); outside > leastOutside; {
		if !(reach < min(whole, useless)) || stride < shortStride || e.Probe().Budget.Interrupted() {
			return whole, c != nil
		}
		// The shell between two boxes must add at most a hundredth to the variance, or little beside the inner box.
		if next := max(math.Pow(outside, stride), leastOutside); inBox(next) < max(0.1/math.Sqrt(outside), 3*inner) {
			outside, stride = next, longStride
		} else {
			stride = (1 + stride) / 2
		}
	}
	return reach, c != nil
}

// scoreBeyond returns a normal score that is exceeded in size with at most about this small probability.
func scoreBeyond(p float64) float64 { return math.Sqrt(-2*math.Log(p)) - 0.3 }

// A concentration holds what the inequality needs for each instruction.
type concentration struct {
	*explore.Model
	slopes []slopeBound
	means  []mean
	// last is the latest answer of steepest, since the inputs of a long vector have one law.
	last struct {
		law          *explore.Marginal
		score, slope float64
	}
}

// A slopeBound says how tightly a value is held to its mean. +Inf says nothing.
type slopeBound struct {
	// slope bounds the length of its gradient, and logSlope that of the log of its size.
	slope, logSlope float64
	// subgaussian is the sd of a normal whose tails bound its own. Jumps, which have no slope, still have this.
	subgaussian float64
}

// prove is Model.Prove, with each range cut down to this many standard deviations from its mean.
func (c *concentration) prove(score, deviations float64) []bounds.Fact {
	deviations *= math.Sqrt(1 + 1.0/meanPoints) // the mean is itself estimated
	const rounding = 1e-12
	return c.Prove(score, func(r program.Ref, f bounds.Fact, facts []bounds.Fact) bounds.Fact {
		s, m := c.boundAt(r, score, &f, facts), c.means[r]
		if c.slopes[r] = s; c.Code[r].Kind != program.Apply {
			return f
		}
		if room := deviations*s.subgaussian + rounding*math.Abs(m.value); m.value-room > f.Lo || m.value+room < f.Hi {
			f = f.Within(m.value-room, m.value+room)
		}
		if room := deviations*s.logSlope + rounding; f.Lo > 0 && m.log+room < inf {
			f = f.Within(math.Exp(m.log-room), math.Exp(m.log+room))
		}
		return f
	})
}

// boundAt returns the bound for an instruction, whose fact is f, from those for its arguments, in a box of this score.
func (c *concentration) boundAt(r program.Ref, score float64, f *bounds.Fact, facts []bounds.Fact) slopeBound {
	s := slopeBound{inf, inf, inf}
	switch in := &c.Code[r]; {
	case in.Kind == program.Const:
		return slopeBound{}
	case in.Kind == program.Apply && len(in.Args) > 0:
		x, y := in.Args[0], in.Args[len(in.Args)-1]
		s = chainRule(in.Op, f, &facts[x], &facts[y], c.slopes[x], c.slopes[y])
	case in.Kind == program.Draw && len(in.Args) == 0:
		s.slope = c.steepest(c.InputAt(r).Marginal, score)
	}
	if least := f.Least(); least > 0 {
		s.logSlope = min(s.logSlope, s.slope/least)
		s.slope = min(s.slope, scaled(s.logSlope, f.Size()))
	} else {
		s.logSlope = inf
	}
	s.subgaussian = min(s.subgaussian, s.slope, f.Hi/2-f.Lo/2) // the last is Hoeffding's lemma
	return s
}

// chainRule gives the bound for f = op(x, y), or op(x) if they are the same.
func chainRule(op *builtins.Op, f, x, y *bounds.Fact, sx, sy slopeBound) slopeBound {
	join := func(a, b float64) float64 {
		if bounds.Independent(*x, *y) {
			return math.Hypot(a, b)
		}
		return a + b
	}
	s := slopeBound{inf, inf, inf}
	switch op {
	case builtins.Neg:
		return sx
	case builtins.Abs:
		s.slope, s.logSlope = sx.slope, sx.logSlope
	case builtins.Add, builtins.Sub:
		s.slope, s.subgaussian = join(sx.slope, sy.slope), join(sx.subgaussian, sy.subgaussian)
	case builtins.Min, builtins.Max:
		s.slope, s.logSlope = max(sx.slope, sy.slope), max(sx.logSlope, sy.logSlope)
	case builtins.Mul, builtins.Div:
		// These bound the derivatives by x and by y.
		byX, byY := y.Size(), x.Size()
		if op == builtins.Div {
			byX = 1 / y.Least()
			byY = scaled(byY, byX*byX)
		}
		s.slope, s.logSlope = join(scaled(sx.slope, byX), scaled(sy.slope, byY)), join(sx.logSlope, sy.logSlope)
		if y.Constant() || x.Constant() && op == builtins.Mul {
			s.subgaussian = scaled(sx.subgaussian, byX) + scaled(sy.subgaussian, byY)
		}
	case builtins.Exp:
		s.slope, s.logSlope = scaled(sx.slope, f.Hi), sx.slope
	case builtins.Log:
		s.slope = sx.logSlope
	case builtins.Sqrt:
		s.logSlope = sx.logSlope / 2
	case builtins.Pow:
		if k := y.Lo; y.Constant() {
			if s.logSlope = scaled(sx.logSlope, math.Abs(k)); k >= 1 {
				s.slope = scaled(sx.slope, k*math.Pow(x.Size(), k-1))
			}
		}
	default:
		if op.Gentle {
			s.slope = sx.slope
		}
	}
	return s
}

// scaled multiplies two bounds, where an infinity stands for a large number.
func scaled(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return a * b
}

// steepest returns the largest slope of a quantile against the normal score, out to this score.
func (c *concentration) steepest(m *explore.Marginal, score float64) float64 {
	if m.Support.Kind != family.Continuous {
		return inf
	}
	if c.last.law != m || c.last.score != score {
		c.last.law, c.last.score, c.last.slope = m, score, 0
		for z := 0.0; z < score; {
			next := min(z+max(0.5, math.Floor(z)/4), explore.MaxScore)
			rise := max(m.Knot(next)-m.Knot(z), m.Knot(-z)-m.Knot(-next))
			c.last.slope, z = max(c.last.slope, rise/(next-z)), next
		}
	}
	if math.IsNaN(c.last.slope) {
		return inf
	}
	return c.last.slope
}

// A mean is that of a value, and of the log of its size, over a few points of the pilot. It is NaN if rounding spoils it.
type mean struct{ value, log float64 }

const meanPoints = 4

func pilotMeans(e *explore.Explorer) []mean {
	const sixDigits = 1e-6
	means, probe := make([]mean, len(e.Code)), e.Probe()
	for i := range meanPoints {
		probe.PlaceNear(e.PilotPoint(i))
		for r, v := range probe.Values {
			m := &means[r]
			if m.value, m.log = m.value+v.Float()/meanPoints, m.log+v.Log()/meanPoints; v.Err() > sixDigits {
				*m = mean{math.NaN(), math.NaN()}
			}
		}
	}
	return means
}
