package family

import "montecalc/builtins/random"

// A Law is a distribution on the line, with valid, fixed parameters. Its
// methods never panic or hang; a NaN, or a probability out of range, gives NaN.
type Law interface {
	// LogDensity is the log of the density or mass, and -Inf off the support.
	// At an atom it is always the mass, even for a Normal whose sd is 0.
	LogDensity(x float64) float64
	CDF(x float64, t Tail) float64
	// Quantile is the smallest x whose lower tail is at least that which p describes.
	Quantile(p float64, t Tail) float64
	Support() Support
	// Moments are infinite if they diverge, and NaN if undefined or unknown.
	Moments() (mean, sd float64)
	// Sampler may build tables, so call it once.
	Sampler() random.Sampler
}

// A Tail says how a probability is written. The zero value is P(X <= x).
type Tail struct {
	Upper bool // P(X > x)
	Log   bool
}

// A Kind says what sort of values a law takes.
type Kind int

const (
	Continuous Kind = iota // a density that is bounded on closed intervals inside the support
	Integers               // atoms at whole numbers only
	Irregular              // anything else: other atoms, atoms beside a density, or possible poles inside the support
)

// Support describes where a law lives, for the diagnostics.
type Support struct {
	Kind   Kind
	Lo, Hi End
}

// An End is one end of a support, with a guarantee of how fast the mass thins
// there, up to slower factors. Zeros guarantee nothing.
type End struct {
	At float64
	// Power: at an infinite end, the mass beyond t is at most t^-Power; at a
	// finite one, the mass within d is at most d^Power. +Inf beats every power.
	Power float64
	// Rate and Order: at an infinite end, the mass beyond t is at most exp(-Rate * t^Order).
	Rate, Order float64
}
