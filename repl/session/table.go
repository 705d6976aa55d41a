package session

// A Table holds what came of a loop.
type Table struct {
	// Names are the loops' variables, outer before inner.
	Names []string
	// Rows has one for each step that gave a result.
	Rows []Row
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
	// Heading is the query as typed, or the name that it was given.
	Heading string
	Outcome
}
