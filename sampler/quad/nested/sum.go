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
	block := 32
	if l.inner != nil {
		block = 4
	}
	if !l.fixed && l.rough && !slices.ContainsFunc(l.gauges, l.moves) {
		return total
	}
	for side, way := range [...]float64{-1, 1} {
		x, until := l.centre+float64(side), l.body[side]
		signs := make([]float64, len(l.gauges))
		for way*x <= way*l.reach[side] && scalar.Finite(total.value) {
			if l.stopped() || x+way == x || way*(until-x) > float64(l.Work)/10 {
				return unknown
			}
			if side == 1 && x == l.centre+1 && l.depth > 0 {
				l.n = 0
				l.push(l.centre, 1, 1, inside)
				l.tape.run(l.depth, l.centre)
				l.noteSigns(signs, way)
			}
			for l.n = 0; l.n < block && way*x <= way*l.reach[side]; x += way {
				l.push(x, 1, 5, inside)
			}
			part := l.addPoints(&total)
			l.noteSigns(signs, way)
			if end := [...]float64{l.lo, l.hi}[side]; way*x > way*l.reach[side] && l.reach[side] != end && part.size > l.tolerance/1e3 {
				return unknown // the terms outlast the search
			}
			if way*x <= way*until || part.size > l.tolerance/1e3 && !l.rough || l.tape.column(l.logDensity, l.depth, l.n)[l.n-1] > -38 {
				continue
			}
			var rest float64
			if until, rest = l.scout(x, side, total.size > 0); way*until < way*x {
				total.err += rest
				break
			}
		}
	}
	return total
}

// moves reports whether a gauge marks a jump that an outer, continuous input can move.
func (l *level) moves(g gauge) bool {
	return g.kind != ramp && g.kind != phase && slices.ContainsFunc(l.levels[:l.depth], func(outer *level) bool {
		return outer.spread && l.tape.dependsOn(g.ref, outer.depth)
	})
}

// noteSigns adds to the pattern the points at which a moving gauge has changed since the one before.
func (l *level) noteSigns(signs []float64, way float64) {
	for j, g := range l.gauges {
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

// scout looks at a few points from x outward. It returns the farthest that the
// sum must go on to, which is short of x if there is none, and a bound on the rest.
func (l *level) scout(x float64, side int, seenAny bool) (until, rest float64) {
	way := float64(2*side - 1)
	until = x - way
	if l.rough || way*x > way*l.reach[side] {
		return until, 0
	}
	l.n = 0
	l.push(until, 1, 1, inside)
	for stride := 1.0; l.n < 32 && x != l.x[l.n-1]; stride = math.Ceil(stride * 1.5) {
		l.push(x, stride, 1, inside)
		x = way * min(way*x+math.Ceil(stride*max(1, l.scale/8)), math.Floor(way*l.reach[side]))
	}
	l.tape.run(l.depth, l.x[:l.n]...)
	l.evaluate(final)
	for i := 1; i < l.n; i++ {
		// Until something has been seen, any point with a weight may be the one that counts.
		live := l.logWeightAt(i-1) > underflow
		matters := !(l.size[i] <= l.tolerance/1e3) || live && !seenAny && l.absolute == 0
		for _, g := range l.gauges {
			values := l.tape.columns[g.ref]
			matters = matters || live && g.kind == edge && (values[i] <= 0) != (values[i-1] <= 0) && !l.moves(g)
		}
		if rest += 2 * l.size[i] * max(1, l.scale/8); matters {
			until = l.x[i]
		}
	}
	return until, rest
}
