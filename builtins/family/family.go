// Package family holds the distributions: one file for each named family, and
// the ways of making one law from others.
package family

import (
	"fmt"
	"math"
	"slices"

	"montecalc/builtins/random"
	"montecalc/builtins/special"
)

// A Family is a named distribution whose parameters are numbers.
type Family struct {
	Name    string
	Aliases []string // short spellings, such as Unif
	R       string   // the stem of R's functions, such as norm for dnorm; empty if R has none
	RNext   string   // the argument that those functions take after the parameters, if any
	Help    string
	Params  []Param
	// Limits lists the laws that the family tends to as some parameters become infinite.
	Limits []Limit
	// Ordered lists parameters, by position, that must not decrease, such as min, mode, max.
	Ordered []int
	// Discrete families take whole numbers only.
	Discrete bool

	// law takes parameters that New has found valid.
	law func(p []float64) Law
	// tails and inverse, if set, serve CDFEach and QuantileEach.
	tails   chunkTails
	inverse chunkQuantiles
	// count stands in for inverse in a family of counts. It takes the first parameter and the last.
	count func(first, last float64) special.Count

	// The formulas are in montecalc's own language, over x and the parameters'
	// names. They are inlined where an argument is random, which keeps that case
	// on the vector path and lets the diagnostics see inside it.

	// Within is the condition that x lies between the ends of the support; empty if it always does.
	Within string
	// LogDensity holds wherever Within does, ends included (for whole x, if Discrete).
	LogDensity string
	// Draw makes a variate with random parameters out of simpler ones, as in
	// "mean + sd*Normal(0, 1)". Each mention of a family is a fresh draw. A
	// mention of this same family with a random parameter is drawn by Vary.
	Draw string
	// Standard, if set, puts the cdf and quantile with random parameters in terms of a fixed law's.
	Standard *Standard
	// Vary draws with parameters that differ from slot to slot (or have length
	// 1). It gives NaN where one is NaN. Only a family that Draw cannot reduce has it.
	Vary func(s *random.Stream, dst []float64, p [][]float64)
}

// A Standard is a law Z, such that P(X <= x) is P(Z <= To), or P(Z > To) if Falling.
// It serves only when its parameters come out fixed and valid.
type Standard struct {
	Family string
	Params []string // formulas, which may use x only if there is no From
	To     string
	// From, if set, is the quantile of X that goes with the quantile x of Z.
	From    string
	Falling bool
}

// A Limit is the member of another family that stands in where just these parameters are inf.
type Limit struct {
	Infinite []string
	Family   string
	Params   []string // formulas in the other parameters
}

// pointLimit is the Limit in which all the mass is at one point.
func pointLimit(at string, infinite ...string) Limit {
	return Limit{infinite, "Normal", []string{at, "0"}}
}

// standardMember is the Standard of a family with a location and a scale.
func standardMember(name string) *Standard {
	return &Standard{Family: name, Params: []string{"0", "1"}, To: "(x - location)/scale", From: "location + scale*x"}
}

// A Param is one parameter of a family.
type Param struct {
	Name    string
	Aliases []string // other names with the same meaning; the first is that in R, such as shape1
	Domain  Domain
	// Default is the formula that serves when the parameter is left out; empty if it is required.
	Default string
	// Instead is another way to give the parameter, by name only.
	Instead *Alternative
}

// An Alternative is a reparametrisation, such as a scale in place of a rate.
type Alternative struct {
	Name    string
	Domain  Domain
	Formula string // the usual parameter in terms of Name and the earlier parameters: "1/scale"
	// Family takes the place of a Formula that would lose digits. It has Name among its own parameters.
	Family *Family
}

// A Domain is the set of values that a parameter may take. All are finite.
type Domain struct {
	Lo, Hi float64
	OpenLo bool // Lo itself is excluded
	Whole  bool
	Text   string // completes "must be", as in "positive"
}

