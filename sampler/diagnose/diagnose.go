// Package diagnose decides whether Monte Carlo is valid for an expectation.
//
// The questions are whether the integrand g is defined, whether E|g| and E g^2
// are finite, and whether n draws will meet the mass. No sample can settle
// them, so the package reads the program instead, in three layers:
//
//  1. Proof (prove.go, slopes.go). Ranges, slopes and bounds on the tails are carried up
//     from the inputs. What is proved overrules the rest, and a tame integrand stops here.
//  2. Ladders (landmarks.go, ladder.go, trend.go, scan.go, rays.go). The places
//     where g could blow up are found along one input, and each is approached
//     geometrically, far beyond the range of a float64. The trend of g^p times
//     the density tells whether the integral converges there. With several
//     inputs the same is done on slices and rays, where divergence is conclusive
//     and convergence is not.
//  3. Climbs (climb.go, goals.go, several.go). With several inputs, multilevel
//     splitting follows the tail of g, and goes after the events that a plain
//     sample missed.
//
// The last two also leave profiles (profile.go): the law of g far into its
// tail, from which the verdict for any n follows. Rounding has its own checks
// and cures (rounding.go, chains.go, mend.go).
//
// Everything is evaluated in wide arithmetic, with the rules in the rows of
// builtins, on a fixed random stream of the package's own. Work is limited by
// counting, so a report depends on nothing but the program.
package diagnose

