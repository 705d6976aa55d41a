package proposal

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/explore"
)

// fit returns at most so many components for a sample. Their shares sum to 1.
func (f *Fitter) fit(s explore.Sample, most int) (components []component) {
	const fewestPoints, mostPoints, mostNumbers = 32, 3072, 16384
	s = s.Thinned(min(max(int(3*s.ESS), fewestPoints), max(mostPoints, mostNumbers/len(f.Inputs))), f.Random)
	clusters, _ := f.cluster(s.Z, s.ESS, most)
	for _, z := range clusters {
		share := float64(z.Len()) / float64(s.Z.Len())
		components = append(components, component{terms: f.fitTerms(z, s.ESS*share), share: share, ess: s.ESS * share})
	}
	return components
}

// cluster halves the points again and again, and keeps the cuts that make normal
// laws fit much better. It returns the clusters, and the entropy of that fit.
func (f *Fitter) cluster(z explore.Points, ess float64, most int) (clusters []explore.Points, entropy float64) {
	const worthwhile = 0.2 // a fall in entropy that pays for a component
	n := z.Len()
	for _, r := range f.regress(z, ess) {
		entropy += r.entropy
	}
	clusters = []explore.Points{z}
	least := float64(fewest + min(2*len(z), 3*fewest))
	if most < 2 || ess < 2*least {
		return clusters, entropy
	}
	// A cut is followed further only if it loses little at once.
	halves, atOnce := twoMeans(principalComponent(z)), 0.0
	for _, half := range halves {
		share := float64(len(half)) / float64(n)
		if share*ess < least {
			return clusters, entropy
		}
		_, e := f.cluster(z.Pick(half), share*ess, 1)
		atOnce += share * (e - scalar.Log(share))
	}
	if !(atOnce < entropy+worthwhile) {
		return clusters, entropy
	}
	var parts []explore.Points
	after, first := worthwhile, min(max(most*len(halves[0])/n, 1), most-1)
	for i, half := range halves {
		share := float64(len(half)) / float64(n)
		more, e := f.cluster(z.Pick(half), share*ess, []int{first, most - first}[i])
		parts, after = append(parts, more...), after+share*(e-scalar.Log(share))
	}
	if after < entropy {
		return parts, after
	}
	return clusters, entropy
}

// principalComponent returns the points' positions along their direction of greatest spread, by power iteration.
func principalComponent(z explore.Points) []float64 {
	const iterations = 6
	along, means := make([]float64, z.Len()), make([]float64, len(z))
	widest := 0.0
	for j, x := range z {
		var sd float64
		if means[j], sd = explore.MeanAndSD(x); sd > widest {
			widest = sd
			copy(along, x)
		}
	}
	direction := make([]float64, len(z))
	for range iterations {
		mean, sd := explore.MeanAndSD(along)
		for j, x := range z {
			direction[j] = simd.CrossMoment(x, means[j], 1, along, mean, 1/sd)
		}
		clear(along)
		for j, x := range z {
			simd.MulAdd(along, x, constant(direction[j]), along)
		}
	}
	return along
}

// twoMeans divides points on a line into those nearer to each of two means.
func twoMeans(x []float64) (halves [2][]int) {
	const iterations = 8
	at, _ := explore.MeanAndSD(x)
	above := make([]float64, len(x))
	for range iterations {
		simd.Less(above, constant(at), x)
		count, _ := simd.Moments(above, 0, 1)
		total, _ := simd.Moments(x, at, 1)
		upper := simd.CrossMoment(x, at, 1, above, 0, 1)
		at += (upper/count + (total-upper)/(float64(len(x))-count)) / 2
	}
	return [2][]int{explore.Where(len(x), func(i int) bool { return x[i] <= at }), explore.Where(len(x), func(i int) bool { return x[i] > at })}
}

// A residual is a coordinate less what the earlier ones explain, if that is much.
type residual struct {
	values    []float64
	multiples []multiple
	// entropy is that of a normal law for the values, with a penalty for each number fitted.
	entropy float64
}

