package rare

import (
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// fit returns at most so many components for a group. Their shares sum to 1.
func (s *rescue) fit(g group, most int) (components []component) {
	g = s.thinned(g, min(max(int(3*g.ess), 32), max(3072, 16384/len(s.inputs))))
	n := float64(g.z.size())
	clusters, _ := s.cluster(g.z, g.ess, most)
	for _, z := range clusters {
		share := float64(z.size()) / n
		components = append(components, component{terms: s.fitTerms(z, g.ess*share), share: share, ess: g.ess * share})
	}
	return components
}

// fewest is the effective number of points below which their spread means nothing.
const fewest = 6

// cluster halves the points again and again, and keeps the cuts that make normal
// laws fit much better. It returns the clusters, and the entropy of that fit.
func (s *rescue) cluster(z cloud, ess float64, most int) (clusters []cloud, entropy float64) {
	const worthwhile = 0.2
	n := z.size()
	rows := s.regress(z, ess)
	clusters, entropy = []cloud{z}, 0
	for _, r := range rows {
		entropy += r.entropy
	}
	least := float64(fewest + 2*len(z))
	if most < 2 || ess < 2*least {
		return clusters, entropy
	}
	// Of the two cuts, only the one that gains more at once is followed further.
	var best [2][]int
	lowest := inf
	for _, along := range [][]float64{principal(z), mostForked(z)} {
		halves, after := cut(along), 0.0
		for _, half := range halves {
			share := float64(len(half)) / float64(n)
			if share*ess < least {
				after = inf
				break
			}
			_, e := s.cluster(z.pick(half), share*ess, 1)
			after += share * (e - scalar.Log(share))
		}
		if after < lowest {
			best, lowest = halves, after
		}
	}
	if !(lowest < entropy+worthwhile) {
		return clusters, entropy
	}
	var parts []cloud
	after, first := worthwhile, min(max(most*len(best[0])/n, 1), most-1)
	for i, half := range best {
		share := float64(len(half)) / float64(n)
		more, e := s.cluster(z.pick(half), share*ess, []int{first, most - first}[i])
		parts, after = append(parts, more...), after+share*(e-scalar.Log(share))
	}
	if after < entropy {
		return parts, after
	}
	return clusters, entropy
}

// principal returns the points' positions along their direction of greatest spread.
func principal(z cloud) []float64 {
	along, means := make([]float64, z.size()), make([]float64, len(z))
	widest := 0.0
	for j, x := range z {
		var sd float64
		if means[j], sd = meanAndSD(x); sd > widest {
			widest = sd
			copy(along, x)
		}
	}
	direction := make([]float64, len(z))
	for range 6 {
		mean, sd := meanAndSD(along)
		for j, x := range z {
			direction[j] = simd.CrossMoment(x, means[j], 1, along, mean, 1/sd)
		}
		clear(along)
		for j, x := range z {
			simd.MulAdd(along, x, k(direction[j]), along)
		}
	}
	return along
}

// shape returns the skewness and the excess kurtosis.
func shape(x []float64) (skew, kurtosis float64) {
	mean, sd := meanAndSD(x)
	squares := make([]float64, len(x))
	simd.DiffMul(squares, x, k(mean), k(1/sd))
	simd.Mul(squares, squares, squares)
	_, fourths := simd.Moments(squares, 0, 1)
	n := float64(len(x))
	return simd.CrossMoment(squares, 0, 1, x, mean, 1/sd) / n, fourths/n - 3
}

// mostForked returns the coordinate that comes nearest to taking only two values, by Sarle's coefficient.
func mostForked(z cloud) []float64 {
	best, highest := z[0], 0.0
	for _, x := range z {
		if skew, kurtosis := shape(x); (skew*skew+1)/(kurtosis+3) > highest {
			best, highest = x, (skew*skew+1)/(kurtosis+3)
		}
	}
	return best
}

// cut divides points on a line into those nearer to each of two means.
func cut(x []float64) (halves [2][]int) {
	at, _ := meanAndSD(x)
	above := make([]float64, len(x))
	for range 8 {
		simd.Less(above, k(at), x)
		count, _ := simd.Moments(above, 0, 1)
		total, _ := simd.Moments(x, at, 1)
		upper := simd.CrossMoment(x, at, 1, above, 0, 1)
		at += (upper/count + (total-upper)/(float64(len(x))-count)) / 2
	}
	return [2][]int{where(len(x), func(i int) bool { return x[i] <= at }), where(len(x), func(i int) bool { return x[i] > at })}
}

// A row is a coordinate less what the earlier ones explain, if that is much.
type row struct {
	rest      []float64
	multiples []multiple
	// entropy is that of a normal law for the rest, allowing for the noise in its fit.
	entropy float64
}

// regress orthogonalises the points themselves, since a covariance matrix would lose a thin ridge to rounding.
func (s *rescue) regress(z cloud, ess float64) []row {
	const mostInputs, worthwhile = 64, 0.05
	n := z.size()
	joint := len(z) <= mostInputs && ess > float64(3*len(z)+fewest)
	rows := make([]row, len(z))
	// Each of the basis is the sum of the coordinates times a recipe, less its mean.
	var basis, recipes [][]float64
	var norms []float64
	for j, x := range z {
		mean, sd := meanAndSD(x)
		rows[j] = row{rest: x, entropy: scalar.Log(sd) + 3/ess}
		s.work += n
		if !joint {
			continue
		}
		rest, recipe := make([]float64, n), make([]float64, len(z))
		simd.Sub(rest, x, k(mean))
		recipe[j] = 1
		for i, b := range basis {
			by := k(simd.CrossMoment(rest, 0, 1, b, 0, 1) / norms[i])
			simd.SubMul(rest, b, by, rest)
			simd.SubMul(recipe, recipes[i], by, recipe)
		}
		s.work += n * j / 2
		_, norm := simd.Moments(rest, 0, 1)
		if !(norm > 0) {
			continue
		}
		basis, recipes, norms = append(basis, rest), append(recipes, recipe), append(norms, norm)
		if entropy := scalar.Log(norm/float64(n))/2 + float64(3+2*j)/ess; entropy+worthwhile < rows[j].entropy {
			rows[j] = row{rest: slices.Clone(x), entropy: entropy + worthwhile}
			for i, by := range recipe[:j] {
				rows[j].multiples = append(rows[j].multiples, multiple{i, -by})
				simd.MulAdd(rows[j].rest, z[i], k(by), rows[j].rest)
			}
		}
	}
	return rows
}

// fitTerms fits one component. Inputs with one law that look alike share an axis, which is then far less noisy.
func (s *rescue) fitTerms(z cloud, ess float64) (terms []term) {
	rows := s.regress(z, ess)
	axes, done := make([]*axis, len(z)), make([]bool, len(z))
	for _, alike := range s.alike {
		free := slices.DeleteFunc(slices.Clone(alike), func(j int) bool { return rows[j].multiples != nil })
		for pool := pooled(z, free, ess); len(pool) > 1; pool = pooled(z, free, ess) {
			const enough = 8192
			var values []float64
			for i, j := range pool {
				for at, stride := i, 1+len(pool)*z.size()/enough; at < i+z.size(); at += stride {
					values = append(values, z[j][at%z.size()])
				}
			}
			a := s.fitAxis(values, min(ess*float64(len(pool)), float64(len(values))), s.tables[pool[0]])
			for _, j := range pool {
				axes[j], done[j] = a, true
			}
			free = slices.DeleteFunc(free, func(j int) bool { return done[j] })
		}
	}
	for j, r := range rows {
		switch {
		case done[j]:
		case r.multiples == nil:
			axes[j] = s.fitAxis(r.rest, ess, s.tables[j])
		default:
			if axes[j] = s.fitAxis(r.rest, ess, nil); axes[j] == nil {
				axes[j] = normalAxis(0, 1)
			}
		}
		if axes[j] != nil {
			terms = append(terms, term{j, axes[j], r.multiples})
		}
	}
	return terms
}

// pooled returns those of the coordinates whose mean and spread are the typical ones, but for noise.
func pooled(z cloud, coordinates []int, ess float64) []int {
	if len(coordinates) < 3 || ess < 3*fewest {
		return nil
	}
	means, sds := make([]float64, len(coordinates)), make([]float64, len(coordinates))
	for i, j := range coordinates {
		means[i], sds[i] = meanAndSD(z[j])
	}
	mean, sd := median(means), median(sds)
	noise := 3 * sd / math.Sqrt(ess)
	pool := where(len(coordinates), func(i int) bool { return math.Abs(means[i]-mean) <= noise && math.Abs(sds[i]-sd) <= noise })
	for i, at := range pool {
		pool[i] = coordinates[at]
	}
	return pool
}
