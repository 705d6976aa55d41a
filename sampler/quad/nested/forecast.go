package nested

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/random"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/machine"
	"montecalc/lang/program"
)

// LeastWork returns about the least work that Mean could need for p.
func LeastWork(p *program.Program) float64 {
	// The fewest points along an input: one with random parameters, one with listed atoms, a count, a bounded one and any other.
	const dependent, listed, counted, bounded, unbounded = 20, 3, 30, nodes + 4, 4 * nodes
	work := 10 + float64(len(p.Code))
	for _, r := range p.Draws() {
		law := p.Code[r].Input.Source.Law
		if law == nil {
			work *= dependent
			continue
		}
		switch s := law.Support(); {
		case s.Kind == family.Irregular:
			work *= listed
		case s.Kind == family.Integers:
			work *= min(s.Hi.At-s.Lo.At+1, counted)
		case scalar.Finite(s.Hi.At - s.Lo.At):
			work *= bounded
		default:
			work *= unbounded
		}
	}
	return work
}

// A Roughness says how a Gauss rule that does not adapt would fare.
type Roughness struct {
	// Points is the fewest along each input that leave no room for a spike or a region to hide. It may be +Inf.
	Points float64
	// Jump is about the most that the output could jump by, or 0 if it seems to have no jump, kink or pole.
	Jump float64
}

// RoughnessOf judges p's only output from a small, fixed sample.
func RoughnessOf(p *program.Program) (r Roughness) {
	w := &featureFinder{Builder: program.Extend(p), code: p.Code}
	features := w.featuresOf(nil)
	poles := &featureFinder{code: p.Code, seen: map[feature]bool{}}
	for ref, in := range p.Code {
		switch {
		case in.Kind != program.Apply:
		case in.Op.Condition:
			features = append(features, feature{ref: program.Ref(ref), kind: breakpoint})
		case in.Op == builtins.Div:
			poles.zeros(pole, in.Args[1])
		case in.Op == builtins.Pow && (p.Code[in.Args[1]].Kind != program.Const || p.Code[in.Args[1]].Value < 0):
			poles.zeros(pole, in.Args[0])
		}
	}
	var refs []program.Ref
	for _, g := range slices.Concat(features, poles.features) {
		refs = append(refs, g.ref)
	}
	m := machine.NewPlan(w.Finish(append(refs, p.Outputs[0])...)).NewMachine()
	var stream random.Stream
	stream.Seed(1, 0)
	m.Run(&stream)

	smooth := true
	for i, g := range features {
		positive := 0
		for _, v := range m.Outputs[i] {
			if v > 0 {
				positive++
			}
		}
		rarer := float64(min(positive, len(m.Outputs[i])-positive)) / float64(len(m.Outputs[i]))
		least, most := extremes(m.Outputs[i])
		switch g.kind {
		case breakpoint: // a region needs several nodes in it
			r.Points, smooth = max(r.Points, 1/math.Sqrt(rarer)), false
		case pole:
			smooth = smooth && rarer == 0
		case transition: // a normal curve needs a node in each standard deviation, and a sigmoid one in every few units
			r.Points = max(r.Points, math.Sqrt(max(most-least, 0))/1.5, min(-least, most)/3)
		case staircase:
			r.Points, smooth = max(r.Points, 2*(most-least)), false
		case phase:
			r.Points = max(r.Points, most-least)
		}
	}
	for _, values := range m.Outputs[len(features):][:len(poles.features)] {
		// A divisor that dips far makes a narrow peak, and the sample may not have seen the bottom.
		const deepest = 30 // dip that the sample is trusted to have measured
		sizes := make([]float64, len(values))
		for i, v := range values {
			sizes[i] = math.Abs(v)
		}
		slices.Sort(sizes)
		if dip := sizes[len(sizes)/2] / sizes[0]; dip < deepest {
			r.Points = max(r.Points, 2*math.Sqrt(dip))
		} else {
			r.Points = inf
		}
	}
	if least, most := extremes(m.Outputs[len(m.Outputs)-1]); !smooth {
		r.Jump = max(most-least, math.SmallestNonzeroFloat64)
	}
	return r
}
