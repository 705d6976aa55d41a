package check

import (
	"context"
	"math"
	"slices"

	"montecalc/lang/syntax"
	"montecalc/sampler"
)

// A variant is the query as someone who made a slip would have worked it out.
type variant struct {
	slip    string
	changes map[*syntax.Node]*syntax.Node
}

const (
	// slipWork keeps the search for a slip from taking longer than the check. One more look at a variant that fits takes confirmWork.
	slipWork    = second
	confirmWork = slipWork / 5
	// mostVariants is where the list ends: one that is so unlikely would need more digits than people type.
	mostVariants = 40
	// mostSlips is as many explanations as are of use to a reader.
	mostSlips = 2
	// coincidence bounds the chance that the kth variant to be tried fits by luck, times k.
	coincidence = 0.045
)

// slips names the mistakes that lead to a wrong claim, by running the query again with each one made.
func (c *checker) slips(ctx context.Context) (names []string) {
	truth, claim := c.truth.enclosures[0], c.claimed(0)
	if claim.Basis != Arithmetic || !truth.bounded() {
		return nil
	}
	misses, left := 0, slipWork
	for _, v := range c.variants() {
		if ctx.Err() != nil || left <= 0 {
			break
		}
		d := c.try(v)
		if d == nil {
			continue
		}
		if d.enclosures == nil {
			left -= examiningWork + firstDraws*workPerDraw(d.request.Plan, sampler.Plain)
			if d.look(ctx, 0) != nil {
				continue
			}
		}
		if f := d.enclosures[0]; !f.bounded() || f.overlaps(truth) { // it changes nothing
			continue
		}
		fits, window := c.fits(claim, d)
		// Wrong answers crowd near the truth and near 0, so a fit must be tight beside the way to both.
		widestWindow := coincidence * min(math.Abs(claim.Value), math.Abs(claim.Value-truth.Value)) / float64(misses+1)
		if fits && d.improvable() && d.look(ctx, confirmWork) == nil {
			left -= confirmWork
			fits, window = c.fits(claim, d)
		}
		if !fits {
			misses++
		} else if window <= widestWindow && !slices.Contains(names, v.slip) {
			if names = append(names, v.slip); len(names) == mostSlips {
				break
			}
		}
	}
	return names
}

// fits reports whether d would explain the claim, and the width of the range of claims that it would explain as well.
func (c *checker) fits(claim claim, d *side) (fits bool, window float64) {
	f := d.enclosures[0]
	if c.runSize > 0 && f.Estimate != nil {
		window = 2*c.runMargin(d.first[0]) + f.width() + 2*claim.unit
		return math.Abs(claim.Value-f.Value) <= window/2, window / 4 // most runs land in a quarter of that
	}
	if ruling, _, _ := claim.judge(f); ruling == Fail || !f.bounded() {
		return false, 0
	}
	window = f.width()
	if claim.unit > 0 && !f.holds(claim.Value) {
		window += 1.5 * claim.unit // the values that round or are cut to the claim
	} else if claim.digits == 1 || claim.whole() && math.Abs(claim.Value) < 10 {
		const roundNumberWindow = 1.0 / 200 // small round numbers are the answer to many questions, so a match counts for two digits only
		window += roundNumberWindow * math.Abs(claim.Value)
	}
	return true, window
}

// try compiles a variant, or returns nil if it makes no sense.
func (c *checker) try(v variant) *side {
	copies := map[*syntax.Node]*syntax.Node{}
	var rewrite func(n *syntax.Node) *syntax.Node
	rewrite = func(n *syntax.Node) *syntax.Node {
		if copies[n] != nil {
			return copies[n]
		}
		changed := *n
		if other := v.changes[n]; other != nil {
			changed = *other
		}
		changed.Args = slices.Clone(changed.Args)
		for i, arg := range changed.Args {
			changed.Args[i] = rewrite(arg)
		}
		copies[n] = &changed
		return &changed
	}

	trial := *c.truth.runner
	trial.Scope, trial.Sampler = trial.Scope.Rewritten(rewrite, c.truth.st.Roots()...), new(sampler.Sampler)
	st := syntax.Statement{Span: c.truth.st.Span, Expr: rewrite(c.truth.st.Expr)}
	for _, b := range c.truth.st.Bindings {
		st.Bindings = append(st.Bindings, syntax.Binding{Targets: b.Targets, Law: rewrite(b.Law)})
	}
	d, err := newSide(&trial, &st)
	if err != nil || d.request.Plan.Count != 1 {
		return nil
	}
	d.request.Seed, d.request.Key = c.truth.request.Seed, ""
	return d
}

// variants lists what to try, the likeliest first. A slip that could be made in several places is tried in all at once, then in each.
func (c *checker) variants() (list []variant) {
	m := model{root: c.truth.st.Expr, lengths: c.truth.runner.Scope.Lengths(c.truth.st.Roots()...)}
	c.truth.runner.Scope.Walk(func(n *syntax.Node) { m.nodes = append(m.nodes, n) }, c.truth.st.Roots()...)
	for _, b := range c.truth.st.Bindings {
		for _, t := range b.Targets {
			m.lengths[b.Law] = t.Length
		}
	}
	for _, kind := range slipKinds {
		var singles []variant
		all := variant{changes: map[*syntax.Node]*syntax.Node{}}
		alike := true
		for _, n := range m.nodes {
			if len(singles) == mostVariants {
				break
			}
			if s := kind(&m, n); s.instead != nil {
				singles = append(singles, variant{s.name, map[*syntax.Node]*syntax.Node{s.at: s.instead}})
				alike = alike && all.changes[s.at] == nil
				all.slip, all.changes[s.at] = s.inGeneral, s.instead
			}
		}
		if len(singles) > 1 && alike && all.slip != "" {
			list = append(list, all)
		}
		list = append(list, singles...)
	}
	return list[:min(len(list), mostVariants)]
}
