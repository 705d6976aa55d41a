package session

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

// A kept estimate is saved as m = 1.4792 with se=0.0073, n=1000000, seed=1.
// Estimates that share an error are saved in one group. Once restored, the
// errors within a group add up in full, which never understates their total.

// groups joins the seeds of kept estimates that were made from one another.
type groups map[uint64]uint64

func (g groups) of(seed uint64) uint64 {
	for {
		next, ok := g[seed]
		if !ok {
			return seed
		}
		seed = next
	}
}

func (g groups) join(seed, older uint64) {
	if a, b := g.of(seed), g.of(older); a != b {
		g[a] = b
	}
}

// keep gives the results of st its name.
func (s *Session) keep(st *syntax.Statement, shape lang.Shape, results []sampler.Result) *lang.Echo {
	kept := lang.Numbers{Shape: shape}
	for _, r := range results {
		kept.Values = append(kept.Values, r.Estimate)
	}
	s.scope.Walk(func(n *syntax.Node) {
		if used := s.stored[n.Name]; used != nil {
			s.groups.join(results[0].Seed, used[0].Seed)
		}
	}, rootsOf(st)...)
	s.stored[st.Name.Text] = results
	return &lang.Echo{Name: st.Name.Text, Estimate: true, Followers: s.scope.Keep(st.Name.Text, kept)}
}

// rawError is the standard error that the sample showed, whatever the verdict.
func rawError(r sampler.Result) float64 {
	if math.IsNaN(r.SE) {
		return math.Sqrt(r.DrawVariance / float64(r.N*int64(max(len(r.Replicates), 1))))
	}
	return r.SE
}

func verdictWord(v diagnose.Verdict) string { return strings.ReplaceAll(v.String(), "-", "_") }

func (s *Session) keptAsStatement(d lang.Saved) string {
	results := s.stored[d.Name]
	each := func(write func(sampler.Result) string) string { return literals(d.Numbers.Shape, results, write) }
	first := results[0]
	text := fmt.Sprintf("%s = %s with se=%s, n=%d, seed=%d", d.Name, valuesOf(d),
		each(func(r sampler.Result) string { return literal(rawError(r)) }), first.N, first.Seed)
	if group := s.groups.of(first.Seed); group != first.Seed {
		text += fmt.Sprintf(", group=%d", group)
	}
	if slices.ContainsFunc(results, func(r sampler.Result) bool { return r.Verdict != diagnose.OK }) {
		text += ", verdict=" + each(func(r sampler.Result) string { return verdictWord(r.Verdict) })
		text += ", tail=" + each(func(r sampler.Result) string { return literal(r.TailIndex) })
	}
	if !slices.ContainsFunc(results, func(r sampler.Result) bool { return r.Reference == nil || r.Reference.Improper }) {
		text += ", reference=" + each(func(r sampler.Result) string { return literal(r.Reference.Value) })
		text += ", within=" + each(func(r sampler.Result) string { return literal(r.Reference.Error) })
	}
	return text
}

func statesItsError(st *syntax.Statement) bool {
	return st.Verb == syntax.Assign && slices.ContainsFunc(st.Options, func(o syntax.Option) bool { return o.Name.Text == "se" })
}

// restore reads what keptAsStatement writes.
func (s *Session) restore(ctx context.Context, st *syntax.Statement) (Outcome, error) {
	values, err := s.fixed(st.Expr, "values that are given with se")
	if err != nil {
		return Outcome{}, err
	}
	if len(st.Bindings)+len(st.Proposals) > 0 || slices.Contains([]string{"inf", "true", "false"}, st.Name.Text) {
		return Outcome{}, syntax.Errorf(st.Span, "this cannot be given a standard error").WithHint("write, for example, m = 1.48 with se=0.01")
	}
	count := len(values.Values)
	given := map[string][]float64{"n": {sampler.DefaultN}, "seed": {float64(rand.Uint64N(seedRange))}, "verdict": {0}, "tail": {math.NaN()}, "reference": {math.NaN()}, "within": {0}}
	for _, o := range st.Options {
		if given[o.Name.Text], err = s.keptOption(o, count); err != nil {
			return Outcome{}, err
		}
	}
	at := func(name string, i int) float64 { return given[name][min(i, len(given[name])-1)] }
	if given["group"] == nil {
		given["group"] = given["seed"]
	}

	results := make([]sampler.Result, count)
	for i, v := range values.Values {
		saved := sampler.Result{Estimate: v, SE: at("se", i), N: int64(at("n", i)), Seed: uint64(at("seed", i)),
			Verdict: diagnose.Verdict(at("verdict", i)), TailIndex: at("tail", i)}
		if reference := at("reference", i); reference-reference == 0 {
			saved.Reference = &sampler.Reference{Value: reference, Error: at("within", i)}
		}
		if finite := v-v == 0 && saved.SE-saved.SE == 0; !finite && saved.Verdict == diagnose.OK {
			return Outcome{}, syntax.Errorf(st.Span, "an estimate and its se must be finite numbers")
		}
		if saved.Verdict == diagnose.InfiniteVariance && !(saved.SE > 0 && saved.SE-saved.SE == 0) { // there is no tail to scale
			saved.Estimate, saved.Verdict = math.NaN(), diagnose.Unreliable
		}
		if results[i], err = s.withError(ctx, saved, uint64(at("group", i))); err != nil {
			return Outcome{}, err
		}
	}
	s.groups.join(results[0].Seed, uint64(at("group", 0)))
	echo := s.keep(st, values.Shape, results)
	return Outcome{Echo: echo, Listing: []Defined{{*echo, results}}}, nil
}

