package explore

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"montecalc/builtins/wide"
)

// LogDeepest is the log of the probability, 1e-30, at which an exploration's splitting runs end unless larger values could lie beyond.
const LogDeepest = -69

// TameReach is a distance from the centre, in units of the spread, within which nothing can hide from a run of 10,000, nor much from a shorter one.
const TameReach = 100

// A tailRun is a splitting run that observes the integrand at each level.
type tailRun struct {
	*splitter
	end   ending
	cells []cell
	// weighted holds the cells as they would be under a proposal, if a second output gives its weight.
	weighted []cell
	failures tally
	// logPs and logDeviations give, for each level past the gap, its log probability and the median deviation in it.
	logPs, logDeviations []float64
	// levelled is set if the height stopped rising, and rounded if rounding errors took over.
	levelled, rounded bool
	// heaviest is the observed point that adds most to the variance, and heaviestShare the log of what it adds.
	heaviest      []float64
	heaviestShare float64
	// start is its place among the search's starts, or -1.
	start int
}

// population returns how many points the usual work affords a run to LogDeepest.
func population(f *Function, fewest, most int) int {
	const moves = 50 * movesPerSweep
	return min(max(usualWork/(moves*f.PointWork)/ReferencePoints*ReferencePoints, fewest), most)
}

// split makes a run with n points. It ends early once enough, if that is not nil, says so.
func (s *search) split(t target, f *Function, n int, enough func(*tailRun) bool) *tailRun {
	// The height has levelled off once this many levels have raised it by less than a hundredth.
	const window, leastRise = 4, 0.01
	r := &tailRun{splitter: newSplitter(f, n, s.random, s.budget), start: -1}
	floor, work := s.floorFor(t), maxWork/4
	if s.IsRegular() { // less depends on the run
		work /= 4
	}
	var heights []float64
	r.end = r.run(s.budget.Allow(work), func(lowest, _ float64) bool {
		if !(lowest > gapClosed) {
			return r.logP < floor || s.isDecided() && s.NaN != nil
		}
		if k := len(heights) - 1; k < 0 || heightOf(lowest) > heights[k] {
			heights = append(heights, heightOf(lowest))
		}
		k := len(heights) - 1
		r.levelled = t.kind == towardsNaN || k >= window && heights[k]-heights[k-window] < leastRise
		return r.levelled || r.rounded || r.logP < LogDeepest && len(r.logPs) > window || enough != nil && enough(r)
	}, func(sh shell) { s.observeShell(r, sh) })
	r.levelled = r.levelled || r.end == flat
	if t.kind == towardsNaN && r.start >= 0 { // it may have ended right beside a pole
		s.starts = s.starts[:r.start]
	}
	return r
}

// floorFor returns the log probability at which to give up closing a target's gap: where even
// the largest value that the integrand can have would add nothing to its mean.
func (s *search) floorFor(t target) float64 {
	const logNegligible, logLowest = -20, -300
	if t.isSingular() || s.LogSpread == -inf || t.gap == s.targets.zero {
		return LogDeepest
	}
	floor := max(s.LogSpread+logNegligible-s.logLargest(), logLowest)
	if !s.IsRegular() {
		floor = min(floor, LogDeepest)
	}
	return floor
}

// logLargest bounds the integrand wherever every input has a probability that a float64 can hold.
func (s *search) logLargest() float64 {
	if s.largest == 0 {
		s.largest = s.Prove(MaxScore, nil)[s.Outputs[0]].Size()
	}
	return math.Log(s.largest)
}

