package sampler

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"montecalc/builtins"
	"montecalc/lang"
	"montecalc/lang/program"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/estimate"
	"montecalc/sampler/method"
	"montecalc/sampler/ranges"
)

// A job is a plan that has been examined and made ready to run, for any method, n and seed.
type job struct {
	*method.Integrand
	diagnosis *diagnosis

	// These are worked out on first use.
	audited      bool                       // the user's proposal misses nothing
	controlMeans map[int]estimate.KnownMean // by quadrature, by column
	references   []Reference                // of the statement's values
}

// newJob prepares a plan. The diagnostics run only if examine is set.
func newJob(ctx context.Context, plan *lang.Plan, examine bool) *job {
	d := &diagnosis{}
	if len(plan.Statistics) == 0 {
		return &job{Integrand: &method.Integrand{Table: &estimate.Table{Plan: plan}}, diagnosis: d}
	}
	model, divergences := ranges.Resolve(ctx, plan.Model)
	table := estimate.NewTable(ctx, plan, model, model)
	var parts []*program.Program
	for i, c := range table.Outputs() {
		p := table.Builder.Finish(c.Value)
		output := examined{program: p}
		if examine && !c.Auxiliary {
			subject := diagnose.Subject{Name: c.Name, HasProposal: plan.Weighting != nil || plan.Reweighted}
			for _, e := range table.Estimators {
				if slices.Contains(e.Columns, i) && i != e.Condition {
					subject.Divergence = cmp.Or(subject.Divergence, divergences[e.X.Output])
				}
			}
			output.report = diagnose.Examine(ctx, p, subject)
			p = output.report.Runnable()
			d.rewritten = d.rewritten || p != output.program
		}
		d.outputs, parts = append(d.outputs, output), append(parts, p)
	}
	whole := merge(parts)
	d.locateDraws(whole)
	return &job{Integrand: method.NewIntegrand(table, whole, model, d), diagnosis: d, controlMeans: map[int]estimate.KnownMean{}}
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

// A diagnosis holds the diagnostics' report on each output of a job. It is a [method.Diagnosis].
type diagnosis struct {
	outputs []examined
	// These say that the diagnostics have changed the program, or some draws, so that a run without them would give something else.
	rewritten  bool
	recomputed atomic.Bool
}

type examined struct {
	program *program.Program
	report  *diagnose.Report // nil if it was not examined
	// coordinates says where each draw of its program is in a point of the job's.
	coordinates []int
	findings    map[float64]diagnose.Finding // by n
}

func (d *diagnosis) locateDraws(whole *program.Program) {
	position := map[*program.Input]int{}
	for i, r := range whole.Draws() {
		position[whole.Code[r].Input] = i
	}
	for i := range d.outputs {
		o := &d.outputs[i]
		for _, r := range o.program.Draws() {
			o.coordinates = append(o.coordinates, position[o.program.Code[r].Input])
		}
	}
}

func (d *diagnosis) Report(output int) *diagnose.Report { return d.outputs[output].report }

func (d *diagnosis) Finding(output int, n float64) diagnose.Finding {
	const mostKept = 8 // a statement asks about a few sizes, and about each many times
	o := &d.outputs[output]
	if o.report == nil {
		return diagnose.Finding{TailIndex: nan, Lo: -inf, Hi: inf}
	}
	f, ok := o.findings[n]
	if !ok {
		if o.findings == nil || len(o.findings) == mostKept {
			o.findings = map[float64]diagnose.Finding{}
		}
		f = o.report.At(n)
		o.findings[n] = f
	}
	return f
}

func (d *diagnosis) Recompute(output int, point []float64) (float64, bool) {
	o := &d.outputs[output]
	if o.report == nil {
		return 0, false
	}
	d.recomputed.Store(true)
	own := make([]float64, len(o.coordinates))
	for i, at := range o.coordinates {
		own[i] = point[at]
	}
	return o.report.Repair(own)
}

// auditProposal explores each column under the variables' own laws, in the plan of [lang.Known.Audit], and adds what the user's
// proposal makes of that mass to the column's report. It reports whether every value that counts can be drawn at all.
func (d *diagnosis) auditProposal(ctx context.Context, audit *lang.Plan) (covers bool) {
	model, _ := ranges.Resolve(ctx, audit.Model)
	// The columns are wanted without the weight, so that moves to the end of the outputs.
	w, b, outputs := audit.Weighting, program.Extend(model), slices.Clone(model.Outputs)
	outputs[w.Weight], outputs[w.Within] = b.Const(1), b.Const(1)
	model = b.Finish(append(outputs, model.Outputs[w.Weight], model.Outputs[w.Within])...)
	table := estimate.NewTable(ctx, audit, model, model)
	weight, covered := model.Outputs[len(outputs)], model.Outputs[len(outputs)+1]

	b = table.Builder
	for i, c := range table.Columns {
		// A value that counts and cannot be drawn is made a NaN, which the diagnostics then search for.
		drawable := b.Apply(builtins.Or, covered, b.Apply(builtins.Equal, c.Value, b.Const(0)))
		p := b.Finish(b.Apply(builtins.Require("cannot be drawn"), drawable, b.Const(0)))
		if diagnose.Examine(ctx, p, diagnose.Subject{Strict: true}).At(1).Verdict == diagnose.Undefined {
			return false
		}
		if o := &d.outputs[min(i, len(d.outputs)-1)]; o.report != nil && len(table.Outputs()) == len(d.outputs) {
			o.report.AuditProposal(ctx, b.Finish(c.Value, weight))
			o.findings = nil
		}
	}
	return true
}

// A jobCache keeps the jobs of recent statements, by their keys.
type jobCache struct {
	jobs map[string]*job
	full bool // so the next job replaces them all
}

// job returns the job of the task's first plan.
func (t task) job(ctx context.Context) *job {
	const mostJobs, largeJob = 64, 20_000 // a job of so many steps holds tens of megabytes, and is kept only until the next
	cache := &t.sampler.jobs
	if j := cache.jobs[t.Key]; j != nil {
		return j
	}
	j := newJob(ctx, t.Plan, true)
	if t.Key != "" && ctx.Err() == nil {
		if cache.jobs == nil || cache.full {
			cache.jobs = map[string]*job{}
		}
		cache.jobs[t.Key] = j
		cache.full = len(cache.jobs) == mostJobs || len(j.Estimators) > 0 && j.Steps() > largeJob
	}
	return j
}
