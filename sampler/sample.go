package sampler

import (
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/sampler/diagnose"
)

// A sample is what a method found out about the means of a job's columns.
type sample struct {
	*job
	method string
	how    string
	// refusal says why a rescue is not to be trusted.
	refusal string
	n       int64
	means   []float64
	// errors splits the error of the means into independent parts, each of unit size.
	errors [][]float64
	// plainErrors does the same for a plain run of this size, if the method was another and that is known.
	plainErrors [][]float64
	freedom     float64
	effectiveN  float64 // or 0

	// crowding is the most by which a method's points are denser than the model's own.
	crowding float64

	// independent says that the means are those of independent draws, so that binomial and order intervals hold.
	independent bool
	// deterministic says that errors are bounds, and not standard errors.
	deterministic bool
	// findings, if the method gives them, stand for each column in place of the verdict on a plain run.
	findings []diagnose.Finding

	moments *moments               // of single draws; nil if the method has none
	order   map[int]orderStatistic // by estimator
	faults  []*fault               // by output
	// runs holds, for each replicate, the means after each of checkpoints, the last of which is its length.
	runs        [][][]float64
	checkpoints []int64
	traced      bool
	// again is a pass over the same points, if there is one.
	again *pass
}

// count returns the number of draws that an estimator rests on.
func (s *sample) count(i int) float64 {
	q, isQuantile := s.order[i]
	switch given := s.estimators[i].given; {
	case isQuantile:
		return q.count
	case s.findings != nil:
		return inf
	case given == none:
		return float64(s.n)
	case s.columns[given].event:
		return math.Round(s.means[given] * float64(s.n))
	default:
		return s.moments.effective(given) * float64(s.n) / float64(s.moments.n)
	}
}

// statistics returns their values if the columns had these means.
func (s *sample) statistics(means []float64) []float64 {
	values := make([]float64, len(s.estimators))
	for i, e := range s.estimators {
		q, isQuantile := s.order[i]
		switch c := e.columns[len(e.columns)-1]; {
		case !isQuantile && s.independent && s.Weighting == nil:
			values[i] = e.value(means, s.count(i))
		case !isQuantile: // Bessel's correction would be a bias
			values[i] = e.value(means, inf)
		case means[c] != s.means[c] && s.moments.varies(c):
			// More draws below the quantile mean that it should have been lower.
			values[i] = q.value - (means[c]-s.means[c])/s.moments.standardError(c)*q.se
		default:
			values[i] = q.value
		}
	}
	return values
}

// combine returns the round's results from its statistics.
func (j *job) combine(statistics []float64) []float64 {
	switch {
	case len(statistics) == 0:
		return j.Values
	case j.Result == nil:
		return statistics
	}
	return j.Result.Eval(statistics)
}

func (s *sample) values(means []float64) []float64 { return s.combine(s.statistics(means)) }

// moved returns the results if the means were t steps along a direction.
func (s *sample) moved(direction []float64, t float64) []float64 {
	means := slices.Clone(s.means)
	for i, d := range direction {
		means[i] += float64(t * d)
	}
	return s.values(means)
}

// spread returns the standard error that some independent parts give each result.
func (s *sample) spread(errors [][]float64) []float64 {
	spread := make([]float64, len(s.values(s.means)))
	for _, direction := range errors {
		up, down := s.moved(direction, 1), s.moved(direction, -1)
		for i := range spread {
			spread[i] = math.Hypot(spread[i], (up[i]-down[i])/2)
		}
	}
	return spread
}

func scaleErrors(errors [][]float64, factor float64) {
	for _, direction := range errors {
		simd.Mul(direction, direction, []float64{factor})
	}
}

// addError adds an independent error to one column.
func (s *sample) addError(column int, size float64) {
	if size > 0 {
		direction := make([]float64, len(s.means))
		direction[column] = size
		s.errors = append(s.errors, direction)
	}
}

// addRuns gives the results what each replicate made of them.
func (s *sample) addRuns(results []Result) {
	for _, run := range s.runs {
		traces := make([][]float64, len(results))
		for at, means := range run {
			part := *s
			part.n, part.means = s.checkpoints[at], means
			for i, v := range part.values(means) {
				traces[i] = append(traces[i], v)
			}
		}
		for i, trace := range traces {
			last := len(trace) - 1
			if len(s.runs) > 1 {
				results[i].N, results[i].Replicates = s.checkpoints[last], append(results[i].Replicates, trace[last])
			}
			if s.traced {
				results[i].Trace = append(results[i].Trace, trace)
			}
		}
	}
}

// needsDiagnostics reports whether a run without them would give something else.
func (s *sample) needsDiagnostics() bool {
	return s.mended || s.repaired.Load() || s.findings != nil || len(s.controls) > 0
}

func (s *sample) standardError(column int) (se float64) {
	for _, direction := range s.errors {
		se = math.Hypot(se, direction[column])
	}
	return se
}