// observeShell observes a few of a shell's points in wide arithmetic.
func (s *search) observeShell(r *tailRun, sh shell) {
	// A start is taken at this log probability. Deeper, a line could pass so near a pole that it would seem to have one of its own.
	const observed, logStart = 16, -17
	points := slices.DeleteFunc(sh.points, func(i int) bool { return !(r.ranks()[i] > gapClosed) })
	if len(points) == 0 {
		return
	}
	sample := Evenly(points, observed)
	switch {
	case r.isEvent && len(s.Outputs) > 1: // the weight is then all that differs from one mode to another
		sample = Evenly(points, 16*observed)
	case s.isDecided(): // the run is short, and is made to count the points on each side
		sample = Evenly(points, 4*observed)
	}
	logP := sh.logP + math.Log(float64(len(points))/float64(len(sample)))
	var logs []float64
	var z []float64
	rounded := 0
	for _, i := range sample {
		z = r.z.Point(i, s.random)
		s.probe.Place(z)
		seen := s.observe(logP, &r.failures)
		r.cells = append(r.cells, s.cell(logP, seen))
		logs = append(logs, r.cells[len(r.cells)-1].logDeviation)
		c := r.cells[len(r.cells)-1]
		if len(s.Outputs) > 1 {
			weight := s.probe.Output(1)
			if c = (cell{logP - weight.Log(), seen.g.Log() + weight.Log(), seen.g.Sign(), -inf}); seen.g.Sign() != 0 && weight.Sign() > 0 && weight.Finite() {
				r.weighted = append(r.weighted, c)
			}
		}
		if share := c.logP + 2*c.logDeviation; r.heaviest == nil || share > r.heaviestShare {
			r.heaviest, r.heaviestShare = z, share
		}
		if s.isRounded(seen.g) {
			rounded++
		}
	}
	if r.rounded = 2*rounded > len(sample); !r.rounded {
		r.logPs, r.logDeviations = append(r.logPs, r.logP), append(r.logDeviations, Median(logs))
	}
	if r.start < 0 {
		r.start, s.starts = len(s.starts), append(s.starts, start{z, r.logP})
	} else if r.logP > logStart {
		s.starts[r.start] = start{z, r.logP}
	}
}

// isRounded reports whether a value's distance from the centre has too few digits left for a run to rank it.
func (s *search) isRounded(g wide.Number) bool {
	// The error that a huge value may have grows with its log, beyond this.
	const fiveDigits, tenDigits, logHuge = 1e-5, 1e-10, 100
	d := wide.Sub(g, s.Centre)
	return d.Err() > fiveDigits*max(1, math.Abs(d.Log())/logHuge) && g.Err() > tenDigits
}

// keep adds what a run saw to the exploration.
func (s *search) keep(t target, r *tailRun) {
	logCopies := math.Log(float64(t.copies))
	profile := newProfile(r.cells)
	if len(s.Outputs) > 1 {
		profile = newProfile(r.weighted)
		profile.reweighted = true
	}
	if profile.logCopies = logCopies; r.heaviest != nil {
		s.probe.Place(r.heaviest)
		profile.Where = s.probe.bindings(s.Outputs[0])
	}
	s.Profiles = append(s.Profiles, profile)
	for kind := range r.failures {
		if kind.role == t.role {
			r.failures[kind] += logCopies
		}
	}
	s.addTally(r.failures)
	if t.isSingular() {
		if s.ruledOut == nil {
			s.ruledOut = map[uint64]float64{}
		}
		s.ruledOut[t.role] = min(s.ruledOut[t.role], r.logP+logCopies)
	}
	if r.end == unfinished && (t.isSingular() || t.copies == 1 && t.kind == towardsTerm) {
		s.LogUnsearched = max(s.LogUnsearched, r.logP)
	}
}

// isFading reports whether the levels add ever less to the variance, and by now too little to matter.
func (s *search) isFading(r *tailRun) bool {
	const logDeep, logSlight, window, logFall = -12, -5, 3, -1.5
	k := len(r.logPs) - 1
	share := func(k int) float64 { return r.logPs[k] + 2*(r.logDeviations[k]-s.LogSpread) }
	return k > window && r.logP < logDeep && share(k) < logSlight && share(k) < share(k-window)+logFall
}

// splitWhole follows the integrand into its tail, and measures the tail index if that is not proved.
func (s *search) splitWhole(t target) {
	// Deep in a run the points on one side die out by chance, so only its first levels tell the sides' shares.
	const logSidesFrom, logSidesTo = -8, -3.5
	// With no trouble in sight, a tail whose index is plainly above this need not be followed further.
	const lightIndex, lightLevels = 4, 16
	f := s.targets.compile(t, s.budget)
	if len(f.Coordinates) == 0 {
		return
	}
	var r *tailRun
	switch {
	case s.isDecided():
		r = s.split(t, f, population(f, 128, 512), func(r *tailRun) bool { return r.logP < logSidesFrom })
	case s.HasMoment(2):
		r = s.split(t, f, population(f, 64, 128), s.isFading)
		r = s.sharpen(t, f, r, s.isFading)
	default:
		r = s.split(t, f, population(f, 128, 512), func(r *tailRun) bool {
			return !s.hasHeavyTail() && len(r.logPs) >= lightLevels && r.index(0.5, 1) > lightIndex && r.index(0.75, 1) > lightIndex
		})
		if !r.levelled && !s.measureTail(r) {
			s.leaveOut("the search could not follow its tail far enough")
		}
	}
	s.keep(t, r)
	s.RightShare = s.Profiles[len(s.Profiles)-1].rightShare(logSidesFrom, logSidesTo)
}

