package estimate

import (
	"math"
	"slices"
)

// A Sample is what a run found out about the columns of a table.
type Sample struct {
	*Table
	N      int64
	Means  []float64
	Errors Errors
	// Freedom is the degrees of freedom of the errors.
	Freedom float64
	// PlainErrors are those of N independent draws from the model, if the run was of another kind and they are known.
	PlainErrors Errors

	// Independent says that the means are those of independent draws, so that binomial and order intervals hold.
	Independent bool
	// Targeted says that the points were placed where the columns are large, so that counting them says nothing.
	Targeted bool

	Moments   *Moments               // of single draws; nil if the run has none
	Quantiles map[int]OrderStatistic // by estimator
	// Runs holds, for each replicate, the means after each number of draws in Checkpoints, the last of which is its length.
	Runs        [][][]float64
	Checkpoints []int64
}

// Pool takes the means and their errors from independent, unbiased estimates of them.
func (s *Sample) Pool(replicates [][]float64) {
	among := momentsOf(replicates)
	s.Means, s.Errors, s.Freedom = among.Means(), among.Errors(), float64(among.N-1)
}

// AddError adds an independent error to one column.
func (s *Sample) AddError(column int, size float64) {
	if size > 0 {
		direction := make([]float64, len(s.Means))
		direction[column] = size
		s.Errors = append(s.Errors, direction)
	}
}

// Count returns the number of draws that statistic k rests on, or their effective number if they are weighted.
func (s *Sample) Count(k int) float64 {
	q, isQuantile := s.Quantiles[k]
	switch condition := s.Estimators[k].Condition; {
	case isQuantile:
		return q.Count
	case s.Targeted:
		return inf
	case condition == None:
		return float64(s.N)
	case s.Columns[condition].Event:
		return math.Round(s.Means[condition] * float64(s.N))
	default:
		return s.Moments.EffectiveN(condition) * float64(s.N) / float64(s.Moments.N)
	}
}

// statistics returns their values if the columns had these means.
func (s *Sample) statistics(means []float64) []float64 {
	values := make([]float64, len(s.Estimators))
	for k, e := range s.Estimators {
		q, isQuantile := s.Quantiles[k]
		switch c := e.own(); {
		case !isQuantile && s.Independent && s.Weighting == nil:
			values[k] = e.Value(means, s.Count(k))
		case !isQuantile: // Bessel's correction would be a bias
			values[k] = e.Value(means, inf)
		case means[c] != s.Means[c] && s.Moments.Varies(c):
			// More draws below the quantile mean that it should have been lower.
			values[k] = q.Value - (means[c]-s.Means[c])/s.Moments.StandardError(c)*q.SE
		default:
			values[k] = q.Value
		}
	}
	return values
}

// ValuesAt returns the statement's values if the columns had these means.
func (s *Sample) ValuesAt(means []float64) []float64 { return s.Combine(s.statistics(means)) }

// valuesWith returns the statement's values if statistic k had this one.
func (s *Sample) valuesWith(k int, value float64) []float64 {
	statistics := s.statistics(s.Means)
	statistics[k] = value
	return s.Combine(statistics)
}

// moved returns the statement's values if the means were t steps along a direction.
func (s *Sample) moved(direction []float64, t float64) []float64 {
	means := slices.Clone(s.Means)
	for i, d := range direction {
		means[i] += float64(t * d)
	}
	return s.ValuesAt(means)
}

// Effect returns the change in the i-th value if the mean of a column moves by step.
func (s *Sample) Effect(i, column int, step float64) float64 {
	means := slices.Clone(s.Means)
	means[column] += step
	return s.ValuesAt(means)[i] - s.ValuesAt(s.Means)[i]
}

// StandardErrors returns those that these errors in the means give the statement's values, to first order.
func (s *Sample) StandardErrors(errors Errors) []float64 {
	se := make([]float64, len(s.ValuesAt(s.Means)))
	for _, direction := range errors {
		up, down := s.moved(direction, 1), s.moved(direction, -1)
		for i := range se {
			se[i] = math.Hypot(se[i], (up[i]-down[i])/2)
		}
	}
	return se
}

// Traces returns, for each of the statement's count values and each replicate, the estimate at every checkpoint.
func (s *Sample) Traces(count int) [][][]float64 {
	traces, part := make([][][]float64, count), *s
	for i := range traces {
		traces[i] = make([][]float64, len(s.Runs))
	}
	for r, run := range s.Runs {
		for at, means := range run {
			part.N, part.Means = s.Checkpoints[at], means
			for i, v := range part.ValuesAt(means) {
				traces[i][r] = append(traces[i][r], v)
			}
		}
	}
	return traces
}

// A KnownMean is that of a control variate, with a bound on its error.
type KnownMean struct{ Mean, Error float64 }

// ApplyControls regresses every column on the table's controls, one after another, and takes from
// it the part of its error that theirs accounts for. It reports false if there are too few units for the fit.
func (s *Sample) ApplyControls(known []KnownMean) (ok bool) {
	// A control is skipped if a design has left it less than byDesign of a plain run's error, and
	// the earlier controls less than byOthers of that. What remains then is mostly rounding.
	const byDesign, byOthers = 1e-3, 1e-5
	k := float64(len(known))
	units := min(2*s.Freedom+1, float64(s.N))
	residualFreedom := units - 1 - k
	if residualFreedom < 2*k {
		return false
	}
	if s.Independent && s.Weighting == nil {
		s.PlainErrors = s.Moments.Errors()
	}
	var negligible []float64
	for _, column := range s.ControlColumns {
		negligible = append(negligible, byOthers*max(s.Errors.Of(column), byDesign*s.Moments.StandardError(column)))
	}
	for i, column := range s.ControlColumns {
		if s.Errors.Of(column) > negligible[i] {
			s.regress(column, known[i])
		}
	}
	// The residuals are smaller in the sample that fitted them than in truth. They are also
	// skewed, so they get a quarter of the usual degrees of freedom.
	s.Errors.scale((units - 1) / residualFreedom)
	s.Independent, s.Freedom = false, min(s.Freedom, max(residualFreedom/4, 1))
	return true
}

// regress corrects every column by how far a control is from its known mean.
func (s *Sample) regress(control int, known KnownMean) {
	se, slopes := s.Errors.Of(control), make([]float64, len(s.Columns))
	for _, direction := range s.Errors {
		for i, d := range direction {
			slopes[i] += float64(d / se * (direction[control] / se))
		}
	}
	subtract := func(v []float64, excess float64) {
		for i, slope := range slopes {
			v[i] -= float64(slope * excess)
		}
	}
	for _, direction := range s.Errors {
		subtract(direction, direction[control])
	}
	subtract(s.Means, s.Means[control]-known.Mean)
	for _, means := range slices.Concat(s.Runs...) {
		subtract(means, means[control]-known.Mean)
	}
	fromKnownMean := make([]float64, len(s.Columns))
	subtract(fromKnownMean, known.Error)
	s.Errors = append(s.Errors, fromKnownMean)
}
