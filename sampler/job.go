package sampler

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"montecalc/lang"
	"montecalc/lang/machine"
	"montecalc/lang/program"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/locate"
	"montecalc/sampler/quad"
)

// A job is a round of a statement made ready to run, for any n and seed. Every
// statistic is written as a function of plain means, the columns, so that one
// covariance matrix gives the error of anything computed from them.
type job struct {
	*lang.Plan
	estimators []estimator // one for each statistic
	columns    []*column
	// ranked holds what quantiles are taken of. Their outputs follow the columns'.
	ranked []*column

	program *program.Program
	plan    *machine.Plan
	shifts  []float64
	// mended and repaired say that the diagnostics have changed the program, or some draws.
	mended   bool
	repaired atomic.Bool

	controls []control
	// weight is the column of a proposal's weights, on the draws that count; or none.
	weight int
	// resolved is the model with a law for each variable that has an infinite limit.
	resolved *program.Program
	// once holds what is worked out on first use.
	once struct {
		audited   bool
		inverses  []func(dst, u []float64)
		reference *quad.Answer
		answers   []Reference
	}
}

// A column is one output of the job's program.
type column struct {
	value program.Ref
	name  string // what messages call it
	event bool
	// purpose says why the query needs it, if it is not simply what the user asked about.
	purpose string
	// auxiliary marks a column that no verdict rests on, such as that which correlates a quantile with the others.
	auxiliary bool

	report *diagnose.Report
	// coordinates says where each draw of the examined program is in a point of the job's.
	coordinates []int
	findings    map[float64]diagnose.Finding // by n
}

// finding returns the verdict on a plain run of n draws.
func (c *column) finding(n float64) diagnose.Finding {
	const most = 8
	f, ok := c.findings[n]
	if !ok {
		if c.findings == nil || len(c.findings) == most {
			c.findings = map[float64]diagnose.Finding{}
		}
		f = c.report.At(n)
		c.findings[n] = f
	}
	return f
}

// The pilot's stream is fixed, so that a job does not depend on the user's seed.
const pilotSeed = 0x70696c6f74

// prepare builds the job for a plan. The diagnostics run only if examine is set.
func prepare(ctx context.Context, plan *lang.Plan, examine bool) *job {
	j := &job{Plan: plan, weight: none}
	if len(plan.Statistics) == 0 {
		return j
	}
	j.resolved = locate.Resolve(ctx, plan.Model)
	b := j.addColumns(ctx, j.resolved)

	var parts []*program.Program
	examined := map[*column]*program.Program{}
	for _, c := range j.outputs() {
		p := b.Finish(c.value)
		if examine && !c.auxiliary {
			c.report, examined[c] = diagnose.Examine(ctx, p, p.Outputs[0], c.name), p
			p = c.report.Mended()
			j.mended = j.mended || p != examined[c]
		}
		parts = append(parts, p)
	}
	j.program = merge(parts)
	j.plan = machine.NewPlan(j.program)

	position := map[*program.Input]int{}
	for i, r := range j.program.Draws() {
		position[j.program.Code[r].Input] = i
	}
	for c, p := range examined {
		for _, r := range p.Draws() {
			c.coordinates = append(c.coordinates, position[p.Code[r].Input])
		}
	}
	j.chooseShifts()
	return j
}

// merge returns one program with the output of each of the parts.
func merge(parts []*program.Program) *program.Program {
	if len(parts) == 1 {
		return parts[0]
	}
	var whole program.Builder
	var outputs []program.Ref
	for _, p := range parts {
		moved := whole.Copy(p, func(program.Ref, program.Instr) (program.Ref, bool) { return 0, false })
		outputs = append(outputs, moved[p.Outputs[0]])
	}
	return whole.Finish(outputs...)
}

func (j *job) outputs() []*column { return slices.Concat(j.columns, j.ranked) }

func (j *job) output(i int) *column {
	if i < len(j.columns) {
		return j.columns[i]
	}
	return j.ranked[i-len(j.columns)]
}

func (j *job) chooseShifts() {
	j.shifts = make([]float64, len(j.columns))
	if !slices.ContainsFunc(j.columns, func(c *column) bool { return !c.event }) {
		return
	}
	w := newWorker(pass{job: j, seed: pilotSeed})
	defer w.close()
	w.begin(0, 0, pilotSize)
	w.next()
	for i, c := range j.columns {
		if !c.event && !c.auxiliary {
			j.shifts[i], _ = centreOf(w.outputs[i])
		}
	}
}

const pilotSize = 31

// centreOf returns a typical value of a small sample if it is far from 0 beside
// the spread, and otherwise 0, which keeps sums of whole numbers exact. It also returns the spread about that.
func centreOf(sample []float64) (centre, spread float64) {
	sample = slices.DeleteFunc(slices.Clone(sample), isNotFinite)
	if len(sample) == 0 {
		return 0, 0
	}
	slices.Sort(sample)
	lo, median, hi := sample[len(sample)/8], sample[len(sample)/2], sample[len(sample)-1-len(sample)/8]
	if math.Abs(median) > 8*(hi-lo) {
		centre = median
	}
	return centre, max(hi-centre, centre-lo)
}

func (j *job) repair(output int, point []float64) (float64, bool) {
	c := j.output(output)
	if c.report == nil {
		return 0, false
	}
	j.repaired.Store(true)
	own := make([]float64, len(c.coordinates))
	for i, at := range c.coordinates {
		own[i] = point[at]
	}
	return c.report.Repair(own)
}

// unresolved returns the columns as a program in which infinite ranges are still open.
func (j *job) unresolved(ctx context.Context) *program.Program {
	if j.resolved == j.Model {
		return j.program
	}
	open := &job{Plan: j.Plan, resolved: j.resolved}
	b := open.addColumns(ctx, j.Model)
	var outputs []program.Ref
	for _, c := range open.columns {
		outputs = append(outputs, c.value)
	}
	return b.Finish(outputs...)
}
