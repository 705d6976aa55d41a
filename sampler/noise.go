package sampler

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Noise is an error written as a sum of independent unit errors, so that results which share some can be combined.
type noise map[noiseSource]float64

type noiseSource struct {
	seed  uint64
	run   int
	index int
}

func (n noise) addScaled(other noise, factor float64) {
	for source, size := range other {
		n[source] += factor * size
	}
}

// size returns the standard error. Separate runs with one seed are correlated
// in a way that is not known, so their errors add up in full.
func (n noise) size() float64 {
	sources := slices.SortedFunc(maps.Keys(n), func(a, b noiseSource) int {
		return cmp.Or(cmp.Compare(a.seed, b.seed), cmp.Compare(a.run, b.run), cmp.Compare(a.index, b.index))
	})
	var total, ofSeed, ofRun float64
	for i, s := range sources {
		ofRun = math.Hypot(ofRun, n[s])
		newSeed := i+1 == len(sources) || sources[i+1].seed != s.seed
		if newSeed || sources[i+1].run != s.run {
			ofSeed, ofRun = ofSeed+ofRun, 0
		}
		if newSeed {
			total, ofSeed = math.Hypot(total, ofSeed), 0
		}
	}
	return total
}
