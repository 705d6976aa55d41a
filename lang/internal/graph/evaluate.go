package graph

import (
	"math"
	"slices"

	"montecalc/builtins/family"
	"montecalc/lang/internal/bytecode"
	"montecalc/lang/program"
)

// Evaluate returns the values of constant terms, from expr's VM.
func (b *Builder) Evaluate(terms ...*Term) []float64 {
	values, compiled, err := b.evaluator.Evaluate(terms...)
	b.Spend(stepsToEvaluate + compiled + len(terms)/elementsInStep)
	if err != nil {
		b.Fail(b.Errorf("cannot evaluate this: %v", err))
	}
	return values
}

// Evaluated replaces the constant ones among terms by their values, so that they are worked out once.
func (b *Builder) Evaluated(terms []*Term) []*Term {
	var constants []*Term
	for _, t := range terms {
		if IsConstant(t) {
			constants = append(constants, t)
		}
	}
	values := b.Evaluate(constants...)
	evaluated := slices.Clone(terms)
	for i, t := range terms {
		if IsConstant(t) {
			evaluated[i] = &Term{Kind: program.Const, Value: values[0], From: t, Traits: t.Traits &^ indicated}
			values = values[1:]
		}
	}
	return evaluated
}

// Typical returns the value of t with every draw at its median, or NaN if t waits for some other value.
func (b *Builder) Typical(t *Term) float64 {
	if t.Kind == program.Const {
		return t.Value
	}
	v, ok := b.typicals[t]
	if ok {
		return v
	}
	args := make([]float64, len(t.Args))
	for i, a := range t.Args {
		args[i] = b.Typical(a)
	}
	switch v = math.NaN(); t.Kind {
	case program.Apply:
		v = t.Op.Scalar(args...)
	case program.Draw:
		law := t.Input.Source.Law
		if f := t.Input.Source.Family; f != nil {
			law, _ = f.New(args)
		}
		if law != nil {
			v = law.Quantile(0.5, family.Tail{})
		}
	}
	b.typicals[t] = v
	return v
}

// Lift returns the vector program that has these outputs.
func (b *Builder) Lift(terms ...*Term) *program.Program {
	p, err := bytecode.Lift(terms...)
	if err != nil {
		b.Fail(b.Errorf("cannot compile this: %v", err))
	}
	return p
}
