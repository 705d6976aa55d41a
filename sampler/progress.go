package sampler

import "time"

// Progress is the state of a run that is under way.
type Progress struct {
	Done float64 // the share of the work, as far as that is known
	// Estimate and SE are those of the first value so far, or NaN.
	Estimate, SE float64
}

// watcher returns the function that reports on a pass of n draws, which is to fill in s.
func (r round) watcher(s sample, n int64) func(done int64, so *moments) {
	const interval = 100 * time.Millisecond
	if r.Progress == nil {
		return nil
	}
	last := time.Now()
	return func(done int64, so *moments) {
		if time.Since(last) < interval {
			return
		}
		last = time.Now()
		p := Progress{Done: float64(done) / float64(n), Estimate: nan, SE: nan}
		if so != nil && s.Result != nil && s.hasMeans() {
			s.n, s.moments, s.means = so.n, so, so.means()
			p.Estimate = s.values(s.means)[0]
			if s.independent && len(s.controls) == 0 {
				p.SE = s.spread(so.directions())[0]
			}
		}
		r.Progress(p)
	}
}