// keptNumbers says which values each option of a kept estimate may take. An se or a tail may be unknown.
var keptNumbers = map[string]func(float64) bool{
	"se":        func(v float64) bool { return !(v < 0) },
	"tail":      func(v float64) bool { return !(v < 0) },
	"n":         func(v float64) bool { return isWhole(v, 0, MaxSeed) },
	"seed":      func(v float64) bool { return isWhole(v, 0, MaxSeed) },
	"group":     func(v float64) bool { return isWhole(v, 0, MaxSeed) },
	"reference": func(v float64) bool { return v-v == 0 },
	"within":    func(v float64) bool { return v >= 0 && v-v == 0 },
}

// keptOption returns one value, or one for each of count estimates.
func (s *Session) keptOption(o syntax.Option, count int) (values []float64, err error) {
	name := o.Name.Text
	if name == "verdict" {
		var words []string
		for v := range diagnose.Undefined + 1 {
			words = append(words, verdictWord(v))
		}
		for _, n := range elements(o.Value, count) {
			if values = append(values, float64(slices.Index(words, n.Name))); values[len(values)-1] < 0 {
				return nil, syntax.Errorf(n.Span, "a verdict is one of %s", strings.Join(words, ", "))
			}
		}
		return values, nil
	}
	valid := keptNumbers[name]
	if valid == nil {
		return nil, syntax.Errorf(o.Name.Span, "%s does not go with se", o.Name.Span.Brief()).WithHint("write, for example, m = 1.48 with se=0.01, n=1000")
	}
	numbers, err := s.fixed(o.Value, name)
	switch {
	case err != nil:
	case len(numbers.Values) != 1 && len(numbers.Values) != count:
		err = syntax.Errorf(o.Value.Span, "%s needs one value, or one for each estimate", name)
	case slices.ContainsFunc(numbers.Values, func(v float64) bool { return !valid(v) }):
		err = syntax.Errorf(o.Value.Span, "%s cannot be %s", name, o.Value.Span.Brief())
	}
	return numbers.Values, err
}

// withError returns a result that says what saved does, and whose error later
// queries carry. Only a run can make one, so it scales a short run with the same kind of tail.
func (s *Session) withError(ctx context.Context, saved sampler.Result, group uint64) (sampler.Result, error) {
	const mostDraws = 100_000
	law := "Uniform(0, 1)"
	if saved.Verdict == diagnose.InfiniteVariance {
		law = "Pareto(1, 1.9)"
		if saved.TailIndex < 1.9 {
			law = "Pareto(1, " + literal(max(saved.TailIndex, 1.05)) + ")"
		}
	}
	run := func(query string) (sampler.Result, error) {
		statements, _ := syntax.Parse(&syntax.Source{Text: query + " with x ~ " + law})
		r, err := New(Config{Threads: 1}).request(statements[0])
		if err != nil {
			return sampler.Result{}, err
		}
		r.N, r.Seed, r.Key, r.NoReference = min(max(saved.N, sampler.MinN), mostDraws), group, query+law, true
		results, err := s.estimate(ctx, r)
		if err != nil {
			return sampler.Result{}, err
		}
		return results[0], ctx.Err()
	}
	query := "P(x >= 0)"
	if saved.SE > 0 && !math.IsInf(saved.SE, 0) {
		unit, err := run("E[x]")
		if err != nil {
			return unit, err
		}
		query = "E[x]/" + literal(rawError(unit)) + "*" + literal(saved.SE)
	}
	r, err := run(query)

	shift := saved.Estimate - r.Raw
	r.Interval = [2]float64{r.Interval[0] + shift, r.Interval[1] + shift}
	r.Estimate, r.Raw, r.SE, r.N, r.Seed = saved.Estimate, saved.Estimate, saved.SE, saved.N, saved.Seed
	r.Verdict, r.TailIndex, r.DrawVariance = saved.Verdict, saved.TailIndex, saved.SE*saved.SE*float64(saved.N)
	r.Reason, r.Remedy, r.NeededN, r.Reference = "", "", 0, saved.Reference
	if r.Verdict != diagnose.OK {
		r.Reason = "An estimate that this uses was saved with the verdict " + r.Verdict.String() + "."
	}
	if r.Verdict > diagnose.Inconclusive {
		r.SE = math.NaN()
	}
	return r, err
}
