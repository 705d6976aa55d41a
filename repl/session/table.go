package session

import (
	"iter"
	"math"
)

// A Table holds what came of a loop.
type Table struct {
	// Names are the loops' variables, outer before inner.
	Names []string
	// Rows has one for each step that gave a result.
	Rows []Row
	// Interrupted says that the later steps were not taken.
	Interrupted bool
}

// Step yields the name and value of each loop that a row is inside.
func (t *Table) Step(row Row) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for i, v := range row.Values {
			if !math.IsNaN(v) && !yield(t.Names[i], v) {
				return
			}
		}
	}
}

// A Row holds the results of one step.
type Row struct {
	// Values has one for each of the table's Names: NaN if the step is outside that loop.
	Values []float64
	Cells  []Cell
}

// A Cell is the outcome of one query or check in a loop's body.
type Cell struct {
	// Column counts the body's statements in the order of their first results. A row may lack some.
	Column int
	// Heading is the query as typed, with its options only if another column has the same.
	Heading string
	Outcome
}