// Contains reports whether x is in the domain.
func (d Domain) Contains(x float64) bool {
	return math.Abs(x) < inf && x >= d.Lo && x <= d.Hi && !(d.OpenLo && x == d.Lo) && !(d.Whole && x != math.Floor(x))
}

// Complaint says what is wrong with an x outside the domain, as in "must be positive, not -1".
func (d Domain) Complaint(x float64) string {
	want := d.Text
	if x == d.Hi { // infinity, which "positive" does not rule out
		want = finite.Text
	}
	return fmt.Sprintf("must be %s, not %s", want, number(x))
}

var (
	finite      = Domain{Lo: -inf, Hi: inf, Text: "finite"}
	positive    = Domain{Hi: inf, OpenLo: true, Text: "positive"}
	nonNegative = Domain{Hi: inf, Text: "zero or more"}
	probability = Domain{Hi: 1, Text: "between 0 and 1"}
	// successRate leaves out 0, with which a success would never come.
	successRate = Domain{Hi: 1, OpenLo: true, Text: "above 0 and at most 1"}
	count       = Domain{Hi: inf, Whole: true, Text: "a whole number, zero or more"}
	integer     = Domain{Lo: -1e15, Hi: 1e15, Whole: true, Text: "a whole number between -1e15 and 1e15"}
)

// Parameters that several families share.
var (
	locationAndScale = []Param{{Name: "location", Domain: finite, Default: "0"}, scaleParam}

	shapeParam   = Param{Name: "shape", Domain: positive}
	scaleParam   = Param{Name: "scale", Domain: positive, Default: "1"}
	rateParam    = Param{Name: "rate", Domain: positive, Default: "1", Instead: &Alternative{Name: "scale", Domain: positive, Formula: "1/scale"}}
	successParam = Param{Name: "p", Aliases: []string{"prob"}, Domain: probability}
)

// A ParamError says which parameter is invalid, and why.
type ParamError struct {
	Index   int
	Message string // "sd must be positive, not -1"
}

func (e *ParamError) Error() string { return e.Message }

// New returns the law with these parameters, or a *ParamError.
func (f *Family) New(p []float64) (Law, error) {
	if len(p) < len(f.Params) {
		return nil, &ParamError{len(p), fmt.Sprintf("%s needs %s", f.Name, f.Params[len(p)].Name)}
	}
	if last := len(f.Params) - 1; len(p) > last+1 {
		return nil, &ParamError{last, fmt.Sprintf("%s takes no parameter after %s", f.Name, f.Params[last].Name)}
	}
	for i, param := range f.Params {
		if !param.Domain.Contains(p[i]) {
			return nil, &ParamError{i, param.Name + " " + param.Domain.Complaint(p[i])}
		}
	}
	for k := 1; k < len(f.Ordered); k++ {
		if i, j := f.Ordered[k-1], f.Ordered[k]; p[j] < p[i] {
			return nil, &ParamError{j, fmt.Sprintf("%s must be at least %s (%s), not %s", f.Params[j].Name, f.Params[i].Name, number(p[i]), number(p[j]))}
		}
	}
	return f.law(p), nil
}

// number spells x for a message, as the language does.
func number(x float64) string {
	switch x {
	case inf:
		return "inf"
	case -inf:
		return "-inf"
	}
	return fmt.Sprint(x)
}

// All lists the named families.
var All = []*Family{
	Uniform, Normal, Exponential, Gamma, Beta, StudentT, ChiSquared, F,
	Cauchy, Laplace, Logistic, LogNormal, Weibull, Pareto, InverseGamma, Gumbel, Triangular,
	Bernoulli, Binomial, Poisson, Geometric, NegativeBinomial, DiscreteUniform,
}

// Lookup returns the family with this name or alias, or nil.
func Lookup(name string) *Family {
	for _, f := range All {
		if f.Name == name || slices.Contains(f.Aliases, name) {
			return f
		}
	}
	return nil
}
