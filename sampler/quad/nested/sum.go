package nested

import (
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
)

// sumAtoms adds up the listed atoms.
func (l *level) sumAtoms() (total estimate) {
	for block := range slices.Chunk(l.atoms, batch) {
		l.n = 0
		for _, x := range block {
			l.push(x, 1, float64(len(l.atoms)), inside)
		}
		l.addPoints(&total)
	}
	return total
}

// addPoints adds the points to a sum, and returns their part of it.
func (l *level) addPoints(total *estimate) (part estimate) {
	l.tape.run(l.depth, l.x[:l.n]...)
	l.evaluate(believed)
	for i := range l.n {
		part.add(estimate{l.f[i], l.err[i], l.size[i]})
	}
	part.err += 0x1p-53 * math.Abs(total.value)
	total.add(part)
	l.aim(*total)
	return part
}

// sumWhole adds up the whole numbers of the support, outward from the centre.
func (l *level) sumWhole() (total estimate) {
	const (
		cheapBlock, dearBlock = 32, 4 // terms at a time, which are dear if each is an inner line
		leastWorkOfTerm       = 10
		typicalTerms          = 5   // that count, among which the inner lines' tolerance is shared
		logFaint              = -38 // a mass this small is below the rounding of the sum
	)
	block := cheapBlock
	if l.inner != nil {
		block = dearBlock
	}
	if !l.fixed && l.cutOnly && !slices.ContainsFunc(l.features, l.moves) {
		return total
	}
	for side, way := range [...]float64{-1, 1} {
		x, until := l.centre+float64(side), l.body[side]
		signs := make([]float64, len(l.features))
		for way*x <= way*l.reach[side] && scalar.Finite(total.value) {
			if l.stopped() || x+way == x || way*(until-x) > float64(l.Work)/leastWorkOfTerm {
				return unknown
			}
			if side == 1 && x == l.centre+1 && l.depth > 0 {
				l.n = 0
				l.push(l.centre, 1, 1, inside)
				l.tape.run(l.depth, l.centre)
				l.noteSigns(signs, way)
			}
			for l.n = 0; l.n < block && way*x <= way*l.reach[side]; x += way {
				l.push(x, 1, typicalTerms, inside)
			}
			part := l.addPoints(&total)
			l.noteSigns(signs, way)
			if end := [...]float64{l.lo, l.hi}[side]; way*x > way*l.reach[side] && l.reach[side] != end && part.size > negligible*l.tolerance {
				return unknown // the terms outlast the search
			}
			if way*x <= way*until || part.size > negligible*l.tolerance && !l.cutOnly || l.tape.column(l.logDensity, l.depth, l.n)[l.n-1] > logFaint {
				continue
			}
			var rest float64
			if until, rest = l.lookAhead(x, side, total.size > 0); way*until < way*x {
				total.err += rest
				break
			}
		}
	}
	return total
}

// moves reports whether a feature marks a jump that an outer, continuous input can move.
func (l *level) moves(g feature) bool {
	return g.kind != transition && g.kind != phase && slices.ContainsFunc(l.levels[:l.depth], func(outer *level) bool {
		return outer.spread && l.tape.dependsOn(g.ref, outer.depth)
	})
}

// noteSigns adds to the pattern the points at which a moving feature has changed since the one before.
func (l *level) noteSigns(signs []float64, way float64) {
	for j, g := range l.features {
		if !l.moves(g) {
			continue
		}
		for i, v := range l.tape.columns[g.ref][:l.n] {
			sign := math.Copysign(1, v)
			if l.x[i] == l.lo && sign > 0 {
				l.mix(uint64(j))
			}
			if sign == -signs[j] {
				l.mix(uint64(j) + math.Float64bits(l.x[i]-way/2)>>20)
			}
			signs[j] = sign
		}
	}
}

// lookAhead looks at a few points from x outward. It returns the farthest that the
// sum must go on to, which is short of x if there is none, and a bound on the rest.
func (l *level) lookAhead(x float64, side int, seenAny bool) (until, rest float64) {
	const most, growth = 32, 1.5 // so the points reach some 100,000 times as far as the first step
	way, unit := float64(2*side-1), max(1, l.scale/8)
	until = x - way
	if l.cutOnly || way*x > way*l.reach[side] {
		return until, 0
	}
	l.n = 0
	l.push(until, 1, 1, inside)
	for stride := 1.0; l.n < most && x != l.x[l.n-1]; stride = math.Ceil(stride * growth) {
		l.push(x, stride, 1, inside)
		x = way * min(way*x+math.Ceil(stride*unit), math.Floor(way*l.reach[side]))
	}
	l.tape.run(l.depth, l.x[:l.n]...)
	l.evaluate(final)
	for i := 1; i < l.n; i++ {
		// Until something has been seen, any point with a weight may be the one that counts.
		live := l.logWeightAt(i-1) > underflow
		matters := !(l.size[i] <= negligible*l.tolerance) || live && !seenAny && l.absolute == 0
		for _, g := range l.features {
			values := l.tape.columns[g.ref]
			matters = matters || live && g.kind == breakpoint && (values[i] <= 0) != (values[i-1] <= 0) && !l.moves(g)
		}
		if rest += 2 * l.size[i] * unit; matters {
			until = l.x[i]
		}
	}
	return until, rest
}
