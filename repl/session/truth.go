package session

import (
	"cmp"
	"context"
	"math"
	"slices"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

// A Basis is how a value came to be known.
type Basis int

// The bases, from the best.
const (
	Arithmetic Basis = iota
	Quadrature
	Sampling
)

// Known is what a check found out about one of its sides.
type Known struct {
	Value float64 // NaN if there is none
	Basis Basis
	// Estimate is the run behind it, unless it is plain arithmetic.
	Estimate *sampler.Result
}

// A finding is a value with bounds that hold all but surely. They are NaN if none can be trusted.
type finding struct {
	Known
	lo, hi float64
	// boundOnly says that the bounds hold, though the run was too short for an estimate.
	boundOnly bool
}

const (
	// Arithmetic and special functions are taken to be good to this many digits.
	arithmeticDigits = 13
	rounding         = 1e-13
	firstDraws       = 100_000
	fewestDraws      = 10_000
)

func (f finding) bounded() bool           { return f.lo <= f.hi }
func (f finding) width() float64          { return f.hi - f.lo }
func (f finding) overlaps(g finding) bool { return f.lo <= g.hi && g.lo <= f.hi }
func (f finding) holds(x float64) bool    { return f.lo <= x && x <= f.hi }

// whole reports whether it is a count small enough for rounding not to have changed it.
func (f finding) whole() bool {
	return f.Basis == Arithmetic && f.Value == math.Floor(f.Value) && f.Value != 0 && math.Abs(f.Value) <= 1<<53
}

// spread is the standard deviation of one draw.
func (f finding) spread() float64 {
	if f.Estimate == nil {
		return math.NaN()
	}
	return math.Sqrt(f.Estimate.DrawVariance)
}

// missing reports whether the value was found not to exist.
func (f finding) missing() bool {
	return math.IsNaN(f.Value) && (f.Estimate == nil || f.Estimate.Verdict >= diagnose.NotIntegrable)
}

// improvesOn distrusts a method that contradicts plain sampling, since its narrow interval may have missed the mass.
func (f finding) improvesOn(old finding) bool {
	switch {
	case old.Basis != Sampling:
		return false
	case !old.bounded() || f.missing():
		return true
	}
	return f.width() <= old.width() && (f.overlaps(old) || f.Estimate.Method == "plain")
}

func around(k Known, reach float64) finding {
	if math.IsInf(k.Value, 0) {
		return finding{Known: k, lo: k.Value, hi: k.Value}
	}
	reach += rounding * math.Abs(k.Value)
	return finding{Known: k, lo: k.Value - reach, hi: k.Value + reach}
}

// A side is an expression of a check, and the best that is known of its values.
type side struct {
	session  *Session
	st       *syntax.Statement
	request  request
	findings []finding
	looks    uint64
	// first holds the results of the first look, which is a plain run of firstN draws.
	first  []sampler.Result
	firstN int64
}

// side compiles st, which is one side of a check. Only plain arithmetic has findings yet.
func (s *Session) side(st *syntax.Statement) (*side, error) {
	r, err := s.request(st)
	if err != nil {
		return nil, err
	}
	d := &side{session: s, st: st, request: r, firstN: firstDraws}
	if r.Plan.Exact() {
		for i, v := range r.Plan.Values {
			d.findings = append(d.findings, around(Known{Value: v}, r.Plan.RoundingAt(i)))
		}
	}
	return d, nil
}

// improvable reports whether more sampling would tell more.
func (d *side) improvable() bool {
	return len(d.request.Plan.Statistics) > 0 && slices.ContainsFunc(d.findings, func(f finding) bool { return f.Basis == Sampling && !f.missing() })
}

// look samples afresh and keeps whatever is known better. The first look is
// short and plain, and asks for a reference. A later one does the work given.
func (d *side) look(ctx context.Context, allowed work) error {
	first := d.findings == nil
	r := d.request
	r.Seed, d.looks = r.Seed+d.looks, d.looks+1
	r.N = d.firstN
	if r.NoReference = !first; !first {
		d.plan(&r.Options, allowed)
	}
	results, err := d.session.estimate(ctx, r)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	if first {
		d.first = results
	}
	for i := range results {
		results[i].Stopped = ""
		f := d.read(&results[i])
		if first {
			d.findings = append(d.findings, f)
		} else if f.improvesOn(d.findings[i]) {
			d.findings[i] = f
		}
	}
	return nil
}

// plan chooses the method and the size of a later look.
func (d *side) plan(o *sampler.Options, allowed work) {
	const gain = 1000 // how much narrower an interval auto aims for, if the work allows
	o.Method = cmp.Or(o.Method, d.nextMethod())
	o.N = int64(min(max(allowed/workPerDraw(d.request.Plan, o.Method), fewestDraws), sampler.MaxN))
	if o.Method != "auto" {
		return
	}
	o.N, o.MostN, o.RTol = 0, o.N, 1.0/gain
	for _, f := range d.findings {
		if f.Basis == Sampling && f.width() > 0 && !f.boundOnly {
			o.Tol, o.RTol = min(cmp.Or(o.Tol, math.Inf(1)), f.width()/gain), 0
		}
	}
}

// nextMethod gives the other methods one look, the third, and then keeps to the method that did best, if it can serve.
func (d *side) nextMethod() string {
	best := d.findings[0].Estimate.Method
	canServe := slices.Contains(methodNames(), best) && !slices.ContainsFunc(d.findings, func(f finding) bool {
		return f.Estimate.Method != best || f.boundOnly || !f.bounded()
	})
	if d.looks == 3 || !canServe {
		return "auto"
	}
	return best
}

func (d *side) read(r *sampler.Result) finding {
	if ref := r.Reference; ref != nil && (r.Verdict < diagnose.NotIntegrable || ref.Improper && d.session.isIntegral(d.st, d.request.Plan)) {
		return around(Known{ref.Value, Quadrature, r}, 2*ref.Error)
	}
	f := finding{Known{r.Estimate, Sampling, r}, r.Interval[0], r.Interval[1], r.Verdict == diagnose.Unreliable}
	if r.Verdict == diagnose.Inconclusive {
		f.lo, f.hi = math.NaN(), math.NaN()
	}
	margin := rounding * max(math.Abs(f.lo), math.Abs(f.hi))
	if r.Method != "plain" || r.Verdict == diagnose.InfiniteVariance { // their intervals are less exact so far out
		margin += f.width() / 2
	}
	f.lo, f.hi = f.lo-margin, f.hi+margin
	return f
}

// rootsOf returns the expressions that a query is made of.
func rootsOf(st *syntax.Statement) []*syntax.Node {
	roots := []*syntax.Node{st.Expr}
	for _, b := range st.Bindings {
		roots = append(roots, b.Law)
	}
	return roots
}

// calls reports whether the side uses any of these functions.
func (d *side) calls(names ...string) (found bool) {
	d.session.scope.Walk(func(n *syntax.Node) { found = found || n.Kind == syntax.Call && slices.Contains(names, n.Name) }, d.st.Expr)
	return found
}

// isIntegral reports whether a statement's queries are all integrals, which may be improper. An expectation may not.
func (s *Session) isIntegral(st *syntax.Statement, plan *lang.Plan) bool {
	integrals := map[syntax.Span]bool{}
	s.scope.Walk(func(n *syntax.Node) {
		if n.Kind == syntax.Call && n.Name == "integrate" {
			integrals[n.Span] = true
		}
	}, st.Expr)
	return !slices.ContainsFunc(plan.Statistics, func(s lang.Statistic) bool { return !integrals[s.Span] })
}
