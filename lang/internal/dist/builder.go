// Package dist turns laws, whose parameters are terms and so may be random, into
// terms: their draws, densities, cdfs and quantiles. It also makes the variables
// of integrals, and the weights that go with those and with proposals.
//
// It reads no expressions and knows no names. Package lang does that, and hands it terms.
package dist

import (
	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/internal/graph"
	"montecalc/lang/program"
)

type (
	term  = graph.Term
	value = graph.Value
)

// A Builder makes the laws of one statement, and keeps track of what is drawn from them.
type Builder struct {
	*graph.Builder
	// RStream asks for inputs that can be drawn as R draws them, and RInputs then lists them in the order made.
	RStream bool
	RInputs []RInput

	drawing   Drawing
	reducing  *family.Family // whose Draw formula is being inlined
	proposed  []proposed
	fixedLaws map[*program.Source]*Law // that have been drawn from

	// These let equal laws, and equal uses of them, share their terms.
	cache     map[string]*Law
	sources   map[*family.Family]*program.Source
	lawOps    map[lawUse]*builtins.Op
	variables map[variableKey]*term
}

// NewBuilder returns a builder that makes its terms with terms.
func NewBuilder(terms *graph.Builder) *Builder {
	return &Builder{
		Builder:   terms,
		fixedLaws: map[*program.Source]*Law{},
		cache:     map[string]*Law{},
		sources:   map[*family.Family]*program.Source{},
		lawOps:    map[lawUse]*builtins.Op{},
		variables: map[variableKey]*term{},
	}
}
