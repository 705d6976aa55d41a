package explore

import (
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
)

// A splitter carries out multilevel splitting. Its population keeps the points of highest rank, and
// refills itself by Markov moves that stay as high. It is thus always a sample of the normal law
// above the last threshold, whose probability it knows.
type splitter struct {
	*Batch
	random *Rand
	// logP is the log probability of the region that the points fill.
	logP float64
	z    Points
	// seen holds the ranks and the sizes of the points.
	seen Points
	// levels are those passed so far, and pointWork is what they cost for each point.
	levels    []level
	pointWork int
	// isEvent is set if the size is constant, so that there is only a gap to close.
	isEvent bool
	mover
}

// A level is a threshold, and the moves that suit the region above it.
type level struct {
	threshold float64
	// sweeps is the number of rounds of moves: more where few points pass the threshold.
	sweeps int
	tuning
}

const (
	// survivors is the share of the points that pass each level. The variance for a given cost is least near it.
	survivors = 0.25
	// logFloor is the log of the least probability that a float64 holds.
	logFloor = -740
)

// newSplitter starts from n plain draws. The function's outputs are a rank and a size.
func newSplitter(f *Function, n int, r *Rand, budget *Budget) *splitter {
	s := &splitter{Batch: f.NewBatch(n, budget), random: r, z: f.draw(n, r), seen: NewPoints(2, n)}
	s.mover, s.isEvent = newMover(f, n), f.Code[f.Outputs[1]].Kind == program.Const
	s.Run(s.z, s.seen)
	for i, rank := range s.ranks() {
		if math.IsNaN(rank) {
			s.ranks()[i] = -inf
		}
	}
	return s
}

func (s *splitter) ranks() []float64 { return s.seen[0] }
func (s *splitter) sizes() []float64 { return s.seen[1] }

// An ending is why a splitting run stopped.
type ending int

const (
	sufficient ending = iota // its caller had seen enough
	flat                     // all the points stayed tied, at the top or on a plateau
	unfinished               // it ran out of work
)

// A shell is the points that one level leaves behind. Each stands for a region of log probability logP.
type shell struct {
	points []int
	logP   float64
}

// run raises the threshold level by level, and passes each shell to leave. Before each level it
// asks enough, giving the lowest and the highest rank. The last shell is all the points that remain.
func (s *splitter) run(over func() bool, enough func(lowest, highest float64) bool, leave func(shell)) (end ending) {
	n := len(s.ranks())
	// Where all are tied, more moves may find a way up. That takes longer in more dimensions, and is worth more with more points.
	const patienceAtTop, leastPatience, mostPatience = 2, 8, 200
	patience := min(max(n*n>>13, 2*len(s.Coordinates), leastPatience), mostPatience)
	next := level{tuning: s.firstTuning()}
	for ties := 0; ; {
		ranks := slices.Sorted(slices.Values(s.ranks()))
		lowest, highest := ranks[0], ranks[n-1]
		next.threshold = ranks[n-int(survivors*float64(n))]
		if ties++; highest > lowest {
			// Where most are tied at the bottom, the threshold is the next rank up.
			ties, next.threshold = 0, max(next.threshold, ranks[slices.IndexFunc(ranks, func(r float64) bool { return r > lowest })])
		}
		switch {
		case enough(lowest, highest):
			end = sufficient
		case ties > patience || ties > patienceAtTop && heightOf(lowest) > -math.MaxFloat64/2 || lowest == inf:
			end = flat
		case over() || s.logP < logFloor:
			end = unfinished
		default:
			leave(s.below(next.threshold))
			s.climb(&next, ties == 0)
			continue
		}
		leave(s.below(math.NaN()))
		return end
	}
}

// below returns the points that fail a threshold. All fail NaN.
func (s *splitter) below(threshold float64) shell {
	n := len(s.ranks())
	return shell{Where(n, func(i int) bool { return !(s.ranks()[i] >= threshold) }), s.logP - math.Log(float64(n))}
}

// climb passes one level, and tunes its moves. It records the level if that leaves any points behind.
func (s *splitter) climb(l *level, record bool) {
	before, spent := s.logP, s.budget.Spent
	s.resample(l.threshold)
	l.sweeps = max(int(before-s.logP), 1)
	if l.threshold > gapClosed && s.isEvent && s.ranks()[0] == 0 {
		l.sweeps += 2 // the event is reached, and these points are all that the run will leave of it
	}
	for range l.sweeps {
		s.measure(&l.tuning)
		s.sweep(l, true)
	}
	if record {
		s.levels, s.pointWork = append(s.levels, *l), s.pointWork+(s.budget.Spent-spent)/len(s.ranks())
	}
}

// resample replaces the points below a threshold with copies of the others. It reports whether there were any others.
func (s *splitter) resample(threshold float64) bool {
	simd.LessEqual(s.scratch, constant(threshold), s.ranks())
	kept, _ := simd.Moments(s.scratch, 0, 1)
	if kept == 0 {
		return false
	}
	n := len(s.scratch)
	s.logP += scalar.Log(kept / float64(n))
	parents := s.random.Resample(s.scratch, n)
	for _, x := range slices.Concat(s.z, s.seen) {
		if x != nil {
			for i, parent := range parents {
				s.scratch[i] = x[parent]
			}
			copy(x, s.scratch)
		}
	}
	const sortWork = 40
	s.budget.Spent += n * (sortWork + len(s.Coordinates))
	return true
}

// A Schedule is the frozen levels of a splitting run. Repeating them with fresh draws gives unbiased estimates.
type Schedule struct {
	function *Function
	levels   []level
	// PointWork is the cost of moving one point at every level.
	PointWork int
	// Finished is set if nothing that matters lies above the last level.
	Finished bool
}

// Levels returns the number of levels.
func (sc *Schedule) Levels() int { return len(sc.levels) }

// Moves returns the number of evaluations that one point takes to pass every level.
func (sc *Schedule) Moves() (moves int) {
	for _, l := range sc.levels {
		moves += l.sweeps * movesPerSweep
	}
	return moves
}

// Repeat passes the levels with n fresh points, and gives leave those left behind at each, with the log probability that each stands for.
func (sc *Schedule) Repeat(n int, r *Rand, budget *Budget, leave func(z Points, logP float64)) {
	s := newSplitter(sc.function, n, r, budget)
	leaveBelow := func(threshold float64) {
		if sh := s.below(threshold); len(sh.points) > 0 {
			z := s.z.Pick(sh.points)
			for j := range z {
				if z[j] == nil {
					z[j] = r.Fill(NewPoints(1, len(sh.points)))[0]
				}
			}
			leave(z, sh.logP)
		}
	}
	for _, l := range sc.levels {
		if leaveBelow(l.threshold); !s.resample(l.threshold) || budget.Interrupted() {
			return
		}
		for range l.sweeps {
			s.sweep(&l, false)
		}
	}
	leaveBelow(math.NaN())
}
