package program

import (
	"fmt"
	"math"
	"slices"

	"montecalc/builtins"
)

// A Builder assembles a program, merging equal instructions and folding constants.
// The zero value is ready to use.
type Builder struct {
	code      []Instr
	known     map[key]Ref
	variables []Variable
}

// A key identifies an instruction. Constants compare by bits, so 0 and -0 stay apart.
type key struct {
	kind  Kind
	op    *builtins.Op
	input *Input
	bits  uint64
	args  [3]Ref
	more  string
}

// Extend returns a builder that starts as a copy of p, in which p's Refs keep their meaning.
func Extend(p *Program) *Builder {
	b := &Builder{variables: slices.Clone(p.Variables)}
	for _, in := range p.Code {
		b.add(in)
	}
	return b
}

// Const returns the constant v.
func (b *Builder) Const(v float64) Ref { return b.add(Instr{Kind: Const, Value: v}) }

// Param returns the i-th number supplied by the caller.
func (b *Builder) Param(i int) Ref { return b.add(Instr{Kind: Param, Index: i}) }

// Draw returns the value of an input.
func (b *Builder) Draw(input *Input, params ...Ref) Ref {
	return b.add(Instr{Kind: Draw, Input: input, Args: params})
}

// Weight returns the weight that goes with a draw over an open Range.
func (b *Builder) Weight(draw Ref) Ref { return b.add(Instr{Kind: Weight, Args: []Ref{draw}}) }

// Apply returns op(args...).
func (b *Builder) Apply(op *builtins.Op, args ...Ref) Ref {
	if slices.ContainsFunc(args, func(a Ref) bool { return b.code[a].Kind != Const }) {
		return b.add(Instr{Kind: Apply, Op: op, Args: args})
	}
	values := make([]float64, len(args))
	for i, a := range args {
		values[i] = b.code[a].Value
	}
	return b.Const(op.Scalar(values...))
}

// Name records what the user calls a value.
func (b *Builder) Name(name string, value Ref) {
	b.variables = append(b.variables, Variable{name, value})
}

// Copy adds p's instructions and names, and returns the new Ref for each of
// p's. Where replace returns true, its Ref is used in place of the instruction,
// which it sees with arguments already translated.
func (b *Builder) Copy(p *Program, replace func(old Ref, in Instr) (Ref, bool)) []Ref {
	moved := make([]Ref, len(p.Code))
	for i, in := range p.Code {
		in.Args = Translate(in.Args, moved)
		if r, ok := replace(Ref(i), in); ok {
			moved[i] = r
		} else if in.Kind == Apply {
			moved[i] = b.Apply(in.Op, in.Args...)
		} else {
			moved[i] = b.add(in)
		}
	}
	for _, v := range p.Variables {
		b.Name(v.Name, moved[v.Value])
	}
	return moved
}

// Translate returns moved[r] for each r.
func Translate(refs, moved []Ref) []Ref {
	out := make([]Ref, len(refs))
	for i, r := range refs {
		out[i] = moved[r]
	}
	return out
}

// Finish returns the program for these outputs, without the instructions that
// they do not need. Its Refs are renumbered; the builder stays usable.
func (b *Builder) Finish(outputs ...Ref) *Program {
	used := make([]bool, len(b.code))
	for _, r := range outputs {
		used[r] = true
	}
	for i, in := range slices.Backward(b.code) {
		if used[i] {
			for _, a := range in.Args {
				used[a] = true
			}
		}
	}
	p := &Program{}
	moved := make([]Ref, len(b.code))
	for i, in := range b.code {
		if used[i] {
			moved[i] = Ref(len(p.Code))
			in.Args = Translate(in.Args, moved)
			p.Code = append(p.Code, in)
		}
	}
	p.Outputs = Translate(outputs, moved)
	for _, v := range b.variables {
		if used[v.Value] && b.code[v.Value].Kind != Const {
			p.Variables = append(p.Variables, Variable{v.Name, moved[v.Value]})
		}
	}
	return p
}

func (b *Builder) add(in Instr) Ref {
	k := key{kind: in.Kind, op: in.Op, input: in.Input, bits: math.Float64bits(in.Value) + uint64(in.Index)}
	if n := copy(k.args[:], in.Args); n < len(in.Args) {
		k.more = fmt.Sprint(in.Args[n:])
	}
	r, ok := b.known[k]
	if !ok {
		if b.known == nil {
			b.known = map[key]Ref{}
		}
		r = Ref(len(b.code))
		b.known[k] = r
		b.code = append(b.code, in)
	}
	return r
}
