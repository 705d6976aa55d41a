package sampler

import (
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
)

// LawOf returns the law of a model's value if that is one input with a fixed
// law, or such an input shifted and scaled. Otherwise it returns nil.
func LawOf(model *program.Program, value program.Ref) family.Law {
	in := model.Code[value]
	if in.Kind == program.Draw {
		return in.Input.Source.Law
	}
	varies := func(r program.Ref) bool { return model.Code[r].Kind != program.Const }
	inner := slices.IndexFunc(in.Args, varies)
	if in.Kind != program.Apply || slices.ContainsFunc(in.Args[inner+1:], varies) {
		return nil
	}
	shift, factor, c := 0.0, 1.0, model.Code[in.Args[len(in.Args)-1-inner]].Value
	switch {
	case in.Op == builtins.Neg:
		factor = -1
	case in.Op == builtins.Add:
		shift = c
	case in.Op == builtins.Sub && inner == 0:
		shift = -c
	case in.Op == builtins.Sub:
		shift, factor = c, -1
	case in.Op == builtins.Mul:
		factor = c
	case in.Op == builtins.Div && inner == 0:
		factor = 1 / c
	default:
		return nil
	}
	law := LawOf(model, in.Args[inner])
	if law == nil || factor == 0 || !scalar.Finite(shift) || !scalar.Finite(factor) {
		return nil
	}
	return family.Affine(law, shift, factor)
}
