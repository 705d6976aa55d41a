package diagnose

import (
	"math"
	"slices"

	"montecalc/builtins/bounds"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// A sleeper is a function of many discrete inputs or conditions that has one value throughout the pilot, but
// is not proved constant. If a pattern wakes it, no slope need lead there, so a search that fails rules out little.
type sleeper struct {
	ref   program.Ref
	value wide.Number
	woken bool
	// logP is the log of the least probability at which it was sought.
	logP float64
}

// The patterns of fewer inputs than this are all within reach of a search.
const fewestForPattern = 10

// markStepwise finds the steps whose arguments are all discrete.
// A function of one comparison is left out, since a slope leads to that.
func (pr *probe) markStepwise() {
	if len(pr.inputs) < fewestForPattern {
		return
	}
	discrete, stepwise := make([]bool, len(pr.code)), make([]bool, len(pr.code))
	smooth := func(a program.Ref) bool { return !discrete[a] && !pr.facts[a].Whole && !pr.facts[a].Constant() }
	for _, s := range pr.steps {
		discrete[s.ref] = s.atomic || pr.code[s.ref].Op != nil && !slices.ContainsFunc(s.args, smooth)
		varying, inherited := 0, false
		for _, a := range s.args {
			if inherited = inherited || stepwise[a]; !pr.facts[a].Constant() {
				varying++
			}
		}
		stepwise[s.ref] = s.atomic || discrete[s.ref] && (inherited || varying > 1)
	}
	if slices.Contains(stepwise, true) {
		pr.stepwise = stepwise
	}
}

// findSleepers lists those that no other sleeper hides.
func (pr *probe) findSleepers() {
	const most = 16
	if pr.varies == nil {
		return
	}
	exposed := make([]bool, len(pr.code))
	exposed[pr.output] = true
	for _, s := range pr.steps {
		for _, a := range s.args {
			exposed[a] = exposed[a] || pr.varies[s.ref] || !pr.stepwise[s.ref]
		}
	}
	var found []*sleeper
	for _, s := range pr.steps {
		if pr.stepwise[s.ref] && exposed[s.ref] && !pr.varies[s.ref] && !pr.facts[s.ref].Constant() && pr.facts[s.ref].Inputs.AtLeast(fewestForPattern) {
			found = append(found, &sleeper{ref: s.ref, value: pr.firstValues[s.ref], logP: math.Log(3 / float64(len(pr.pilot)))})
		}
	}
	pr.sleepers = spreadOut(found, most)
}

// noteVariation compares the present point of the pilot with its first.
func (pr *probe) noteVariation() {
	if pr.stepwise == nil {
		return
	}
	if pr.varies == nil {
		pr.varies, pr.firstValues = make([]bool, len(pr.code)), slices.Clone(pr.values)
	}
	for _, s := range pr.steps {
		pr.varies[s.ref] = pr.varies[s.ref] || pr.stepwise[s.ref] && pr.values[s.ref] != pr.firstValues[s.ref]
	}
}

// noteWaking looks at the sleepers at the present point.
func (pr *probe) noteWaking() {
	for _, s := range pr.sleepers {
		s.woken = s.woken || pr.values[s.ref] != s.value
	}
}

// noteSought records that a climb towards an instruction got to this log probability.
func (pr *probe) noteSought(r program.Ref, logP float64) {
	for _, s := range pr.sleepers {
		if !s.woken && logP < s.logP && slices.Contains(needed(pr.program, s.ref), r) {
			s.logP = logP
		}
	}
}

// weighSleepers finds how far those that never woke could move the mean.
func (pr *probe) weighSleepers() {
	const points, score = 3, 7
	var facts []bounds.Fact
	for _, s := range pr.sleepers {
		if s.woken || pr.cancelled() {
			continue
		}
		if facts == nil {
			facts = make([]bounds.Fact, len(pr.code))
			pr.prove(facts, score, nil)
		}
		steps := slices.DeleteFunc(pr.downstream(s.ref), func(step *step) bool { return step.ref == s.ref })
		for _, p := range pr.pilot[:min(points, len(pr.pilot))] {
			pr.place(p.z)
			for _, end := range []float64{facts[s.ref].Lo, facts[s.ref].Hi} {
				pr.values[s.ref] = wide.Exact(min(max(end, -far), far))
				pr.run(steps)
				if d := wide.Sub(pr.values[pr.output], p.g); d.Sign() != 0 && d.Log() > pr.logSpread+math.Log(tameReach) {
					pr.unsought = max(pr.unsought, d.Log()+s.logP)
				}
			}
		}
	}
}
