// Package program defines the vector program, the one form of a model that
// the sampler and the diagnostics read. Package machine runs it in chunks.
//
// A program is a flat list of instructions in which each refers only to
// earlier ones. It has no jumps: both arms of a choice are computed.
package program

import (
	"fmt"
	"strings"
	"sync"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/random"
	"montecalc/builtins/rstream"
)

// A Ref is the position of an instruction, and stands for its value.
type Ref int32

// A Kind is a kind of instruction.
type Kind uint8

const (
	Const  Kind = iota // Value
	Apply              // Op(Args...)
	Draw               // a draw of Input; Args are its parameters, if they are random
	Param              // the Index-th number supplied by the caller
	Weight             // one over the density from which Args[0], a draw over an open Range, was taken
)

// An Instr is one instruction.
type Instr struct {
	Kind  Kind
	Op    *builtins.Op
	Args  []Ref
	Value float64
	Input *Input
	Index int
}

// An Input is one source of randomness. Inputs are independent given their parameters.
type Input struct {
	Name   string // the user's variable that it feeds, such as X or Z[3]
	Source *Source
	// Integrated marks a variable of integration.
	Integrated bool
	// In a model for R's stream, Calls is all that R would draw, in order, and Calls[Turn] is this input.
	Calls []Call
	Turn  int
}

// A Call is a call of one of R's random functions, which draws an input whole.
type Call struct {
	Source *Source
	// Params compiles the parameters on first use, from the inputs of earlier calls. It is nil if they are fixed.
	Params func() *Program
}

// A Source is what inputs are drawn from; identically distributed ones share it.
// Exactly one of Law, Family and Range is set.
type Source struct {
	Law    family.Law     // the parameters are fixed
	Family *family.Family // the parameters are the instruction's arguments, drawn by Family.Vary
	// Range is that of a variable of integration with an infinite limit. The
	// sampler replaces such inputs, and their weights, before anything runs.
	Range *Range
	// LogDensity compiles the log density on first use. Its Param 0 is the
	// point, and for a Family the parameters follow.
	LogDensity func() *Program
	// R draws as R does, if it can. A fixed Law has its Params, each of length 1.
	R      *rstream.Sampler
	Params [][]float64

	once    sync.Once
	sampler random.Sampler
}

// Sampler returns the sampler of a fixed Law, building its tables only once.
func (s *Source) Sampler() random.Sampler {
	s.once.Do(func() { s.sampler = s.Law.Sampler() })
	return s.sampler
}

// IsContinuous reports whether the draws are other than whole numbers.
func (s *Source) IsContinuous() bool {
	switch {
	case s.Law != nil:
		return s.Law.Support().Kind != family.Integers
	case s.Family != nil:
		return !s.Family.Discrete
	}
	return true
}

// A Range is (0, inf) or (-inf, inf).
type Range struct{ Lo, Hi float64 }

// A Variable names a value for messages. It is not always an input:
// Y ~ Normal(X, 1) is X plus a standard normal input.
type Variable struct {
	Name  string
	Value Ref
}

// A Program computes its Outputs. No two instructions are equal, none is
// unused, and no Apply has only constant arguments.
type Program struct {
	Code      []Instr
	Outputs   []Ref
	Variables []Variable
}

// Draws returns the Draw instructions in program order, which is the order of a point's coordinates.
func (p *Program) Draws() []Ref {
	var draws []Ref
	for i, in := range p.Code {
		if in.Kind == Draw {
			draws = append(draws, Ref(i))
		}
	}
	return draws
}

// String lists the program, an instruction a line, with constants written in place.
func (p *Program) String() string {
	operands := func(refs []Ref) string {
		var text []string
		for _, r := range refs {
			if p.Code[r].Kind == Const {
				text = append(text, fmt.Sprint(p.Code[r].Value))
			} else {
				text = append(text, fmt.Sprint("v", r))
			}
		}
		return strings.Join(text, ", ")
	}
	var s strings.Builder
	for i, in := range p.Code {
		switch in.Kind {
		case Apply:
			fmt.Fprintf(&s, "v%d = %s(%s)\n", i, in.Op.Name, operands(in.Args))
		case Draw:
			fmt.Fprintf(&s, "v%d = draw %s(%s)\n", i, in.Input.Name, operands(in.Args))
		case Param:
			fmt.Fprintf(&s, "v%d = param %d\n", i, in.Index)
		case Weight:
			fmt.Fprintf(&s, "v%d = weight(%s)\n", i, operands(in.Args))
		}
	}
	return s.String() + "return " + operands(p.Outputs)
}