import (
	"context"
	"slices"
	"sync"

	"montecalc/builtins/bounds"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// A Report holds what was learned about one expectation. Goroutines may share it.
type Report struct {
	program *program.Program
	output  program.Ref
	name    string
	// refs are the instructions that the output needs.
	refs []program.Ref

	// weighted is set if the output is an integrand times a Weight.
	weighted bool

	// fact is what is proved about the output.
	fact bounds.Fact
	// usedParts is set if that rests on ladders along parts of the integrand.
	usedParts bool
	// witnesses hold the best evidence found for each of the three worst verdicts.
	witnesses [Undefined + 1]witness
	// ladderIndex and climbIndex are the least tail indices that those searches measured.
	ladderIndex, climbIndex float64
	// climbOnset is the log probability at which the climb's tail set in.
	climbOnset float64
	// borderline is set if a ladder could not tell whether the mean is finite.
	borderline bool
	// erratic is set if a ladder converged, but too unevenly to give an index.
	erratic bool
	// convergesAtBorder is set if a slice has a tail index of 2 and yet a finite variance.
	convergesAtBorder bool
	// open says what was left unexamined, if anything.
	open string
	// interrupted is set if the context ended the examination.
	interrupted bool

	// centre is the median of the pilot, and logSpread is the log of its spread, less the few largest deviations.
	centre    wide.Number
	logSpread float64
	profiles  []profile
	// meshed is set if the first profile comes from a mesh along the only input.
	meshed bool
	// searchedTo is the log probability at which the work ran out, or -Inf. Beyond
	// it only maxReach, a proved bound on the deviation in units of the spread, is known.
	searchedTo, maxReach float64
	// unsought is the log of how far a pattern of discrete inputs that no search found could move the mean.
	unsought float64

	rounding
	trail
	repairers sync.Pool
	evidence  []string
}

// A witness is a reason for a bad verdict.
type witness struct {
	cause, remedy string
	// proposal is the remedy for an infinite variance that runs do meet.
	proposal string
	// logP is the log probability of the region where the trouble shows. It is a rough figure unless measured.
	logP     float64
	measured bool
	index    float64
	// atPoint is set if the integrand is NaN or infinite there, rather than growing.
	atPoint bool
	// origin is the instruction that first is so, and culprit its input, if it has only one.
	origin  program.Ref
	culprit *input
}

// Examine probes E[output]. What it learns depends on neither n nor the user's
// seed. Messages call the integrand by name. If ctx ends first, the report is Inconclusive.
func Examine(ctx context.Context, p *program.Program, output program.Ref, name string) *Report {
	r := newReport(p, output, name)
	newProbe(ctx, r).examine()
	r.interrupted = ctx.Err() != nil
	return r
}

func newReport(p *program.Program, output program.Ref, name string) *Report {
	return &Report{
		program: p, output: output, name: name, refs: needed(p, output),
		ladderIndex: inf, climbIndex: inf, logSpread: inf, searchedTo: -inf, unsought: -inf, maxReach: inf,
		rounding: rounding{edgeBias: -inf, cancelling: map[program.Ref]float64{}},
	}
}

func (pr *probe) examine() {
	pr.noteProof()
	pr.heedDivergence()
	pr.capChains()
	pr.markStepwise()
	var goals []*goal
	if len(pr.inputs) > 1 {
		if !pr.settled() {
			pr.examineParts()
		}
		goals = pr.goals()
	}
	pr.samplePilot(pr.glance(), goals)
	tame := pr.tame()
	if len(pr.inputs) > 1 && (!tame || pr.cancels()) {
		pr.samplePilot(pr.pilotSize(), goals)
		tame = pr.tame()
	}
	switch {
	case len(pr.inputs) == 0 || pr.cancelled():
	case len(pr.inputs) == 1 && (!tame || pr.cancels()):
		pr.watched = pr.watches()
		pr.place(pr.pilot[0].z)
		if mesh := pr.scan(pr.inputs[0], 0, true); mesh != nil {
			pr.stations = slices.Clone(mesh)
			pr.profiles, pr.meshed = []profile{pr.meshProfile(pr.inputs[0], mesh)}, true
		}
	case tame && pr.sloped:
		pr.note("proof: it changes too gently with its inputs to hide rare, large values")
	case tame:
		pr.note("proof: the values that a run could meet are all within %d times the spread of the median", tameReach)
	case !pr.decided():
		pr.watched = pr.watches()
		pr.findSleepers()
		pr.searchSeveral(goals)
		pr.weighSleepers()
	}
	if !pr.meshed {
		pr.profiles = append(pr.profiles, pr.pilotProfile())
	}
	if pr.work > maxWork {
		pr.leaveOpen("there is too much arithmetic to examine it fully")
	}
	pr.adviseOnFailures()
	if !pr.decided() {
		pr.checkEdges()
		pr.mend()
	}
}

// tame reports whether the proof leaves no room for values far beyond the pilot's.
func (pr *probe) tame() bool {
	if !pr.settled() {
		return false
	}
	pr.maxReach = pr.reach()
	return pr.maxReach <= tameReach || pr.fact.Constant()
}

// settled reports whether the integrand is proved to be defined and to have a finite variance.
func (pr *probe) settled() bool { return pr.proved(2) && !pr.fact.Wild }

// leaveOpen notes something that was not examined. It counts unless the proof covers it.
func (pr *probe) leaveOpen(what string) {
	if pr.open == "" && !pr.settled() {
		pr.open = what
	}
}

func (pr *probe) noteProof() {
	switch f := pr.fact; {
	case f.Size() < inf:
		pr.note("proof: %s lies between %.6g and %.6g", pr.name, f.Lo, f.Hi)
	case f.Index() == inf:
		pr.note("proof: every moment is finite")
	case f.Index() > 0:
		pr.note("proof: the tail index is at least %.4g", f.Index())
	default:
		pr.note("proof: no bound on the tails")
	}
}

// failure returns the verdict that follows if the integrand has this value with positive probability.
func failure(g wide.Number) Verdict {
	switch {
	case g.IsNaN():
		return Undefined
	case g.IsInf():
		return NotIntegrable
	}
	return OK
}

// meet records that the integrand is NaN or infinite at the present point, in a region of about this log probability.
func (pr *probe) meet(logP float64) {
	v := failure(pr.values[pr.output])
	if w := &pr.witnesses[v]; w.cause == "" || logP > w.logP+0.5 || !w.atPoint && logP > w.logP-5 {
		*w = pr.describeFailure(v)
		w.logP, w.atPoint = logP, true
	}
}
