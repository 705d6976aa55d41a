package explore

import (
	"math"

	"montecalc/builtins/family"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// The Markov moves of a splitter. Each leaves the normal law above the threshold unchanged.

// A mover holds the trial points of a splitter.
type mover struct {
	trial Points
	// tried holds the trials' ranks and sizes.
	tried Points
	// slack is how far the log density of each trial may still fall.
	slack, scratch []float64
	// alike lists, for each coordinate, those that have the same law.
	alike [][]int
}

func newMover(f *Function, n int) mover {
	inputs := f.model.Inputs
	m := mover{trial: make(Points, len(inputs)), tried: NewPoints(2, n), slack: make([]float64, n), scratch: make([]float64, n), alike: make([][]int, len(inputs))}
	for draw, x := range NewPoints(len(f.Coordinates), n) {
		m.trial[f.Coordinates[draw]] = x
	}
	for _, all := range f.model.Alike {
		used := gather(all, Where(len(all), func(i int) bool { return m.trial[all[i]] != nil }))
		for _, j := range used {
			m.alike[j] = used
		}
	}
	return m
}

// A tuning is the sizes of the moves at one level.
type tuning struct {
	// spread is each coordinate's standard deviation, and stride the multiple of it that an autoregressive step moves.
	spread []float64
	stride float64
	// A differential step is this multiple of the difference between two reference points.
	differential float64
	reference    Points
	// renewal is the share of the inputs that are drawn afresh at once.
	renewal float64
}

const (
	// ReferencePoints is their number. A population is at its fastest as a multiple of it.
	ReferencePoints = 64
	movesPerSweep   = 5
)

func (s *splitter) firstTuning() tuning {
	return tuning{stride: 0.8, renewal: 0.3, differential: 1 / math.Sqrt(float64(len(s.Coordinates)))}
}

// measure fits a tuning to the population.
func (s *splitter) measure(t *tuning) {
	const ofCopies = 0.1 // the spread to try if all are copies of one point
	t.spread = make([]float64, len(s.z))
	for _, j := range s.Coordinates {
		if _, t.spread[j] = MeanAndSD(s.z[j]); t.spread[j] == 0 {
			t.spread[j] = ofCopies
		}
	}
	chosen := make([]int, ReferencePoints)
	for i := range chosen {
		chosen[i] = i * len(s.slack) / ReferencePoints
	}
	t.reference = s.z.Pick(chosen)
}

// sweep moves every point movesPerSweep times. If tune is set, it steers each kind of move towards its best rate of acceptance.
func (s *splitter) sweep(l *level, tune bool) {
	const bestRate, bestDifferentialRate, longestStride = 0.4, 0.3, 10
	accept := func(size *float64, wanted, most float64) {
		if accepted := s.accept(l.threshold); tune {
			*size = min(*size*min(max(accepted/wanted, 0.2), 1.5), most)
		}
	}
	// Differential steps follow a thin region among a few inputs. Among many they
	// do less good than fresh draws, and pull a point towards its own ancestors.
	const few, many = 8, 32
	for _, mostInputs := range []int{many, few} {
		s.autoregress(&l.tuning)
		accept(&l.stride, bestRate, longestStride)
		if len(s.Coordinates) <= mostInputs {
			s.differentiate(&l.tuning)
			accept(&l.differential, bestDifferentialRate, 1)
		} else {
			s.renew(&l.tuning)
			accept(&l.renewal, bestRate, 1)
		}
	}
	s.trySymmetries()
	s.accept(l.threshold)
}

// renew proposes fresh draws for some of the inputs.
func (s *splitter) renew(t *tuning) {
	chance := constant(max(t.renewal, 1/float64(len(s.Coordinates))))
	for _, j := range s.Coordinates {
		s.random.fill(standardUniform, s.scratch)
		s.random.fill(standardNormal, s.trial[j])
		simd.Less(s.scratch, s.scratch, chance)
		simd.Select(s.trial[j], s.scratch, s.trial[j], s.z[j])
	}
	clear(s.slack)
}

// autoregress proposes a preconditioned Crank-Nicolson step. Strides vary from point to point, since modes vary in width.
func (s *splitter) autoregress(t *tuning) {
	variety, strides := s.slack, s.tried[0]
	s.random.fill(standardNormal, variety)
	simd.Mul(variety, variety, constant(1/math.Sqrt(float64(len(s.Coordinates)))))
	simd.Exp(variety, variety)
	for _, j := range s.Coordinates {
		simd.Mul(strides, variety, constant(t.stride*t.spread[j]))
		simd.Min(strides, strides, constant(1))
		s.random.fill(standardNormal, s.scratch)
		simd.Mul(s.scratch, s.scratch, strides)
		simd.SubMul(strides, strides, strides, constant(1))
		simd.Sqrt(strides, strides)
		simd.MulAdd(s.trial[j], s.z[j], strides, s.scratch)
	}
	clear(s.slack)
}

// differentiate proposes a step of differential evolution, along the difference of two reference points.
func (s *splitter) differentiate(t *tuning) {
	a, b := s.random.Perm(ReferencePoints), s.random.Perm(ReferencePoints)
	var steps [ReferencePoints]float64
	s.random.fill(standardExponential, s.slack)
	for _, j := range s.Coordinates {
		for i := range steps {
			steps[i] = t.differential * (t.reference[j][a[i]] - t.reference[j][b[i]])
		}
		for i := 0; i < len(s.scratch); i += ReferencePoints {
			copy(s.scratch[i:], steps[:])
		}
		simd.Add(s.trial[j], s.z[j], s.scratch)
		simd.AddMul(s.scratch, s.trial[j], s.z[j], s.scratch)
		simd.SubMul(s.slack, s.scratch, constant(0.5), s.slack)
	}
}

// trySymmetries proposes the moves that cross from one mode to another. Most are symmetries of the
// inputs' joint law, since a rare event that shares such a symmetry has a mode for each image.
func (s *splitter) trySymmetries() {
	// These are the cumulative odds of the moves.
	const reflectOne, reflectAlike, reflectAll, reflectRest, redrawOne, relabelAtoms, exchangeTwo, rotateAll = 2, 3, 4, 6, 10, 12, 16, 22
	clear(s.slack)
	for _, j := range s.Coordinates {
		copy(s.trial[j], s.z[j])
	}
	pick := func() int { return s.Coordinates[s.random.IntN(len(s.Coordinates))] }
	// Rotations of a shuffled list add up to every permutation.
	shuffled := s.alike[pick()]
	s.random.Shuffle(len(shuffled), func(a, b int) { shuffled[a], shuffled[b] = shuffled[b], shuffled[a] })
	for i := range s.slack {
		j := pick()
		alike, in := s.alike[j], &s.model.Inputs[j]
		switch kind, other := s.random.IntN(rotateAll), s.random.IntN(len(alike)); {
		case kind < reflectOne:
			s.trial[j][i] = -s.z[j][i]
		case kind < reflectAlike:
			for _, j := range alike {
				s.trial[j][i] = -s.z[j][i]
			}
		case kind < reflectAll:
			for _, j := range s.Coordinates {
				s.trial[j][i] = -s.z[j][i]
			}
		case kind < reflectRest: // in a sequence, this changes how one pair of neighbours compares and leaves the others alone
			for _, j := range s.Coordinates[s.random.IntN(len(s.Coordinates)):] {
				s.trial[j][i] = -s.z[j][i]
			}
		case kind < redrawOne || len(alike) == 1:
			s.trial[j][i] = s.random.NormFloat64()
		case kind < relabelAtoms && in.Marginal != nil && in.Discrete:
			s.relabel(i, alike)
		case kind < exchangeTwo:
			s.trial[j][i], s.trial[alike[other]][i] = s.z[alike[other]][i], s.z[j][i]
		default:
			for _, j := range alike {
				s.trial[j][i], other = s.z[alike[other]][i], (other+1)%len(alike)
			}
		}
	}
	const pointWork = 30
	s.budget.Spent += len(s.slack) * (pointWork + len(s.Coordinates))
}

// relabel shifts the probabilities of like discrete inputs round a circle, by a whole number of atoms.
// Dice that all show one face then all show another.
func (s *splitter) relabel(point int, alike []int) {
	m := s.model.Inputs[alike[0]].Marginal
	shift := m.Law.CDF(m.at(s.random.NormFloat64()).Float(), family.Tail{})
	if s.random.IntN(2) == 0 { // each shift must be as likely as its reverse
		shift = 1 - shift
	}
	for _, j := range alike {
		_, u := math.Modf(special.NormalTails(s.z[j][point]).Side(false) + shift)
		if u == 0 || shift == 0 || shift == 1 {
			s.slack[point] = -1
			return
		}
		s.trial[j][point] = scalar.NormalQuantile(u)
	}
	s.budget.Spent += quantileWork/4 + 4*StepWork*len(alike)
}

// accept moves the points whose trials are high and probable enough, and returns their share.
func (s *splitter) accept(threshold float64) float64 {
	s.Run(s.trial, s.tried)
	moved := s.scratch
	simd.LessEqual(moved, constant(threshold), s.tried[0])
	simd.LessEqual(s.slack, constant(0), s.slack)
	simd.Mul(moved, moved, s.slack)
	count, _ := simd.Moments(moved, 0, 1)
	if math.IsNaN(count) {
		for i, m := range moved {
			if math.IsNaN(m) {
				moved[i] = 0
			}
		}
		count, _ = simd.Moments(moved, 0, 1)
	}
	for _, j := range s.Coordinates {
		simd.Select(s.z[j], moved, s.trial[j], s.z[j])
	}
	for i := range s.seen {
		simd.Select(s.seen[i], moved, s.tried[i], s.seen[i])
	}
	s.budget.Spent += len(moved) * (4 + 2*len(s.Coordinates))
	return count / float64(len(moved))
}
