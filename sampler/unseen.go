package sampler

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
)

// allowForUnseen adds to the errors what no n points can rule out, however they
// are spread: a jump that falls between two of them, or a tail beyond them all.
// That is lost in the error of a plain run, but not in that of a better method.
func (s *sample) allowForUnseen() {
	const outlier = 8 // in standard deviations; up to here a tail shows in the sample
	const quantileError = 1e-13
	n := float64(s.n)
	jumps := hasJumps(s.program)
	for i, c := range s.columns {
		if c.report == nil && !c.auxiliary || i == s.weight {
			continue
		}
		sd, unseen := s.moments.standardError(i)*math.Sqrt(float64(s.moments.n)), 0.0
		switch {
		case c.auxiliary || c.event && s.findings == nil && !s.isConstant(i):
			unseen = 3 / n
		case jumps[s.program.Outputs[i]]:
			f := s.finding(c)
			unseen = 4 * min(6*sd, f.Hi-f.Lo) / n
		}
		if !c.auxiliary {
			if hidden := c.finding(n * max(s.crowding, 1)).Hidden; hidden > outlier*sd/n && scalar.Finite(hidden) {
				unseen = max(unseen, hidden)
			}
		}
		s.addError(i, max(unseen/2, quantileError*sd))
	}
}

// hasJumps says of each instruction whether a condition, a rounding or a discrete draw feeds it.
func hasJumps(p *program.Program) []bool {
	jumps := make([]bool, len(p.Code))
	for i, in := range p.Code {
		switch in.Kind {
		case program.Draw:
			jumps[i] = !in.Input.Source.IsContinuous()
		case program.Apply:
			jumps[i] = isJump(in)
		}
		jumps[i] = jumps[i] || slices.ContainsFunc(in.Args, func(a program.Ref) bool { return jumps[a] })
	}
	return jumps
}

func isJump(in program.Instr) bool {
	return in.Kind == program.Apply && (in.Op.Condition || in.Op.Feature == builtins.Step && !slices.Contains([]string{"abs", "min", "max"}, in.Op.Name))
}
