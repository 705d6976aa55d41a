package check

import (
	"math"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/lang"
	"montecalc/lang/program"
)

// isPossible reports whether some plain run of n draws could give value i of
// the plan a result from lo to hi. It says no only if interval arithmetic
// proves it: a probability is at most 1, and one from ten draws is a multiple of 0.1.
func isPossible(plan *lang.Plan, i int, n int64, lo, hi float64) bool {
	if plan.Result == nil || plan.Weighting != nil || len(plan.Controls) > 0 {
		return true
	}
	operands := outputBounds(plan.Model, nil)
	var statistics []bounds.Fact
	for _, st := range plan.Statistics {
		statistics = append(statistics, statisticBounds(st, operands[st.X.Output], n))
	}
	meets := func(statistics ...bounds.Fact) bool {
		value := outputBounds(plan.Result, statistics)[i]
		return !(value.Hi < lo || value.Lo > hi)
	}
	only := plan.Statistics[0]
	if len(statistics) > 1 || only.Kind != lang.Mean || only.Given != nil || !operands[only.X.Output].Whole {
		return meets(statistics...)
	}

	// The mean of whole numbers is a whole total over n, so look for a total by bisection.
	const largestTotal = 1 << 50 // beyond it, totals are too close together to rule one out
	steps := 1000                // ample for a monotone function, which takes one for each bit
	meetsTotals := func(least, most float64) bool {
		return least <= most && meets(bounds.Range(least/float64(n), most/float64(n)))
	}
	var anyTotal func(least, most float64) bool
	anyTotal = func(least, most float64) bool {
		if !meetsTotals(least, most) {
			return false
		}
		steps--
		middle := math.Floor((least + most) / 2)
		return least == most || steps < 0 || anyTotal(least, middle) || anyTotal(middle+1, most)
	}
	least, most := math.Floor(statistics[0].Lo)*float64(n), math.Ceil(statistics[0].Hi)*float64(n)
	return meetsTotals(least, -largestTotal) || meetsTotals(largestTotal, most) || anyTotal(max(least, -largestTotal), min(most, largestTotal))
}

// statisticBounds returns the range of a statistic of any n draws, given that of its operand.
func statisticBounds(st lang.Statistic, operand bounds.Fact, n int64) bounds.Fact {
	// The spread is widest with half of the draws at each end. A condition may leave only two of them.
	count := max(float64(n), 2)
	if st.Given != nil {
		count = 2
	}
	widest := (operand.Hi - operand.Lo) / 2 * math.Sqrt(count/(count-1))
	switch st.Kind {
	case lang.Mean, lang.Quantile:
		return bounds.Range(operand.Lo, operand.Hi)
	case lang.Variance:
		return bounds.Range(0, widest*widest)
	case lang.SD:
		return bounds.Range(0, widest)
	case lang.Correlation:
		return bounds.Range(-1, 1)
	}
	return bounds.Anything()
}

// outputBounds carries the supports of a program's draws, and the ranges of its parameters, to its outputs.
func outputBounds(p *program.Program, params []bounds.Fact) []bounds.Fact {
	return p.Bounds(func(in *program.Instr, args []bounds.Fact) bounds.Fact {
		switch {
		case in.Kind == program.Draw:
			return support(in.Input.Source, args)
		case in.Index < len(params):
			return params[in.Index]
		}
		return bounds.Anything()
	})
}

// support returns the range of a source's draws. With random parameters, it is widest at a corner of their ranges.
func support(source *program.Source, params []bounds.Fact) bounds.Fact {
	const mostParams = 4 // each doubles the corners, and only a list of probabilities has more
	if source.Law != nil {
		return bounds.OfLaw(source.Law.Support())
	}
	if source.Family == nil || len(params) > mostParams {
		return bounds.Anything()
	}
	corners := builtins.LawAt(func(p []float64) family.Law {
		law, _ := source.Family.New(p)
		return law
	}).Corners(params)
	hull := bounds.Anything()
	for i, law := range corners {
		if own := bounds.OfLaw(law.Support()); i == 0 {
			hull = own
		} else {
			hull = bounds.Hull(hull, own)
		}
	}
	hull.Whole = !source.IsContinuous()
	return hull
}
