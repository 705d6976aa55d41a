package check

import (
	"cmp"
	"context"
	"math"
	"slices"

	"montecalc/lang/syntax"
	"montecalc/repl/query"
	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

const (
	// firstDraws is enough for a first look to give two digits and a verdict, in a few milliseconds.
	firstDraws = 100_000
	// mostFirstDraws caps a first look that is as long as the run that a check asks about.
	mostFirstDraws = 100 * firstDraws
	// fewestDraws keeps a later look from being too short for any verdict but unreliable.
	fewestDraws = 10_000
	// autoLook is the look that tries other methods: two plain ones settle most checks, and one remains for the best method.
	autoLook = 3
	// referenceSafety widens a reference's error, which is itself only an estimate.
	referenceSafety = 2
)

// A side is an expression of a check, and the best that is known of its values.
type side struct {
	runner     *query.Runner
	st         *syntax.Statement
	request    query.Request
	enclosures []enclosure
	looks      uint64
	// first holds the results of the first look, which is a plain run of firstN draws.
	first  []sampler.Result
	firstN int64
}

// newSide compiles st, which is one side of a check. Only plain arithmetic has enclosures yet.
func newSide(runner *query.Runner, st *syntax.Statement) (*side, error) {
	r, err := runner.Compile(st)
	if err != nil {
		return nil, err
	}
	d := &side{runner: runner, st: st, request: r, firstN: firstDraws}
	if r.Plan.Exact() {
		for i, v := range r.Plan.Values {
			d.enclosures = append(d.enclosures, around(Known{Value: v}, r.Plan.RoundingAt(i)))
		}
	}
	return d, nil
}

// improvable reports whether more sampling would tell more.
func (d *side) improvable() bool {
	return len(d.request.Plan.Statistics) > 0 && slices.ContainsFunc(d.enclosures, func(f enclosure) bool { return f.Basis == Sampling && !f.missing() })
}

// look samples afresh and keeps whatever is known better. The first look is
// short and plain, and asks for a reference. A later one does the work given.
func (d *side) look(ctx context.Context, allowed work) error {
	first := d.enclosures == nil
	r := d.request
	r.Seed, d.looks = r.Seed+d.looks, d.looks+1
	r.N = d.firstN
	if r.NoReference = !first; !first {
		d.plan(&r.Options, allowed)
	}
	results, err := d.runner.Estimate(ctx, r)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	if first {
		d.first = results
	}
	for i := range results {
		results[i].Stopped = ""
		f := d.enclose(&results[i])
		if first {
			d.enclosures = append(d.enclosures, f)
		} else if f.improvesOn(d.enclosures[i]) {
			d.enclosures[i] = f
		}
	}
	return nil
}

// plan chooses the method and the size of a later look.
func (d *side) plan(o *sampler.Options, allowed work) {
	const gain = 1000 // how much narrower an interval auto aims for, if the work allows
	o.Method = cmp.Or(o.Method, d.nextMethod())
	o.N = int64(min(max(allowed/workPerDraw(d.request.Plan, o.Method), fewestDraws), sampler.MaxN))
	if o.Method != sampler.Auto {
		return
	}
	o.N, o.MostN, o.RTol = 0, o.N, 1.0/gain
	for _, f := range d.enclosures {
		if f.Basis == Sampling && f.width() > 0 && !f.boundOnly {
			o.Tol, o.RTol = min(cmp.Or(o.Tol, math.Inf(1)), f.width()/gain), 0
		}
	}
}

// nextMethod gives the other methods one look, and then keeps to the method that did best, if it can serve.
func (d *side) nextMethod() string {
	best := d.enclosures[0].Estimate.Method
	canServe := slices.Contains(query.MethodNames(), best) && !slices.ContainsFunc(d.enclosures, func(f enclosure) bool {
		return f.Estimate.Method != best || f.boundOnly || !f.bounded()
	})
	if d.looks == autoLook || !canServe {
		return sampler.Auto
	}
	return best
}

// enclose reads a result, by its reference value if it has one that applies.
func (d *side) enclose(r *sampler.Result) enclosure {
	if ref := r.Reference; ref != nil && (r.Verdict < diagnose.NotIntegrable || ref.Improper && d.runner.IsIntegral(d.st, d.request.Plan)) {
		return around(Known{ref.Value, Quadrature, r}, referenceSafety*ref.Error)
	}
	f := enclosure{Known{r.Estimate, Sampling, r}, r.Interval[0], r.Interval[1], r.Verdict == diagnose.Unreliable}
	if r.Verdict == diagnose.Inconclusive {
		f.lo, f.hi = math.NaN(), math.NaN()
	}
	margin := rounding * max(math.Abs(f.lo), math.Abs(f.hi))
	if r.Method != sampler.Plain || r.Verdict == diagnose.InfiniteVariance { // their intervals are less exact so far out
		margin += f.width() / 2
	}
	f.lo, f.hi = f.lo-margin, f.hi+margin
	return f
}

// calls reports whether the side uses any of these functions.
func (d *side) calls(names ...string) (found bool) {
	d.runner.Scope.Walk(func(n *syntax.Node) { found = found || n.Kind == syntax.Call && slices.Contains(names, n.Name) }, d.st.Expr)
	return found
}
