// Package check rules on whether a claimed value is right.
//
// Each side of the claim is known by an enclosure: exactly for plain
// arithmetic, by quadrature where there is a reference, and otherwise by
// sampling. Sampling is a group sequential test: up to four looks of growing
// size, which stop as soon as the enclosures settle the ruling.
package check

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"montecalc/lang/syntax"
	"montecalc/repl/query"
	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

// A Ruling is the answer to a check.
type Ruling int

// The rulings, from the best.
const (
	Pass Ruling = iota
	Undecided
	Fail
)

func (r Ruling) String() string { return [...]string{"pass", "undecided", "fail"}[r] }

// A Check is the outcome of checking one value.
type Check struct {
	// Label tells apart the values of a vector.
	Label  string
	Ruling Ruling
	// Digits counts the claim's digits that were confirmed.
	Digits       int
	Truth, Claim Known
	// Typed is the claim as it was typed, if it is a decimal, and TypedDigits counts its digits.
	Typed       string
	TypedDigits int
	// RunSize is the n of a check that asks what a run could have given, and RunError the standard error of such a run.
	RunSize  int64
	RunError float64
	// Impossible says that no run of that size can give the claim, however lucky.
	Impossible bool
	// Why explains a ruling that did not come from comparing two numbers.
	Why string
	// Slips are the likely mistakes that lead to the claim.
	Slips []string
}

const (
	// defaultWork is about as long as someone will wait at a prompt.
	defaultWork = 2 * second
	// checkLevel is that of each look's interval. A check takes at most four looks
	// at each side, so sampling fails a right claim less than once in ten thousand times.
	checkLevel = 0.99999
	// claimSeedOffset gives the claim draws of its own. It is beyond any seed that a look at the truth can take.
	claimSeedOffset = 1 << 32
)

// A checker carries out one check.
type checker struct {
	truth, claim *side
	typed        []*syntax.Node // the claim's elements
	// allowed is the work that the check may do, of which done is behind it and running is the present run's.
	allowed, done, running work

	runSize    int64
	simulated  bool // whether runs of that size have been tried
	replicates [][]float64
}

// Run rules on each value of a check statement. It takes one seed from the runner's sequence.
func Run(ctx context.Context, runner *query.Runner, st *syntax.Statement) ([]Check, error) {
	c, err := newChecker(runner, st)
	if err != nil {
		return nil, err
	}
	checks, err := c.decide(ctx)
	if err != nil {
		return nil, err
	}
	if only := &checks[0]; len(checks) == 1 && only.Ruling == Fail && only.Why == "" {
		only.Slips = c.slips(ctx)
	}
	runner.Advance(c.truth.request)
	return checks, nil
}

