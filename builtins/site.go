package builtins

// A Site says in terms of an operation's arguments where it does something sudden. It is for
// readers that work in float64, to whom Margin and Domain are slow. A comparison, a Kink of two
// arguments, a Jump and a Cycle need none, since those fields say it already.
type Site uint8

const (
	ByMargin        Site = iota // wherever Margin or Domain is zero, if it has either
	AtFirstZero                 // where the first argument is zero
	AtSecondZero                // where the second is
	AtEitherZero                // where one of the two is
	AtWholeQuotient             // where the first is a whole multiple of the second
	OverUnitScale               // it is smooth, but all its change may come within a few units of its argument
	OverResult                  // likewise, on a scale that only the result shows, as that goes from 0 to 1
	AsPower                     // at a base of zero, and over a unit scale in the log of the result
	ByItsArguments              // nowhere that what computes its arguments does not show
)
