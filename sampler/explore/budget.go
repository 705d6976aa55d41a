package explore

import "context"

// A Budget counts work, in units of about a nanosecond. Searches are limited by that count
// and never by the clock, so what they find depends on nothing but the program and the seed.
type Budget struct {
	Spent int
	ctx   context.Context
	limit int
}

// NewBudget returns a budget that is exhausted after this much work, or when ctx ends.
func NewBudget(ctx context.Context, limit int) *Budget { return &Budget{ctx: ctx, limit: limit} }

// Interrupted reports whether the context has ended.
func (b *Budget) Interrupted() bool { return b.ctx.Err() != nil }

// Exhausted reports whether all searching must end.
func (b *Budget) Exhausted() bool { return b.Spent > b.limit || b.Interrupted() }

// Allow returns a test for the end of one search, which may take this much work from now on.
func (b *Budget) Allow(work int) (over func() bool) {
	limit := b.Spent + work
	return func() bool { return b.Spent > limit || b.Exhausted() }
}

// The work of the steps that most searches are made of.
const (
	// StepWork is that of one simple operation in wide arithmetic.
	StepWork = 15
	// quantileWork is that of inverting a distribution function.
	quantileWork = 1000
)
