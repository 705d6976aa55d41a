// Package graph builds the expression graph of one statement: scalar terms, and
// vectors of them. It knows the operations, but nothing of names, laws or queries.
package graph

import (
	"math"

	"montecalc/builtins"
	"montecalc/lang/internal/bytecode"
	"montecalc/lang/internal/report"
	"montecalc/lang/internal/ties"
	"montecalc/lang/syntax"
)

// A Builder makes terms, and stops a statement that grows too big.
type Builder struct {
	*report.Site
	// RoundAsR leaves ties to floating point, as R does.
	RoundAsR bool

	operations, steps int
	folding           int // how many calls of BuiltIn are open
	evaluator         bytecode.Evaluator
	ties              *ties.Decider
	typicals          map[*Term]float64
	requirements      map[string]*builtins.Op // by their complaints
}

// NewBuilder returns a builder whose errors point into root.
func NewBuilder(root *syntax.Node) *Builder {
	return &Builder{Site: report.At(root), ties: ties.New(newTerm), typicals: map[*Term]float64{}, requirements: map[string]*builtins.Op{}}
}

// The limits on what a statement may grow to.
const (
	MaxLength     = 10_000
	MaxOperations = 1_000_000
	// maxSteps bounds the work, for definitions that double without making operations.
	maxSteps = 4 * MaxOperations
)

// What other work costs in steps, of which a node of an expression takes one.
const (
	elementsInStep  = 8 // for a pass that only reads or copies a vector
	stepsToEvaluate = 12
)

// Spend counts work. The next step stops the statement if it has been too much.
func (b *Builder) Spend(steps int) { b.steps += steps }

// SpendOnPass counts a pass that only reads or copies so many elements.
func (b *Builder) SpendOnPass(elements int) { b.steps += elements / elementsInStep }

// Step counts the work of one node of an expression.
func (b *Builder) Step() {
	if b.steps++; b.steps > maxSteps {
		b.tooBig()
	}
}

// Count counts t, which is a new term, against the limit, and returns it.
func (b *Builder) Count(t *Term) *Term {
	if b.operations++; b.operations > MaxOperations {
		b.tooBig()
	}
	return t
}

// Unlimit lifts the limit on operations, for a part of a statement that has passed it already.
func (b *Builder) Unlimit() { b.operations = math.MinInt32 }

// Size is how many operations have been made.
func (b *Builder) Size() int { return b.operations }

func (b *Builder) tooBig() {
	b.Fail(syntax.Errorf(b.Root.Span, "this is too big: written out in full, it has more than a million operations"))
}
