package check

import (
	"montecalc/lang"
	"montecalc/lang/program"
	"montecalc/sampler"
)

// Work is counted in nominal nanoseconds, worked out from the program and never
// read from the clock, so that a seeded check repeats on any machine.
type work float64

const second work = 1e9

// The nominal costs, which are roughly the times on one core with vector instructions.
const (
	arithmeticWork work = 0.1
	specialWork    work = 0.2 // for each unit of a special function's Cost
	// iterativeWork replaces specialWork if several arguments are random. No table
	// then serves, and a quantile is found by iteration at each draw.
	iterativeWork  work = 10
	fixedDrawWork  work = 0.5 // from a law with fixed parameters
	randomDrawWork work = 5   // from a law whose parameters are random too
	// placingWork is added for each input by a method that chooses its points, and
	// autoWork by auto, which may try them all or fit a proposal.
	placingWork, autoWork work = 3, 15
	examiningWork              = 0.025 * second
)

// workPerDraw is the cost of running a plan's model once, at a point that the method chooses.
func workPerDraw(plan *lang.Plan, method string) work {
	total := arithmeticWork
	switch inputs := work(len(plan.Model.Draws())); method {
	case sampler.Plain:
	case sampler.Auto:
		total += inputs * autoWork
	default:
		total += inputs * placingWork
	}
	for _, in := range plan.Model.Code {
		switch {
		case in.Kind == program.Draw && len(in.Args) > 0:
			total += randomDrawWork
		case in.Kind == program.Draw:
			total += fixedDrawWork
		case in.Kind == program.Apply && len(in.Args) > 1:
			total += arithmeticWork + iterativeWork*work(in.Op.Cost)
		case in.Kind == program.Apply:
			total += arithmeticWork + specialWork*work(in.Op.Cost)
		}
	}
	return total
}
