// Package explore finds where a program's mass lies, and where it is singular.
//
// No sample can show that, so the package reads the program. Every input is written as a function
// of a normal score (marginal.go), and the operations' rows say where each can jump, peak, blow up
// or fail (features.go). There are three searches, which draw on one Budget.
//
//   - Line scans (scan.go). The critical points along one input are bracketed and refined (line.go, axis.go).
//     Each is then approached geometrically, far beyond the range of a float64, and the trend of |g|^p times the
//     density tells whether the integral converges there (path.go, trend.go, approach.go). With several inputs,
//     divergence along a line is conclusive, and convergence is not.
//   - Multilevel splitting (splitting.go, moves.go), towards targets that are read from the program: the integrand,
//     its terms, the far sides of its jumps, its poles and the edges of its domain (importance.go, targets.go).
//   - Rays, to the zeros of denominators and out to infinity in several inputs at once (rays.go).
//
// A model of many inputs repeats itself, as the terms of a sum do. Instructions that the output uses in the same way have one role
// (features.go). Their targets are copies of one another, and only the most promising copies are followed (shortlist.go).
//
// An Exploration makes these searches for the diagnostics (several.go), and a Survey makes the
// splitting runs with more points, for fitting a proposal (mass.go). Both return data, and judge nothing.
package explore

