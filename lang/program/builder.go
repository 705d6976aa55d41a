package program

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"

	"montecalc/builtins"
)

// A Builder assembles a program, merging equal instructions and folding constants.
// The zero value is ready to use.
type Builder struct {
	code      []Instr
	variables []Variable
	// index is an open-addressed hash table of the instructions, made on first use.
	// It is far smaller and faster than a map, which counts in a program of a million.
	index []slot
}

// A slot holds an instruction's hash and one more than its Ref, or zeros.
type slot struct {
	hash uint32
	next Ref
}

// Extend returns a builder that starts as a copy of p, in which p's Refs keep their meaning.
func Extend(p *Program) *Builder {
	return &Builder{code: slices.Clip(p.Code), variables: slices.Clip(p.Variables)}
}

// Only returns the part of p that computes these outputs.
func (p *Program) Only(outputs ...Ref) *Program { return Extend(p).Finish(outputs...) }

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
	b.Grow(len(p.Code))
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
// Programs never change, so it may share its instructions with others.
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
	moved, count, last := make([]Ref, len(b.code)), 0, -1
	for i := range used {
		if used[i] {
			moved[i], count, last = Ref(count), count+1, i
		}
	}
	p := &Program{Code: b.code[:count:count]}
	if last >= count {
		p.Code = make([]Instr, 0, count)
		for i, in := range b.code {
			if used[i] {
				in.Args = Translate(in.Args, moved)
				p.Code = append(p.Code, in)
			}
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

// Grow makes room for n more instructions.
func (b *Builder) Grow(n int) {
	b.code = slices.Grow(b.code, n)
	size := 2 * (len(b.code) + n)
	if size <= len(b.index) {
		return
	}
	old := b.index
	b.index = make([]slot, 1<<bits.Len(uint(size)))
	place := func(s slot) { *b.find(s.hash, func(Ref) bool { return false }) = s }
	if old == nil {
		for i := range b.code {
			place(slot{b.code[i].hash(), Ref(i + 1)})
		}
	}
	for _, s := range old {
		if s.next != 0 {
			place(s)
		}
	}
}

func (b *Builder) add(in Instr) Ref {
	b.Grow(1)
	hash := in.hash()
	s := b.find(hash, func(r Ref) bool { return b.code[r].equals(&in) })
	if s.next == 0 {
		b.code = append(b.code, in)
		*s = slot{hash, Ref(len(b.code))}
	}
	return s.next - 1
}

// find returns the slot of the instruction that matches, or else the empty one where it belongs.
func (b *Builder) find(hash uint32, matches func(Ref) bool) *slot {
	for i := hash; ; i++ {
		if s := &b.index[i&uint32(len(b.index)-1)]; s.next == 0 || s.hash == hash && matches(s.next-1) {
			return s
		}
	}
}

var hashSeed = maphash.MakeSeed()

func (in *Instr) hash() uint32 {
	h := maphash.Comparable(hashSeed, struct {
		op    *builtins.Op
		input *Input
		bits  uint64
	}{in.Op, in.Input, math.Float64bits(in.Value) + uint64(in.Index)})
	for _, a := range in.Args {
		h = bits.RotateLeft64((h^uint64(a))*0x9e3779b97f4a7c15, 32)
	}
	return uint32(h)
}

// equals compares constants by their bits, so that 0 and -0 stay apart.
func (in *Instr) equals(other *Instr) bool {
	return in.Kind == other.Kind && in.Op == other.Op && in.Input == other.Input && in.Index == other.Index &&
		math.Float64bits(in.Value) == math.Float64bits(other.Value) && slices.Equal(in.Args, other.Args)
}