// sharpen repeats a run with more points if it has met a rare event that matters, since a verdict turns on that probability and quotes it.
func (s *search) sharpen(t target, f *Function, r *tailRun, enough func(*tailRun) bool) *tailRun {
	// An event matters if it may add a thirtieth of a standard error to a run of the usual size. The first run can be that far out.
	// A failure matters unless it is far out of that run's reach.
	const logRare, logMatters, logRemote, mostPoints = -9, -10, -30, 2048
	n := min(usualWork/(r.pointWork+1), mostPoints) / ReferencePoints * ReferencePoints
	if len(r.logPs) == 0 || n <= len(r.ranks()) {
		return r
	}
	logReached := r.logPs[0]
	matters := t.gap != s.targets.zero && newProfile(slices.Clone(r.cells)).Split(0, -inf).Hidden > s.LogSpread+logMatters
	if len(r.failures) > 0 {
		logReached = slices.Max(slices.Collect(maps.Values(r.failures)))
		matters = logReached > logRemote
	}
	if !matters || logReached > logRare {
		return r
	}
	return s.split(t, f, n, enough)
}

// splitOthers goes after the targets that a plain sample leaves unexplored, as far as the work allows.
func (s *search) splitOthers(targets []target) {
	// A run that shows a heavier tail than this, or than is known, has too few points to be trusted with it.
	// The index is read from the levels after the share deepFrom, and is heavier than the known one if it is below this share of that.
	const suspectIndex, deepFrom, heavier = 2.8, 0.6, 0.9
	const plainPoints, usualEvaluations = 1024, 100_000
	// With a NaN as likely as this there will be no estimate, and only its chance is still wanted.
	const logInReach = -18
	targets = slices.DeleteFunc(targets, func(t target) bool {
		logTame := s.LogSpread + math.Log(TameReach)
		return t.kind == towardsTerm && t.logBound < logTame || t.kind == towardsFeature && math.Log(s.Fact().Size()) < logTame
	})
	slices.SortStableFunc(targets, func(a, b target) int {
		if a.turn != b.turn || a.isSingular() == b.isSingular() {
			return cmp.Compare(a.turn, b.turn)
		}
		return cmp.Compare(b.kind, a.kind) // within a turn the singular ones come first
	})
	if len(targets) > mostTargets && targets[mostTargets].isSingular() && targets[mostTargets].turn == 0 {
		s.leaveOut("it has too many possible poles to examine them all")
	}
	points := min(max(usualWork/4/PointWork(s.Program), 64), plainPoints)
	targets = s.targets.shortlist(targets, points, s.random, s.budget)

	// A role's later turns get only spare work, and the first turn of one that the verdict needs gets the most.
	noSpare, noUsual, noMore := s.budget.Allow(usualWork/4), s.probe.allow(usualEvaluations), s.budget.Allow(maxWork/4)
	for _, t := range targets {
		switch needed := t.kind == towardsNaN || t.kind == towardsPole && !s.IsRegular(); {
		case s.isDecided():
			return
		case t.turn > 0 && noSpare(), !needed && (noUsual() || s.NaN != nil && s.NaN.logSeen > logInReach):
			continue
		case noMore():
			s.leaveOut("it has too many possible poles to examine them all")
			continue
		}
		f := s.targets.compile(t, s.budget)
		if len(f.Coordinates) == 0 {
			continue
		}
		var enough func(*tailRun) bool
		if s.HasMoment(2) && (t.kind != towardsPole || !s.Fact().Wild) {
			enough = func(r *tailRun) bool { return s.isFading(r) && (t.kind == towardsPole || r.isOutpaced()) }
		}
		r := s.split(t, f, population(f, 64, 128), enough)
		if !s.HasMoment(2) && !r.levelled && r.index(deepFrom, 1) < min(suspectIndex, heavier*s.leastIndex()) {
			r = s.split(t, f, population(f, 128, 512), nil)
			s.measureTail(r)
		} else {
			r = s.sharpen(t, f, r, enough)
		}
		s.keep(t, r)
		// The patterns of fewer inputs than this are all within reach of a run.
		const fewestForPattern = 10
		if len(r.cells) == 0 && r.end == flat && t.kind == towardsTerm && len(f.Coordinates) >= fewestForPattern {
			// The run stuck on a plateau. By the rule of three, the term is rarer than this.
			logP := r.logP + math.Log(3/float64(len(r.ranks())))
			s.LogUnfound = max(s.LogUnfound, logP+min(t.logBound, s.logLargest()))
		}
	}
}

