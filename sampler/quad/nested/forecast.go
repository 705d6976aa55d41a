package nested

import (
	"math"

	"montecalc/builtins/family"
	"montecalc/builtins/random"
	"montecalc/lang/program"
)

// LeastWork returns about the least work that Mean could need for p.
func LeastWork(p *program.Program) float64 {
	work := 10 + float64(len(p.Code))
	for _, r := range p.Draws() {
		law := p.Code[r].Input.Source.Law
		if law == nil {
			work *= 20
			continue
		}
		switch s := law.Support(); {
		case s.Kind == family.Irregular:
			work *= 3
		case s.Kind == family.Integers:
			work *= min(s.Hi.At-s.Lo.At+1, 30)
		case isFinite(s.Hi.At - s.Lo.At):
			work *= nodes + 4
		default:
			work *= 4 * nodes
		}
	}
	return work
}

// Roughness judges from a small, fixed sample how a Gauss rule that does not
// adapt would fare on p. It returns the fewest points along each input that
// leave no room for a spike or a region to hide, which may be +Inf, and
// whether the output seems free of jumps, kinks and poles.
func Roughness(p *program.Program) (points float64, smooth bool) {
	w := &watcher{Builder: program.Extend(p), code: p.Code}
	gauges := w.gaugesOf(nil)
	for r, in := range p.Code {
		if in.Kind == program.Apply && in.Op.Condition {
			gauges = append(gauges, gauge{ref: program.Ref(r), kind: edge})
		}
	}
	if len(gauges) == 0 {
		return 0, true
	}
	refs := make([]program.Ref, len(gauges))
	for i, g := range gauges {
		refs[i] = g.ref
	}
	m := program.NewPlan(w.Finish(refs...)).NewMachine()
	var stream random.Stream
	stream.Seed(1, 0)
	m.Run(&stream)

	smooth = true
	for i, g := range gauges {
		positive := 0
		for _, v := range m.Outputs[i] {
			if v > 0 {
				positive++
			}
		}
		rarer := float64(min(positive, len(m.Outputs[i])-positive)) / float64(len(m.Outputs[i]))
		least, most := extremes(m.Outputs[i])
		switch g.kind {
		case edge:
			points, smooth = max(points, 1/math.Sqrt(rarer)), false
		case pole:
			smooth = smooth && rarer == 0
		case ramp:
			points = max(points, math.Sqrt(max(most-least, 0))/1.5)
		case lattice:
			points, smooth = max(points, 2*(most-least)), false
		case phase:
			points = max(points, most-least)
		}
	}
	return points, smooth
}
