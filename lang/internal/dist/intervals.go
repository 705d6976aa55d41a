package dist

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/lang/program"
)

// An intervals runs a program of one parameter on intervals. It bounds what the machine computes, overflow and underflow included.
type intervals struct {
	program   *program.Program
	evaluator *program.Evaluator[bounds.Fact]
	varying   []program.Ref

	x      bounds.Fact
	gentle bool // so far
}

func newIntervals(p *program.Program) *intervals {
	v := &intervals{program: p}
	v.evaluator = program.NewEvaluator(p, v.step)
	for r, in := range p.Code {
		if in.Kind == program.Const {
			v.evaluator.Values[r] = bounds.Const(in.Value)
		} else {
			v.varying = append(v.varying, program.Ref(r))
		}
	}
	return v
}

// enclose describes the program's output from a to b.
func (v *intervals) enclose(a, b float64) family.Enclosure {
	v.x, v.gentle = bounds.Range(a, b), true
	v.evaluator.Run(v.varying)
	f := v.evaluator.Values[v.program.Outputs[0]]
	return family.Enclosure{Lo: f.Lo, Hi: f.Hi, Gentle: v.gentle}
}

func (v *intervals) step(r program.Ref, args []bounds.Fact) bounds.Fact {
	f := v.x
	if in := &v.program.Code[r]; in.Kind == program.Apply {
		// The rules allow for a true value beyond the range of a float64, which the machine loses.
		switch f = boundsOf(in.Op, args); {
		case f.Size() <= math.SmallestNonzeroFloat64:
			return bounds.Const(0)
		case f.Least() >= math.MaxFloat64:
			return bounds.Const(math.Copysign(math.Inf(1), f.Hi))
		}
		v.gentle = v.gentle && isGentle(in.Op, args, f)
	}
	f.ID, f.Inputs = int32(r)+1, bounds.Only(0)
	return f
}

// boundsOf is op's own rule where that closes in as the arguments do, and otherwise goes by op's values.
func boundsOf(op *builtins.Op, args []bounds.Fact) bounds.Fact {
	f := op.Bounds(args)
	switch {
	case op == builtins.Mod && isWide(bounds.Rounded(math.Floor, bounds.Div(args[0], args[1]))): // it jumps
		return f
	case isWide(f) && isClose(f): // the rule leaves a margin round a value that has saturated, which 1 - tanh(x) would magnify
	case slices.ContainsFunc(args, func(a bounds.Fact) bool { return a.Least() == math.Inf(1) }): // the rule takes that to be finite
	case op.Precise != nil || op.Condition: // the elementary operations all have close rules
		return f
	default:
		centres := make([]bounds.Fact, len(args))
		for i, a := range args {
			centres[i] = bounds.Const(centre(a))
		}
		if isClose(op.Bounds(centres)) {
			return f
		}
	}
	return fromValues(op, args, f)
}

// fromValues narrows f by moving each argument from its centre to its ends. That bounds an
// operation that is monotone, concave or convex there, as a law's cdf and log density mostly are.
func fromValues(op *builtins.Op, args []bounds.Fact, f bounds.Fact) bounds.Fact {
	at := make([]float64, len(args))
	for i, a := range args {
		at[i] = centre(a)
	}
	middle, reach := op.Scalar(at...), 0.0
	for i, a := range args {
		farthest := 0.0
		for _, at[i] = range [...]float64{a.Lo, a.Hi} {
			if !isWide(a) {
				break
			}
			if value := op.Scalar(at...); value != middle {
				farthest = max(farthest, math.Abs(value-middle))
			}
		}
		at[i], reach = centre(a), reach+farthest
	}
	if reach == 0 {
		return bounds.Const(middle)
	}
	return bounds.Range(middle-reach, middle+reach).Within(f.Lo, f.Hi)
}

func centre(f bounds.Fact) float64 { return f.Lo/2 + f.Hi/2 }

func isWide(f bounds.Fact) bool { return f.Lo != f.Hi }

// roundingMargin is more than any rule adds to a range for rounding, relatively.
const roundingMargin = 1e-11

func isClose(f bounds.Fact) bool { return f.Hi-f.Lo <= roundingMargin*f.Least() }

// gentleRatio is the factor by which a function's argument may change while the function stays free of detail. A spike,
// a pole or a kink needs an argument that comes close to 0 beside its other values, as x - c does in exp(-((x - c)/w)^2).
const gentleRatio = 8

// lowDegree is the highest power that is too low to make a spike.
const lowDegree = 8

// isGentle reports whether op, which gave this result, makes no detail that is much narrower than the interval.
func isGentle(op *builtins.Op, args []bounds.Fact, result bounds.Fact) bool {
	x, y := args[0], args[len(args)-1]
	switch {
	case !isWide(result):
		return true
	case op == builtins.Add, op == builtins.Sub, op == builtins.Neg, op == builtins.Mul, op == builtins.Select,
		op == builtins.Div && !isWide(y), op == builtins.Pow && !isWide(y) && y.Whole && y.Lo > 0 && y.Lo <= lowDegree: // these make polynomials
		return true
	case op == builtins.Min, op == builtins.Max:
		return x.Hi <= y.Lo || y.Hi <= x.Lo
	case op.Condition, op.Feature == builtins.Step, result.Size() == math.Inf(1):
		return false
	}
	steep := func(f bounds.Fact) bool { return f.Size() > gentleRatio*f.Least() }
	// Other functions can be steep anywhere, as a high power and a narrow law's cdf are, so their results must be gentle too.
	scaleFree := op == builtins.Exp || op == builtins.Log || op == log1p
	return !slices.ContainsFunc(args, steep) && (scaleFree || !steep(result))
}