// newChecker compiles both sides, with defaults of their own: settings such as n or
// rng=R say how to make an estimate, and have no bearing on what is true.
func newChecker(runner *query.Runner, st *syntax.Statement) (*checker, error) {
	given, err := query.Settings{}.With(runner.Scope, st.Options)
	if err != nil {
		return nil, err
	}
	c := &checker{runSize: given.N, allowed: cmp.Or(work(given.Time), defaultWork)}
	for _, o := range st.Options {
		switch name := o.Name.Text; {
		case name == "tol" || name == "rtol" || name == "reps":
			return nil, syntax.Errorf(o.Name.Span, "check does not take %s", name).
				WithHint("the digits that you type set its tolerance; n= asks whether a run of that size could have given them")
		case name == "method" && c.runSize > 0 && o.Value.Name != sampler.Plain && o.Value.Name != sampler.Auto:
			return nil, syntax.Errorf(o.Value.Span, "with n=, check asks about a plain run").WithHint("leave out n or the method")
		}
	}

	trial := *runner
	trial.Sampler, trial.Defaults = new(sampler.Sampler), query.Settings{GivenSeed: runner.Defaults.GivenSeed}
	trial.Defaults.Level, trial.Defaults.Threads = checkLevel, runner.Defaults.Threads
	if show := runner.Defaults.Progress; show != nil {
		trial.Defaults.Progress = func(p sampler.Progress) {
			p.Done = min(float64((c.done+work(p.Done)*c.running)/c.allowed), 1)
			show(p)
		}
	}
	left, right := splitSides(runner, st)
	if c.truth, err = newSide(&trial, left); err != nil {
		return nil, err
	}
	if c.claim, err = newSide(&trial, right); err != nil {
		return nil, err
	}
	if c.claimIsOnTheLeft() {
		c.truth, c.claim = c.claim, c.truth
	}
	c.truth.firstN = min(max(c.runSize, firstDraws), mostFirstDraws)
	c.claim.request.Seed += claimSeedOffset

	truth, claim := c.truth.request.Plan, c.claim.request.Plan
	switch {
	case claim.Count != 1 && (claim.Count != truth.Count || claim.Columns != truth.Columns):
		return nil, syntax.Errorf(c.claim.st.Expr.Span, "the two sides do not have the same shape").WithHint("claim a value for each element, or one for them all")
	case c.runSize > 0 && (len(truth.Statistics) == 0 || !claim.Exact()):
		return nil, syntax.Errorf(st.Span, "with n=, check needs a query on one side and a number on the other")
	}
	c.typed = c.claim.st.Expr.Elements(claim.Count)
	if given.Level == 0 {
		c.truth.request.Level = 1 - (1-checkLevel)/float64(truth.Count)
	}
	return c, nil
}

// splitSides splits a check into two queries. Each takes the clauses that apply to it.
func splitSides(runner *query.Runner, st *syntax.Statement) (left, right *syntax.Statement) {
	half := func(n *syntax.Node) *syntax.Statement {
		roots, used := []*syntax.Node{n}, map[string]bool{}
		for known := -1; known < len(used); { // the law of one variable may use another
			known = len(used)
			runner.Scope.Walk(func(n *syntax.Node) { used[n.Name] = true }, roots...)
			for _, b := range onlyFor(st.Bindings, used) {
				roots = append(roots, b.Law)
			}
		}
		h := &syntax.Statement{Span: st.Span, Expr: n, Bindings: onlyFor(st.Bindings, used), Proposals: onlyFor(st.Proposals, used)}
		if _, err := runner.Fixed(n, ""); err != nil || len(h.Bindings) > 0 {
			h.Options = slices.DeleteFunc(slices.Clone(st.Options), func(o syntax.Option) bool {
				return slices.Contains([]string{"n", "time", "rng"}, o.Name.Text)
			})
		}
		return h
	}
	left, right = half(st.Expr), half(st.Claim)
	// A law that neither side uses is left for the compiler to refuse.
	if len(left.Bindings)+len(right.Bindings) < len(st.Bindings) {
		left.Bindings = st.Bindings
	}
	if len(left.Proposals)+len(right.Proposals) < len(st.Proposals) {
		left.Proposals = st.Proposals
	}
	return left, right
}

// onlyFor returns the laws of the variables that are used.
func onlyFor(bindings []syntax.Binding, used map[string]bool) (kept []syntax.Binding) {
	for _, b := range bindings {
		b.Targets = slices.DeleteFunc(slices.Clone(b.Targets), func(t syntax.Target) bool { return !used[t.Name.Text] })
		if len(b.Targets) > 0 {
			kept = append(kept, b)
		}
	}
	return kept
}

// claimIsOnTheLeft ranks a typed number above a formula, and that above a query.
func (c *checker) claimIsOnTheLeft() bool {
	rank := func(d *side) int {
		if !d.request.Plan.Exact() {
			return 0
		}
		if slices.ContainsFunc(d.st.Expr.Elements(d.request.Plan.Count), func(n *syntax.Node) bool {
			bare, _ := unsigned(n)
			return bare.Kind == syntax.Number || asTyped(n).unit > 0
		}) {
			return 2
		}
		return 1
	}
	return rank(c.truth) > rank(c.claim)
}

// lookShares are the shares of the work that the looks take. The first is of a fixed size.
// They grow several times over, so that an easy ruling is quick and the last look has most of the draws.
var lookShares = []work{0, 0.02, 0.15, 0.83}

