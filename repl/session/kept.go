package session

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/query"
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
	s.runner.Scope.Walk(func(n *syntax.Node) {
		if used := s.runner.Stored[n.Name]; used != nil {
			s.groups.join(results[0].Seed, used[0].Seed)
		}
	}, st.Roots()...)
	s.runner.Stored[st.Name.Text] = results
	return &lang.Echo{Name: st.Name.Text, Estimate: true, Followers: s.runner.Scope.Keep(st.Name.Text, kept)}
}

func verdictWord(v diagnose.Verdict) string { return strings.ReplaceAll(v.String(), "-", "_") }

func (s *Session) keptAsStatement(d lang.Saved) string {
	results := s.runner.Stored[d.Name]
	each := func(write func(sampler.Result) string) string { return literals(d.Numbers.Shape, results, write) }
	first := results[0]
	text := fmt.Sprintf("%s = %s with se=%s, n=%d, seed=%d", d.Name, valuesOf(d),
		each(func(r sampler.Result) string { return literal(r.RawError) }), first.N, first.Seed)
	if slices.ContainsFunc(results, func(r sampler.Result) bool { return r.Freedom() != usualFreedom(r.N) }) {
		text += ", df=" + each(func(r sampler.Result) string { return literal(r.Freedom()) })
	}
	least := func(r sampler.Result) float64 { lo, _ := r.Limits(); return lo }
	most := func(r sampler.Result) float64 { _, hi := r.Limits(); return hi }
	if slices.ContainsFunc(results, func(r sampler.Result) bool { return scalar.Finite(least(r)) || scalar.Finite(most(r)) }) {
		text += ", least=" + each(func(r sampler.Result) string { return literal(least(r)) })
		text += ", most=" + each(func(r sampler.Result) string { return literal(most(r)) })
	}
	if group := s.groups.of(first.Seed); group != first.Seed {
		text += fmt.Sprintf(", group=%d", group)
	}
	if slices.ContainsFunc(results, func(r sampler.Result) bool { return r.Verdict != diagnose.OK }) {
		text += ", verdict=" + each(func(r sampler.Result) string { return verdictWord(r.Verdict) })
		text += ", tail=" + each(func(r sampler.Result) string { return literal(r.TailIndex) })
	}
	if slices.ContainsFunc(results, func(r sampler.Result) bool { return r.Strictly != diagnose.OK }) {
		text += ", strictly=" + each(func(r sampler.Result) string { return verdictWord(r.Strictly) })
	}
	if !slices.ContainsFunc(results, func(r sampler.Result) bool { return !r.IsProved() }) {
		text += ", proved=true"
	}
	if first.Deterministic {
		text += ", deterministic=true"
	}
	if !slices.ContainsFunc(results, func(r sampler.Result) bool { return r.Reference == nil }) {
		text += ", reference=" + each(func(r sampler.Result) string { return literal(r.Reference.Value) })
		text += ", within=" + each(func(r sampler.Result) string { return literal(r.Reference.Error) })
	}
	return text
}

// usualFreedom is the degrees of freedom of the standard error of n independent draws. An n of 0 is not known.
func usualFreedom(n int64) float64 {
	if n == 0 {
		return math.Inf(1)
	}
	return max(float64(n-1), 1)
}

func statesItsError(st *syntax.Statement) bool {
	return st.Verb == syntax.Assign && slices.ContainsFunc(st.Options, func(o syntax.Option) bool { return o.Name.Text == "se" })
}

