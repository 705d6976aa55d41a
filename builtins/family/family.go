// Package family holds the distributions: one file for each named family, and
// the ways of making one law from others.
package family

import "montecalc/builtins/random"

// A Family is a named distribution whose parameters are numbers.
type Family struct {
	Name    string
	Aliases []string // short spellings, such as Unif
	R       string   // the stem of R's functions, such as norm for dnorm; empty if R has none
	Help    string
	Params  []Param
	// Ordered lists parameters, by position, that must not decrease, such as min, mode, max.
	Ordered []int
	// Discrete families take whole numbers only.
	Discrete bool

	// law takes parameters that have passed Check.
	law func(p []float64) Law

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
	// Vary draws with parameters that differ from slot to slot (or have length
	// 1). It gives NaN where one is NaN. Only a family that Draw cannot reduce has it.
	Vary func(s *random.Stream, dst []float64, p [][]float64)
}

// A Param is one parameter of a family.
type Param struct {
	Name    string
	Aliases []string // other names with the same meaning, such as R's shape1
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
	return x-x == 0 && x >= d.Lo && x <= d.Hi && !(d.OpenLo && x == d.Lo) && !(d.Whole && x != float64(int64(x)))
}

// A ParamError says which parameter is invalid, and why.
type ParamError struct {
	Index   int
	Message string // "sd must be positive, not -1"
}

func (e *ParamError) Error() string { return e.Message }

// New returns the law with these parameters, or a *ParamError.
func (f *Family) New(p []float64) (Law, error) { return f.law(p), nil }

// All lists the named families.
var All []*Family

// Lookup returns the family with this name or alias, or nil.
func Lookup(name string) *Family { return nil }
