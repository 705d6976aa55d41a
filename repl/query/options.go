package query

import (
	"math"
	"slices"
	"strings"
	"time"

	"montecalc/builtins/rstream"
	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/sampler"
)

// MaxSeed is the largest seed: beyond it, whole numbers cannot all be typed or printed in JSON.
const MaxSeed = 1 << 53

// Settings are the options of one query, or the defaults for all.
type Settings struct {
	sampler.Options
	// GivenSeed is the user's, or nil for a fresh one each time.
	GivenSeed *uint64
	// UseR asks for R's generator.
	UseR bool
	// Stream is where R's generator has got to since the seed was set, or nil at the start. It is replaced, never changed.
	Stream *rstream.Generator
}

type option struct {
	name, example, help string
	// must completes "n must be" for a value that set refuses.
	must string
	set  func(s *Settings, v float64) (ok bool)
	// words are the values of an option that takes a word and not a number.
	words []string
	pick  func(s *Settings, word string)
	// stops marks the options that say when a run ends. Giving one replaces the defaults for them all.
	stops bool
}

var options = []option{
	{name: "n", example: "1e6", help: "the number of draws", stops: true, must: "a whole number from 2 to 1e15",
		set: func(s *Settings, v float64) bool {
			whole := math.Round(v)
			s.N = int64(whole)
			return math.Abs(v-whole) <= 1e-12*whole && whole >= sampler.MinN && whole <= sampler.MaxN
		}},
	{name: "level", example: "0.95", help: "the level of the interval", must: "between 0 and 1, as in level=0.95",
		set: func(s *Settings, v float64) bool { s.Level = v; return v > 0 && v < 1 }},
	{name: "seed", example: "64", help: "makes a run repeatable; otherwise each has a fresh one", must: "a whole number from 0 to 2^53",
		set: func(s *Settings, v float64) bool {
			s.GivenSeed = new(uint64(v))
			return IsWhole(v, 0, MaxSeed)
		}},
	{name: "tol", example: "1e-3", help: "runs until the interval's half-width is this small", stops: true, must: "positive",
		set: func(s *Settings, v float64) bool { s.Tol = v; return v > 0 }},
	{name: "rtol", example: "0.01", help: "the same, as a share of the estimate", stops: true, must: "positive",
		set: func(s *Settings, v float64) bool { s.RTol = v; return v > 0 }},
	{name: "time", example: "2s", help: "runs for this long: 50ms, 2s, 1m", stops: true, must: "from a millisecond to a year",
		set: func(s *Settings, v float64) bool {
			s.Time = time.Duration(v * float64(time.Second))
			return v >= 1e-3 && v <= 366*24*3600
		}},
	{name: "reps", example: "10", help: "independent runs: each one's result, and their variance", must: "a whole number from 1 to a million",
		set: func(s *Settings, v float64) bool { s.Reps = int(v); return IsWhole(v, 1, sampler.MaxReps) }},
	{name: "method", example: "sobol", help: "how the points are chosen; see help methods", words: MethodNames(),
		pick: func(s *Settings, word string) { s.Method = word }},
	{name: "strata", example: "10", help: "how many strata each input has, for method=stratified", must: "a whole number from 2 to 1e9",
		set: func(s *Settings, v float64) bool { s.Strata = int(v); return IsWhole(v, 2, 1e9) }},
	{name: "control", example: "[X, X^2]", help: "control variates: quantities with known means that move with the integrand"},
	{name: "means", example: "[0, 1]", help: "the controls' means, where they cannot be worked out"},
	{name: "rng", example: "R", help: "draws what R would after set.seed", words: []string{"R", "default"},
		pick: func(s *Settings, word string) { s.UseR = word == "R" }},
}

// IsWhole reports whether v is a whole number from least to most.
func IsWhole(v, least, most float64) bool { return v >= least && v <= most && v == math.Floor(v) }

// IsForControl picks out the options that are compiled with the query.
func IsForControl(o syntax.Option) bool { return o.Name.Text == "control" || o.Name.Text == "means" }

// IsOption reports whether a query has an option of this name.
func IsOption(name string) bool {
	return slices.ContainsFunc(options, func(o option) bool { return o.name == name })
}

// MethodNames lists the values of the option method.
func MethodNames() []string {
	var names []string
	for _, m := range sampler.Methods {
		names = append(names, m.Name)
	}
	return names
}

// Options lists the options, for help and the manual.
func Options() []lang.Entry {
	var list []lang.Entry
	for _, o := range options {
		list = append(list, lang.Entry{Name: o.name, Usage: o.name + "=" + o.example, Help: o.help})
	}
	return append(list, lang.Entry{Name: "~", Usage: "x ~ Uniform(0, 1)",
		Help: "gives x a law for this query alone; a variable of integrate is sampled from it"},
		lang.Entry{Name: "proposal", Usage: "proposal X ~ Normal(4, 1)", Help: "importance sampling: draws X from that law, and weights the draws"})
}

// With returns the settings after some options.
func (s Settings) With(scope *lang.Scope, given []syntax.Option) (Settings, error) {
	stopped := false
	for _, g := range given {
		i := slices.IndexFunc(options, func(o option) bool { return o.name == g.Name.Text })
		if i < 0 {
			return s, unknownOption(g.Name)
		}
		o := options[i]
		if o.stops && !stopped {
			s.N, s.Tol, s.RTol, s.Time, stopped = 0, 0, 0, 0, true
		}
		switch {
		case o.words != nil:
			if g.Value.Kind != syntax.Name || !slices.Contains(o.words, g.Value.Name) {
				return s, unknownWord(o, g.Value)
			}
			o.pick(&s, g.Value.Name)
		case o.set != nil:
			v, err := scope.Number(g.Value, o.name)
			if err != nil {
				return s, err
			}
			if !o.set(&s, v) {
				return s, syntax.Errorf(g.Value.Span, "%s must be %s", o.name, o.must)
			}
		}
	}
	if i := slices.IndexFunc(given, func(g syntax.Option) bool { return g.Name.Text == "strata" }); i >= 0 && !slices.Contains([]string{"", sampler.Auto, "stratified"}, s.Method) {
		return s, syntax.Errorf(given[i].Name.Span, "strata is for method=stratified, not %s", s.Method)
	}
	return s, nil
}

func unknownWord(o option, value *syntax.Node) error {
	last := len(o.words) - 1
	err := syntax.Errorf(value.Span, "%s must be %s or %s", o.name, strings.Join(o.words[:last], ", "), o.words[last])
	switch nearest := syntax.Nearest(value.Name, o.words); {
	case value.Name == "control" || value.Name == "importance":
		return err.WithHint("these are options of their own: write control=X, or proposal X ~ Normal(4, 1)")
	case value.Kind == syntax.Name && nearest != "":
		return err.WithHint("did you mean %s?", nearest)
	}
	return err
}

func unknownOption(name syntax.Word) error {
	err := syntax.Errorf(name.Span, "there is no option called %s", name.Span.Brief())
	var names []string
	for _, o := range options {
		names = append(names, o.name)
	}
	if nearest := syntax.Nearest(name.Text, names); nearest != "" {
		return err.WithHint("did you mean %s?", nearest)
	}
	return err.WithHint("the options are %s; to give a name a value, define it first, as in %s = 1", strings.Join(names, ", "), name.Span.Brief())
}