// restore reads what keptAsStatement writes.
func (s *Session) restore(st *syntax.Statement) (Outcome, error) {
	values, err := s.runner.Fixed(st.Expr, "values that are given with se")
	if err != nil {
		return Outcome{}, err
	}
	if len(st.Bindings)+len(st.Proposals) > 0 || slices.Contains([]string{"inf", "true", "false"}, st.Name.Text) {
		return Outcome{}, syntax.Errorf(st.Span, "this cannot be given a standard error").WithHint("write, for example, m = 1.48 with se=0.01")
	}
	count := len(values.Values)
	given := map[string][]float64{"n": {sampler.DefaultN}, "seed": {float64(rand.Uint64N(query.SeedRange))}, "verdict": {0}, "strictly": {0}, "proved": {0}, "tail": {math.NaN()}, "reference": {math.NaN()}, "within": {0}, "deterministic": {0},
		"least": {math.Inf(-1)}, "most": {math.Inf(1)}}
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
		saved := sampler.Result{Raw: v, RawError: at("se", i), Level: s.runner.Defaults.Level, N: int64(at("n", i)), Seed: uint64(at("seed", i)),
			Verdict: diagnose.Verdict(at("verdict", i)), Strictly: diagnose.Verdict(at("strictly", i)), Searched: at("proved", i) == 0,
			TailIndex: at("tail", i), Deterministic: at("deterministic", i) == 1}
		if reference := at("reference", i); scalar.Finite(reference) {
			saved.Reference = &sampler.Reference{Value: reference, Error: at("within", i), Improper: saved.Verdict == diagnose.NotIntegrable}
		}
		if finite := scalar.Finite(v) && scalar.Finite(saved.RawError); !finite && saved.Verdict == diagnose.OK {
			return Outcome{}, syntax.Errorf(st.Span, "an estimate and its se must be finite numbers")
		}
		if saved.Verdict == diagnose.InfiniteVariance && !(saved.RawError > 0 && scalar.Finite(saved.RawError)) { // there is no tail to scale
			saved.Raw, saved.Verdict = math.NaN(), diagnose.Unreliable
		}
		if v < at("least", i) || v > at("most", i) {
			return Outcome{}, syntax.Errorf(st.Span, "an estimate must lie between its least and its most")
		}
		freedom := usualFreedom(saved.N)
		if given["df"] != nil {
			freedom = at("df", i)
		}
		results[i] = s.runner.Sampler.Restore(saved, freedom, at("least", i), at("most", i), uint64(at("group", i)))
	}
	s.groups.join(results[0].Seed, uint64(at("group", 0)))
	echo := s.keep(st, values.Shape, results)
	return Outcome{Echo: echo, Listing: []Defined{{*echo, results}}}, nil
}

// keptNumbers says which values each option of a kept estimate may take. An se or a tail may be unknown.
var keptNumbers = map[string]func(float64) bool{
	"se":            func(v float64) bool { return !(v < 0) },
	"df":            func(v float64) bool { return v >= 0 },
	"tail":          func(v float64) bool { return !(v < 0) },
	"n":             func(v float64) bool { return query.IsWhole(v, 0, query.MaxSeed) },
	"seed":          func(v float64) bool { return query.IsWhole(v, 0, query.MaxSeed) },
	"group":         func(v float64) bool { return query.IsWhole(v, 0, query.MaxSeed) },
	"least":         func(v float64) bool { return v < math.Inf(1) },
	"most":          func(v float64) bool { return v > math.Inf(-1) },
	"reference":     scalar.Finite,
	"deterministic": func(v float64) bool { return v == 0 || v == 1 },
	"proved":        func(v float64) bool { return v == 0 || v == 1 },
	"within":        func(v float64) bool { return v >= 0 && scalar.Finite(v) },
}

// keptOption returns one value, or one for each of count estimates.
func (s *Session) keptOption(o syntax.Option, count int) (values []float64, err error) {
	name := o.Name.Text
	if name == "verdict" || name == "strictly" {
		var words []string
		for v := range diagnose.Undefined + 1 {
			words = append(words, verdictWord(v))
		}
		for _, n := range o.Value.Elements(count) {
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
	numbers, err := s.runner.Fixed(o.Value, name)
	switch {
	case err != nil:
	case len(numbers.Values) != 1 && len(numbers.Values) != count:
		err = syntax.Errorf(o.Value.Span, "%s needs one value, or one for each estimate", name)
	case slices.ContainsFunc(numbers.Values, func(v float64) bool { return !valid(v) }):
		err = syntax.Errorf(o.Value.Span, "%s cannot be %s", name, o.Value.Span.Brief())
	}
	return numbers.Values, err
}
