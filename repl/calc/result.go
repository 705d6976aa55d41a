package calc

import (
	"maps"
	"slices"

	"montecalc/repl/render"
	"montecalc/repl/session"
	"montecalc/sampler"
)

// A Result is one answer. A statement may have several, as a loop or a list of quantiles does.
type Result struct {
	File  string // empty unless the statement is in a loaded file
	Line  int
	Input string
	Loop  map[string]float64 // the variables of the loops around it

	// Value is the result of plain arithmetic: a number, a vector, or a matrix by rows.
	Value []float64
	// Columns is the width of a matrix, and otherwise 0.
	Columns int
	// Estimate is the result of a query.
	Estimate *Estimate
	// Check is the result of a check, and comes with the Value or Estimate behind it.
	Check *Check
	// Text comes from help, vars, save or a plot.
	Text string
}

// An Estimate is the answer to a query. A number that does not apply is NaN.
type Estimate struct {
	Label string // tells apart the results of one statement
	// Value is NaN if the verdict allows no estimate. SampleMean is what the run gave in any case.
	Value, SampleMean float64
	SE                float64
	Interval          [2]float64
	Level             float64

	// Verdict is ok, ok-in-practice, inconclusive, unreliable, infinite-variance, not-integrable or undefined.
	Verdict        string
	Reason, Remedy string
	// Strictly is the verdict that a cause out of any run's reach would give, or empty.
	Strictly string
	// Proved says that an ok rests on a proof, and not on a search.
	Proved bool

	N      int64
	Method string
	Seed   uint64
	// Stopped says why the run ended short of what was asked, if it did.
	Stopped    string
	Replicates []float64
	Reference  *Reference
}

// A Reference is a value found without sampling, and a bound on its error.
type Reference struct {
	Value, Error float64
	Improper     bool // the integral converges only conditionally
}

// A Check is the ruling on a claimed value.
type Check struct {
	Result  string // pass, fail or undecided
	Claimed float64
	Digits  int      // how many were confirmed
	Slips   []string // the likely mistakes behind a failure
}

func appendResults(results []Result, out session.Outcome, loop map[string]float64) []Result {
	if out.Table != nil {
		for _, row := range out.Table.Rows {
			for _, cell := range row.Cells {
				results = appendResults(results, cell.Outcome, maps.Collect(out.Table.Step(row)))
			}
		}
		return results
	}
	if out.Echo != nil {
		return results
	}
	add := func(r Result) {
		span := out.Statement.Span
		r.File, r.Input, r.Loop = span.Source.File, span.Text(), loop
		r.Line, _ = span.Position()
		results = append(results, r)
	}
	if out.Value != nil {
		add(Result{Value: slices.Clone(out.Value.Values), Columns: out.Value.Columns})
	}
	for _, r := range out.Results {
		add(Result{Estimate: newEstimate(r)})
	}
	for _, c := range out.Checks {
		check := &Check{c.Ruling.String(), c.Claim.Value, c.Digits, c.Slips}
		if c.Truth.Estimate != nil {
			add(Result{Check: check, Estimate: newEstimate(*c.Truth.Estimate)})
		} else {
			add(Result{Check: check, Value: []float64{c.Truth.Value}})
		}
	}
	if text := render.PlainText(out); text != "" {
		add(Result{Text: text})
	}
	return results
}

func newEstimate(r sampler.Result) *Estimate {
	e := &Estimate{
		Label: r.Label, Value: r.Estimate, SampleMean: r.Raw, SE: r.SE, Interval: r.Interval, Level: r.Level,
		Verdict: r.VerdictName(), Reason: render.Reason(r), Remedy: r.Remedy, Strictly: render.Strictly(r), Proved: r.IsProved(),
		N: r.N, Method: r.Method, Seed: r.Seed, Stopped: r.Stopped, Replicates: slices.Clone(r.Replicates),
	}
	if ref := r.Reference; ref != nil {
		e.Reference = &Reference{ref.Value, ref.Error, ref.Improper}
	}
	return e
}