import (
	"context"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

const (
	// usualWork is what one kind of search may spend on a program of modest size.
	usualWork = 15_000_000
	// maxWork ends a whole exploration.
	maxWork = 1_500_000_000
)

// An Exploration is what was learned about the one output of a program, the integrand.
type Exploration struct {
	*Model
	// Centre is the median of a pilot sample, and LogSpread the log of its spread, less the few largest deviations.
	Centre    wide.Number
	LogSpread float64

	// NaN and Infinity are places where the integrand has that value with positive probability, or nil.
	NaN, Infinity *Failure
	// Approaches lists the paths along which it grows like a power, or could not be judged.
	Approaches []*Approach
	// Far is the direction in which it grows fastest when several inputs are extreme together, or nil.
	Far *Approach
	// Tail is the least tail index that splitting measured, or nil.
	Tail *TailEstimate
	// RightShare is the share of the far tail that is above the centre.
	RightShare float64

	// Profiles holds its law as each search saw it.
	Profiles []Profile
	// Mesh holds, if there is one input, the ascending values that resolve the integrand along it.
	Mesh []float64
	// Unexplored says what was left out, if anything was.
	Unexplored string
	// LogUnsearched is the log probability at which the search stopped short, or -Inf.
	LogUnsearched float64
	// LogUnfound is the log of how far a term could move the mean if it is not always 0, as every search found it to be.
	LogUnfound float64

	Rounding
}

// Fact returns what is proved about the integrand.
func (x *Exploration) Fact() *bounds.Fact { return &x.Facts[x.Outputs[0]] }

// HasMoment reports whether E|g|^p is proved finite.
func (x *Exploration) HasMoment(p float64) bool { return Exceeds(x.Fact().Index(), p) }

// IsRegular reports whether the integrand is proved to be defined and to have a finite variance.
func (x *Exploration) IsRegular() bool { return x.HasMoment(2) && !x.Fact().Wild }

// MeshScores returns the normal scores of the Mesh.
func (x *Exploration) MeshScores() (scores []float64) {
	if x.Mesh == nil {
		return nil
	}
	in := x.Inputs[0]
	median := in.Quantile(0)
	for _, v := range x.Mesh {
		if z := in.Score(v, v >= median); math.Abs(z) < MaxScore {
			scores = append(scores, z)
		}
	}
	slices.Sort(scores)
	return scores
}

// An Explorer makes an Exploration. It draws on a fixed random stream of its own.
type Explorer struct {
	*observer
	random *Rand
	pilot  []pilotPoint
	// mayTie is set if the integrand has several inputs and a jump.
	mayTie bool
}

type pilotPoint struct {
	z []float64
	observation
}

// NewExplorer takes a pilot sample of a program's one output. That may be all that a caller with a proof needs.
func NewExplorer(ctx context.Context, p *program.Program) *Explorer {
	const seed = 0x6d6f6e7465
	m := NewModel(p)
	x := &Exploration{Model: m, LogSpread: inf, RightShare: 0.5, LogUnsearched: -inf, LogUnfound: -inf, Rounding: Rounding{LogEdgeBias: -inf}}
	e := &Explorer{observer: &observer{Exploration: x, probe: m.NewProbe(NewBudget(ctx, maxWork))}, random: NewRand(seed, 0)}
	e.probe.capErrors()
	const fewest, usual, large, larger = 24, 128, 1024, 4096
	size := func(most int) int { return min(max(usualWork/4*most/usual/e.probe.PointWork, fewest), most) }
	hasJump := slices.ContainsFunc(p.Code, func(in program.Instr) bool { return in.Op != nil && in.Op.Feature == builtins.Step && !in.Op.Kink })
	e.mayTie = len(m.Inputs) > 1 && hasJump
	// With several inputs only the pilot may see rounding errors, and ties between two saturated values are met only by chance.
	switch saturates := e.samplePilot(size(usual)); {
	case saturates:
		e.samplePilot(size(larger))
	case len(m.Inputs) > 1 && e.LosesDigits() && e.probe.PointWork*large < maxWork/16:
		e.samplePilot(size(large))
	}
	return e
}

// Probe returns the explorer's probe, for the caller to use between stages.
func (e *Explorer) Probe() *Probe { return e.probe }

// PilotPoint returns the scores of the i-th point of the pilot, or nil.
func (e *Explorer) PilotPoint(i int) []float64 {
	if i >= len(e.pilot) {
		return nil
	}
	return e.pilot[i].z
}

// samplePilot sets the centre and the spread. It reports whether it saw a value saturate, if that could make a tie.
func (e *Explorer) samplePilot(size int) (saturates bool) {
	var finite []wide.Number
	var failures tally
	e.pilot = make([]pilotPoint, 0, size)
	for len(e.pilot) < size && !e.probe.Budget.Exhausted() {
		z := e.random.Point(len(e.Inputs))
		e.probe.PlaceNear(z)
		p := pilotPoint{z, observation{g: e.probe.Output(0), logNoise: -inf}}
		if p.g.Finite() && !p.g.Lost() {
			finite = append(finite, p.g)
		}
		e.noteFailure(-math.Log(float64(size)), &failures)
		if e.probe.isOutOfRange() {
			p.logNoise = inf
		}
		e.pilot, saturates = append(e.pilot, p), saturates || e.mayTie && e.probe.isSaturated()
	}
	e.addTally(failures)
	e.locate(finite)
	// Noise is judged beside the spread, which was not known the first time.
	for i := range e.pilot {
		if p := &e.pilot[i]; e.isNoisy(p.g) || p.logNoise == inf {
			if p.logNoise = -inf; p.g.Finite() || p.g.Lost() && !e.probe.Budget.Interrupted() {
				e.probe.PlaceNear(p.z)
				p.logNoise = e.noise()
			}
		}
	}
	return saturates
}

// locate sets the centre and the spread from a sample.
func (e *Explorer) locate(sample []wide.Number) {
	const outliers = 2
	if e.LogSpread = -inf; len(sample) == 0 {
		return
	}
	slices.SortFunc(sample, func(a, b wide.Number) int {
		switch {
		case wide.Less(a, b):
			return -1
		case wide.Less(b, a):
			return 1
		}
		return 0
	})
	e.Centre = sample[len(sample)/2].WithErr(0)
	logs := make([]float64, len(sample))
	for i, g := range sample {
		logs[i], _ = e.deviation(g)
		logs[i] *= 2
	}
	slices.Sort(logs)
	logSquares, _ := Normalise(logs[:max(len(logs)-outliers, 1)])
	e.LogSpread = (logSquares - math.Log(float64(len(sample)))) / 2
}

// LosesDigits reports whether the pilot saw rounding take many digits.
func (e *Explorer) LosesDigits() bool {
	const manyDigits = 1e-10
	return slices.ContainsFunc(e.pilot, func(p pilotPoint) bool { return p.g.Err() > manyDigits || p.logNoise > -inf })
}

// Search makes the searches that suit the number of inputs.
func (e *Explorer) Search() {
	switch {
	case len(e.Inputs) == 0 || e.probe.Budget.Interrupted():
	case len(e.Inputs) == 1:
		e.probe.PlaceNear(e.pilot[0].z)
		e.scanOnly()
	case !e.isDecided():
		newSearch(e.observer, e.random).run()
	}
}

// Finish ends the exploration, and returns it.
func (e *Explorer) Finish() *Exploration {
	if e.Mesh == nil && len(e.pilot) > 0 {
		e.Profiles = append(e.Profiles, e.pilotProfile())
	}
	if e.probe.Budget.Spent > maxWork {
		e.leaveOut("there is too much arithmetic to examine it fully")
	}
	if !e.isDecided() && len(e.pilot) > 0 {
		e.checkEnds()
	} else if e.Mesh == nil {
		e.LogUnsearched = 0
	}
	e.settleChances()
	return e.Exploration
}

// Reweighted explores a program's first output, and returns its law as importance sampling would see it, if the second output is the weight.
// Each region is then less probable by that factor, and its values are larger by as much.
func Reweighted(ctx context.Context, p *program.Program) []Profile {
	e := NewExplorer(ctx, p)
	if len(e.Inputs) > 1 { // along one input, a scan of the weighted integrand misses nothing
		newSearch(e.observer, e.random).splitAll()
	}
	return e.Profiles
}

// pilotProfile returns the plain sample as a profile. Its few largest values are
// cut down, since one of them may be far rarer than its weight says.
func (e *Explorer) pilotProfile() Profile {
	const cut = 3
	cells := make([]cell, len(e.pilot))
	for i, p := range e.pilot {
		cells[i] = e.cell(-math.Log(float64(len(cells))), p.observation)
	}
	p := newProfile(cells)
	for i := 0; i < cut && len(p.cells) > cut; i++ {
		p.cells[i].logDeviation = p.cells[cut].logDeviation
	}
	return p
}