// regress orthogonalises the points themselves, since a covariance matrix would lose a thin ridge to rounding.
func (f *Fitter) regress(z explore.Points, ess float64) []residual {
	const mostInputs, worthwhile = 64, 0.05
	n := z.Len()
	joint := len(z) <= mostInputs && ess > float64(3*len(z)+fewest)
	residuals := make([]residual, len(z))
	// Each of the basis is the sum of the coordinates times its coefficients, less its mean.
	var basis, coefficients [][]float64
	var norms []float64
	for j, x := range z {
		mean, sd := explore.MeanAndSD(x)
		residuals[j] = residual{values: x, entropy: scalar.Log(sd) + 3/ess}
		f.Budget.Spent += n
		if !joint || f.Inputs[j].IsDiscrete() { // a shear would move a score off its atom
			continue
		}
		rest, own := make([]float64, n), make([]float64, len(z))
		simd.Sub(rest, x, constant(mean))
		own[j] = 1
		for i, b := range basis {
			by := constant(simd.CrossMoment(rest, 0, 1, b, 0, 1) / norms[i])
			simd.SubMul(rest, b, by, rest)
			simd.SubMul(own, coefficients[i], by, own)
		}
		f.Budget.Spent += n * j / 2
		_, norm := simd.Moments(rest, 0, 1)
		if !(norm > 0) {
			continue
		}
		basis, coefficients, norms = append(basis, rest), append(coefficients, own), append(norms, norm)
		if entropy := scalar.Log(norm/float64(n))/2 + float64(3+2*j)/ess + worthwhile; entropy < residuals[j].entropy {
			r := residual{values: slices.Clone(x), entropy: entropy}
			for i, by := range own[:j] {
				r.multiples = append(r.multiples, multiple{i, -by})
				simd.MulAdd(r.values, z[i], constant(by), r.values)
			}
			residuals[j] = r
		}
	}
	return residuals
}

// fitTerms fits one component. Inputs with one law that look alike share a transform, which is then far less noisy.
func (f *Fitter) fitTerms(z explore.Points, ess float64) (terms []term) {
	const enough = 8192 // values, for a pooled fit
	residuals := f.regress(z, ess)
	transforms, done := make([]*transform, len(z)), make([]bool, len(z))
	for _, alike := range f.Alike {
		free := slices.DeleteFunc(slices.Clone(alike), func(j int) bool { return residuals[j].multiples != nil })
		for pool := pooled(z, free, ess); len(pool) > 1; pool = pooled(z, free, ess) {
			var values []float64
			for i, j := range pool {
				for at, stride := i, 1+len(pool)*z.Len()/enough; at < i+z.Len(); at += stride {
					values = append(values, z[j][at%z.Len()])
				}
			}
			t := f.fitTransform(values, min(ess*float64(len(pool)), float64(len(values))), f.Inputs[pool[0]].Marginal)
			for _, j := range pool {
				transforms[j], done[j] = t, true
			}
			free = slices.DeleteFunc(free, func(j int) bool { return done[j] })
		}
	}
	for j, r := range residuals {
		switch {
		case done[j]:
		case r.multiples == nil:
			transforms[j] = f.fitTransform(r.values, ess, f.Inputs[j].Marginal)
		default:
			transforms[j] = cmp.Or(f.fitTransform(r.values, ess, nil), linear(0, 1))
		}
		if transforms[j] != nil {
			terms = append(terms, term{j, transforms[j], r.multiples})
		}
	}
	return terms
}

// pooled returns those of the coordinates whose mean and spread are within three standard errors of the typical ones.
func pooled(z explore.Points, coordinates []int, ess float64) []int {
	if len(coordinates) < 3 || ess < 3*fewest {
		return nil
	}
	means, sds := make([]float64, len(coordinates)), make([]float64, len(coordinates))
	for i, j := range coordinates {
		means[i], sds[i] = explore.MeanAndSD(z[j])
	}
	mean, sd := explore.Median(means), explore.Median(sds)
	noise := 3 * sd / math.Sqrt(ess)
	pool := explore.Where(len(coordinates), func(i int) bool { return math.Abs(means[i]-mean) <= noise && math.Abs(sds[i]-sd) <= noise })
	for i, at := range pool {
		pool[i] = coordinates[at]
	}
	return pool
}
