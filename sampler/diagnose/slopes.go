package diagnose

import (
	"math"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/lang/program"
)

// Ranges alone say that a walk of 1,000 normal steps may reach 7,000. But a function of the normal
// scores whose gradient is never longer than L has the tails of a normal with sd L, however many
// inputs it has (the Gaussian isoperimetric inequality). So slopes narrow the ranges, and they bound
// the mass that a run can miss.

// A grip says how tightly a value is held to its mean. +Inf says nothing.
type grip struct {
	// slope bounds the length of its gradient, and logSlope that of the log of its size.
	slope, logSlope float64
	// scatter is the sd of a normal whose tails bound its own. Jumps, which have no slope, still have this.
	scatter float64
}

// gripOn returns the grip on an instruction from those on its arguments, in a box of this score where the facts hold.
func (pr *probe) gripOn(r program.Ref, in *input, score float64, facts []bounds.Fact, grips []grip) grip {
	g, f := grip{inf, inf, inf}, &facts[r]
	switch instr := &pr.code[r]; {
	case instr.Kind == program.Const:
		return grip{}
	case instr.Kind == program.Apply && len(instr.Args) > 0:
		x, y := instr.Args[0], instr.Args[len(instr.Args)-1]
		g = applyGrip(instr.Op, f, &facts[x], &facts[y], grips[x], grips[y])
	case instr.Kind == program.Draw && len(in.params) == 0:
		g.slope = in.steepest(score)
	}
	if least := f.Least(); least > 0 {
		g.logSlope = min(g.logSlope, g.slope/least)
		g.slope = min(g.slope, scaled(g.logSlope, f.Size()))
	} else {
		g.logSlope = inf
	}
	g.scatter = min(g.scatter, g.slope, f.Hi/2-f.Lo/2)
	return g
}

// applyGrip is the chain rule for f = op(x, y), or op(x) if they are the same.
func applyGrip(op *builtins.Op, f, x, y *bounds.Fact, gx, gy grip) grip {
	join := func(a, b float64) float64 {
		if bounds.Independent(*x, *y) {
			return math.Hypot(a, b)
		}
		return a + b
	}
	g := grip{inf, inf, inf}
	switch op {
	case builtins.Neg:
		return gx
	case builtins.Abs:
		g.slope, g.logSlope = gx.slope, gx.logSlope
	case builtins.Add, builtins.Sub:
		g.slope, g.scatter = join(gx.slope, gy.slope), join(gx.scatter, gy.scatter)
	case builtins.Min, builtins.Max:
		g.slope, g.logSlope = max(gx.slope, gy.slope), max(gx.logSlope, gy.logSlope)
	case builtins.Mul, builtins.Div:
		// These bound the derivatives by x and by y.
		byX, byY := y.Size(), x.Size()
		if op == builtins.Div {
			byX = 1 / y.Least()
			byY = scaled(byY, byX*byX)
		}
		g.slope, g.logSlope = join(scaled(gx.slope, byX), scaled(gy.slope, byY)), join(gx.logSlope, gy.logSlope)
		if y.Constant() || x.Constant() && op == builtins.Mul {
			g.scatter = scaled(gx.scatter, byX) + scaled(gy.scatter, byY)
		}
	case builtins.Exp:
		g.slope, g.logSlope = scaled(gx.slope, f.Hi), gx.slope
	case builtins.Log:
		g.slope = gx.logSlope
	case builtins.Sqrt:
		g.logSlope = gx.logSlope / 2
	case builtins.Pow:
		if k := y.Lo; y.Constant() {
			if g.logSlope = scaled(gx.logSlope, math.Abs(k)); k >= 1 {
				g.slope = scaled(gx.slope, k*math.Pow(x.Size(), k-1))
			}
		}
	default:
		if gentle[op] {
			g.slope = gx.slope
		}
	}
	return g
}

// gentle holds the functions whose derivative is never larger than 1.
var gentle = map[*builtins.Op]bool{
	builtins.Lookup("sin"): true, builtins.Lookup("cos"): true, builtins.Lookup("atan"): true,
	builtins.Lookup("tanh"): true, builtins.Lookup("asinh"): true,
}

// scaled multiplies two bounds, where an infinity stands for a large number.
func scaled(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return a * b
}

// steepest returns the largest slope of the quantile against the normal score, out to this score.
func (m *marginal) steepest(score float64) float64 {
	if m.support.Kind != family.Continuous {
		return inf
	}
	const last = int(maxScore * knotsPerUnit)
	slope := 0.0
	for k := 0; float64(k) < score*knotsPerUnit && k < last; {
		next := min(k+max(knotsPerUnit/2, k/4), last)
		rise := max(m.knot(next)-m.knot(k), m.knot(-k)-m.knot(-next))
		if !(rise < inf) {
			return inf
		}
		slope, k = max(slope, rise*knotsPerUnit/float64(next-k)), next
	}
	return slope
}

// gripEverywhere fills in the grips that need no box.
func (pr *probe) gripEverywhere(grips []grip) {
	inputs := pr.inputs
	for _, r := range pr.refs {
		var in *input
		if pr.code[r].Kind == program.Draw {
			in, inputs = inputs[0], inputs[1:]
		}
		grips[r] = pr.gripOn(r, in, maxScore, pr.facts, grips)
	}
}

// An anchor is the mean of a value, and of the log of its size, over a few points of the pilot.
type anchor struct{ mean, meanLog float64 }

const anchorPoints = 4

func (pr *probe) anchors() []anchor {
	anchors := make([]anchor, len(pr.code))
	for _, p := range pr.pilot[:anchorPoints] {
		pr.place(p.z)
		for _, r := range pr.refs {
			a, v := &anchors[r], pr.values[r]
			if a.mean, a.meanLog = a.mean+v.Float()/anchorPoints, a.meanLog+v.Log()/anchorPoints; v.Err() > 1e-6 {
				*a = anchor{math.NaN(), math.NaN()}
			}
		}
	}
	return anchors
}

// narrow cuts a fact down to what lies within this many standard deviations of the anchor.
func (a anchor) narrow(f bounds.Fact, g grip, deviations float64) bounds.Fact {
	deviations *= math.Sqrt(1 + 1.0/anchorPoints) // the anchor is itself random
	if room := deviations*g.scatter + 1e-12*math.Abs(a.mean); a.mean-room > f.Lo || a.mean+room < f.Hi {
		f = f.Within(a.mean-room, a.mean+room)
	}
	if room := deviations*g.logSlope + 1e-12; f.Lo > 0 && a.meanLog+room < inf {
		f = f.Within(math.Exp(a.meanLog-room), math.Exp(a.meanLog+room))
	}
	return f
}