// isOutpaced reports whether the probability now falls faster than the square of the target's own size grows.
// Until then a term that is still small beside the rest of the integrand could, further out, add most of the variance.
func (r *tailRun) isOutpaced() bool {
	k := len(r.levels) - 1
	return k >= 2 && 2*(heightOf(r.levels[k].threshold)-heightOf(r.levels[k-2].threshold)) < -2*math.Log(survivors)
}

// A TailEstimate is a tail index that splitting has measured.
type TailEstimate struct {
	// Lo and Hi allow for the sampling error, and for an index that was still drifting where the run ended.
	Index, Lo, Hi float64
	Points        int
	// LogP is the log probability at which the run ended.
	LogP float64
	// Outward is set if that is mostly the improbability of extreme scores, and not of a thin region.
	Outward bool
}

func (s *search) leastIndex() float64 {
	if s.Tail == nil {
		return inf
	}
	return s.Tail.Index
}

// index returns the tail index that a stretch of the levels shows, given as shares of their number.
func (r *tailRun) index(from, to float64) float64 {
	n := float64(len(r.logPs))
	lo, hi := int(from*n), int(math.Ceil(to*n))
	if hi-lo < 3 {
		return inf
	}
	if _, slope := stat.LinearRegression(r.logPs[lo:hi], r.logDeviations[lo:hi], nil, false); slope < 0 {
		return -1 / slope
	}
	return inf
}

func (r *tailRun) isOutward() bool {
	excess := 0.0 // of the mean of |z|² over its usual value
	for _, j := range r.Coordinates {
		mean, sd := MeanAndSD(r.z[j])
		excess += max(mean*mean+sd*sd-1, 0)
	}
	return excess/2 > -r.logP*0.75
}

// measureTail reads the tail index from a run, and reports whether that went far enough to give one.
func (s *search) measureTail(r *tailRun) bool {
	const (
		fewestLevels = 8
		// The first levels are still in the body of the law.
		tailFrom, lateFrom = 0.4, 0.7
		// Related points make the variance of a level's log probability about this many times that of independent ones.
		related = 2
		// The interval reaches this many standard errors.
		reach = 2.5
		// A lognormal's index grows like the root of the depth, by a quarter from one half to the other, and without limit.
		lognormalDrift = 0.08
	)
	if len(r.logPs) < fewestLevels {
		return false
	}
	n := len(r.ranks())
	relativeError := func(share float64) float64 {
		return math.Sqrt(related*(1-survivors)/survivors/float64(n)/(share*float64(len(r.logPs)))) / -math.Log(survivors)
	}
	index, early, late := r.index(tailFrom, 1), r.index(tailFrom, lateFrom), r.index(lateFrom, 1)
	err := reach * relativeError(1-tailFrom)
	t := &TailEstimate{index, index * (1 - err), index * (1 + err), n, r.logP, r.isOutward()}
	// The difference of the two halves has twice the error of the whole. Only what is beyond that counts as drift.
	if drift := math.Abs(late/early-1) - 2*err; drift > 0 {
		// Under a log factor the index nears its limit like 1/depth, so about twice the last drift is still to come.
		err = reach * relativeError(1-lateFrom)
		switch t.Index, t.Lo, t.Hi = late, late*(1-err), late*(1+err); {
		case late < early:
			t.Lo -= 2 * drift * late
		case drift > lognormalDrift:
			t.Hi = inf
		default:
			t.Hi += 2 * drift * late
		}
	}
	if t.Lo < inf && (s.Tail == nil || t.Lo < s.Tail.Lo) {
		s.Tail = t
	}
	return true
}
