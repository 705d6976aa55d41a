package dist

import (
	"sync"

	"montecalc/builtins/family"
	"montecalc/lang/internal/graph"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// A Drawing is the variable that new inputs belong to.
type Drawing struct {
	Name  string
	Trait uint64
}

// asInput makes the fixed law l one input of the model, drawn by its own sampler.
func asInput(l *Law) *Law {
	source := &program.Source{Law: l.Fixed, LogDensity: densityProgram(0, func(b *Builder, x []*term) *term {
		return b.smoothLogDensity(l, x[0])
	})}
	if source.R = l.r; l.r != nil {
		for _, p := range l.params {
			source.Params = append(source.Params, []float64{p.Value})
		}
	}
	support := l.Fixed.Support()
	l.draw = func(b *Builder) *term {
		b.fixedLaws[source] = l
		t := b.input(source)
		t.Traits |= graph.TraitsOf(l.params...)
		if support.Kind == family.Integers && support.Lo.At >= 0 && support.Hi.At <= 1 {
			t.Traits |= graph.Condition
		}
		return t
	}
	return l
}

// densityProgram compiles, on first use, a function of a point and some parameters.
func densityProgram(params int, logDensity func(b *Builder, x []*term) *term) func() *program.Program {
	return sync.OnceValue(func() *program.Program {
		b := NewBuilder(graph.NewBuilder(&syntax.Node{}))
		b.Unlimit()
		x := make([]*term, 1+params)
		for i := range x {
			x[i] = graph.Parameter(i, graph.Abscissa)
		}
		return b.Lift(logDensity(b, x))
	})
}

func (b *Builder) input(source *program.Source, params ...*term) *term {
	t := b.Count(&term{
		Kind:   program.Draw,
		Input:  &program.Input{Name: b.drawing.Name, Source: source, Integrated: b.drawing.Trait&graph.Random == 0},
		Args:   params,
		Traits: b.drawing.Trait | graph.TraitsOf(params...),
	})
	if b.RStream {
		b.RInputs = append(b.RInputs, RInput{RVariable{VariableName(b.drawing.Name), b.drawing.Trait != graph.Random}, t})
	}
	return t
}

func (b *Builder) drawAs(d Drawing, l *Law) *term {
	if b.RStream && l.r == nil {
		b.refuseForR(d, l.Fixed == nil && l.with == nil)
	}
	defer func(outer Drawing) { b.drawing = outer }(b.drawing)
	b.drawing = d
	return l.draw(b)
}

// DrawVariable draws the elements of the variable that has this name.
func (b *Builder) DrawVariable(name string, from Distribution, length int, isVector bool) value {
	if from.Joint != nil {
		defer func(outer Drawing) { b.drawing = outer }(b.drawing)
		if b.drawing = (Drawing{name, graph.Random}); b.RStream {
			b.refuseForR(b.drawing, false)
		}
		return graph.Vector(from.Joint.draw(b))
	}
	v := value{Terms: make([]*term, length), Shape: graph.Shape{Vector: isVector}}
	for i := range v.Terms {
		v.Terms[i] = b.drawAs(Drawing{v.ElementName(name, i), graph.Random}, from.At(i))
	}
	return v
}

func (b *Builder) drawElement(i int, l *Law) *term {
	return b.drawAs(Drawing{graph.Shape{Vector: true}.ElementName(b.drawing.Name, i), b.drawing.Trait}, l)
}

// familyOf returns the named family that t is a draw from, or nil.
func (b *Builder) familyOf(t *term) *family.Family {
	if t.Kind != program.Draw {
		return nil
	}
	if l := b.fixedLaws[t.Input.Source]; l != nil {
		return l.named
	}
	return t.Input.Source.Family
}
