// Package program defines the vector program, the one form of a model that
// the sampler and the diagnostics read, and the machine that runs it in chunks.
//
// A program is a flat list of instructions in which each refers only to
// earlier ones. It has no jumps: both arms of a choice are computed.
package program

import (
	"montecalc/builtins"
	"montecalc/builtins/family"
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
