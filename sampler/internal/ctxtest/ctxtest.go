// Package ctxtest interrupts work at a point that does not depend on the clock.
package ctxtest

import (
	"context"
	"sync/atomic"
	"testing"
)

// EndAfter returns a context that is cancelled once its Err has been called so many times.
func EndAfter(tb testing.TB, polls int64) context.Context {
	ctx, cancel := context.WithCancel(tb.Context())
	return &countdown{Context: ctx, cancel: cancel, limit: polls}
}

type countdown struct {
	context.Context
	cancel context.CancelFunc
	limit  int64
	polls  atomic.Int64
}

func (c *countdown) Err() error {
	if c.polls.Add(1) > c.limit {
		c.cancel()
	}
	return c.Context.Err()
}