// decide takes longer and longer looks, until every ruling is final or the work is done.
func (c *checker) decide(ctx context.Context) ([]Check, error) {
	checks := make([]Check, c.truth.request.Plan.Count)
	for _, share := range lookShares {
		c.running = share * c.allowed
		if c.truth.improvable() && c.claim.improvable() {
			c.running /= 2
		}
		for _, d := range []*side{c.truth, c.claim} {
			if d.enclosures != nil && !d.improvable() {
				continue
			}
			if err := d.look(ctx, c.running); err != nil {
				return nil, err
			}
			c.done += c.running
		}
		decided := true
		for i := range checks {
			var final bool
			checks[i], final = c.rule(ctx, i)
			decided = decided && final
		}
		if decided || !c.truth.improvable() && !c.claim.improvable() {
			break
		}
	}
	return checks, ctx.Err()
}

func (c *checker) claimed(i int) claim {
	i = min(i, len(c.typed)-1)
	made := claim{enclosure: c.claim.enclosures[i]}
	if made.Basis == Arithmetic {
		made.decimal = asTyped(c.typed[i])
	}
	return made
}

// rule judges value i by what is known so far.
func (c *checker) rule(ctx context.Context, i int) (check Check, final bool) {
	truth, claim := c.truth.enclosures[i], c.claimed(i)
	check = Check{Truth: truth.Known, Claim: claim.Known, TypedDigits: claim.digits}
	if claim.unit > 0 {
		check.Typed = c.typed[min(i, len(c.typed)-1)].Span.Brief()
	}
	if len(c.truth.enclosures) > 1 {
		check.Label = fmt.Sprintf("[%d]", i+1)
		if truth.Estimate != nil {
			check.Label = cmp.Or(truth.Estimate.Label, check.Label)
		}
	}
	switch {
	case truth.missing():
		check.Ruling, check.Why = c.truth.whyMissing(truth, claim.Value)
		return check, true
	case claim.missing():
		check.Ruling, check.Why = c.claim.whyMissing(claim.enclosure, truth.Value)
		check.Truth, check.Claim = check.Claim, check.Truth // so that the verdict is shown
		return check, true
	case c.runSize > 0 && truth.Estimate.Verdict < diagnose.NotIntegrable:
		check.RunSize, check.RunError = c.runSize, c.runError(c.truth.first[i])
		if lo, hi := claim.results(); isPossible(c.truth.request.Plan, i, c.runSize, lo, hi) {
			check.Ruling, final = c.couldGive(ctx, i, claim, truth)
		} else if ruling, digits, final := claim.judge(truth); ruling == Pass { // the true value is right, although no run gives it
			check.Ruling, check.Digits, check.RunSize = Pass, digits, 0
			return check, final
		} else {
			check.Ruling, check.Impossible, final = Fail, true, true
		}
		if truth.bounded() {
			check.Digits = claim.sharedDigits(truth)
		}
		if claim.unit > 0 {
			check.Digits = min(check.Digits, claim.digits)
		}
		return check, final
	}
	check.Ruling, check.Digits, final = claim.judge(truth)
	return check, final
}

// whyMissing rules on a value that does not exist, but is said to equal another.
func (d *side) whyMissing(f enclosure, other float64) (Ruling, string) {
	switch {
	case f.Estimate == nil:
		return Fail, d.st.Expr.Span.Brief() + " is not a number"
	case f.Estimate.Verdict == diagnose.Undefined:
		return Fail, "the value is undefined"
	case math.IsInf(other, 0):
		return Undecided, "there is no finite value, but check cannot tell an infinite one from none at all"
	case len(d.request.Plan.Statistics) == 0 || !d.runner.IsIntegral(d.st, d.request.Plan):
		return Fail, "the value does not exist"
	case d.calls("sin", "cos"):
		return Undecided, "the integral does not converge absolutely, and no improper value was found"
	}
	return Fail, "the integral does not converge"
}
