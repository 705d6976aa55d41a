package estimate

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Noise is an error written as a sum of independent errors of unit size, so that estimates which share some can be combined.
type Noise map[Source]float64

// A Source is one of the independent errors of a run.
type Source struct {
	Seed       uint64
	Run, Index int
}

func (n Noise) addScaled(other Noise, factor float64) {
	for source, size := range other {
		n[source] += factor * size
	}
}

// Size returns the standard error. Separate runs with one seed are correlated
// in a way that is not known, so their errors add up in full.
func (n Noise) Size() float64 {
	sources := slices.SortedFunc(maps.Keys(n), func(a, b Source) int {
		return cmp.Or(cmp.Compare(a.Seed, b.Seed), cmp.Compare(a.Run, b.Run), cmp.Compare(a.Index, b.Index))
	})
	var total, ofSeed, ofRun float64
	for i, s := range sources {
		ofRun = math.Hypot(ofRun, n[s])
		newSeed := i+1 == len(sources) || sources[i+1].Seed != s.Seed
		if newSeed || sources[i+1].Run != s.Run {
			ofSeed, ofRun = ofSeed+ofRun, 0
		}
		if newSeed {
			total, ofSeed = math.Hypot(total, ofSeed), 0
		}
	}
	return total
}
