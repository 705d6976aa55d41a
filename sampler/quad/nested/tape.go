package nested

import (
	"montecalc/builtins"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// batch is the most points in one run, and lanes the number that the kernels take at a time.
const batch, lanes = 64, 16

// Work is counted in units of about a nanosecond. These are the measured costs of its parts.
const (
	workOfTape, workOfInstruction = 3000, 1000 // to set up
	workOfRun, workOfCall         = 30, 15     // of a stage, and of each kernel in it
	workOfPoint, workOfScalar     = 8, 20      // for each point of a run, and for each operation without a kernel
	workOfWide                    = 30         // of an addition in wide arithmetic
	workOfRule, workOfLaw         = 300, 200   // to apply the rule to a panel; to make a law from its parameters
)

// A tape runs a program for a few points along one input. Unlike a Machine it
// keeps every value, and does not repeat what depends on outer inputs alone.
type tape struct {
	code []program.Instr
	// level is, for each instruction, the innermost input that it depends on, or -1.
	level []int
	// inputs has a bit for each of the first 64 inputs that an instruction depends on.
	inputs []uint64
	// columns holds the last run of each level, and held the one point that inner levels see.
	columns [][]float64
	held    []float64
	stages  []stage
	// wide evaluates one point, at which wideInput has wideValue.
	wide      *program.Evaluator[wide.Number]
	wideInput program.Ref
	wideValue wide.Number
	// work counts the cost so far, in units of about a nanosecond.
	work int64
}

// A stage is the instructions of one level.
type stage struct {
	x     program.Ref
	steps []step
	cost  int64 // of one point
}

type step struct {
	ref  program.Ref
	op   *builtins.Op
	args [][]float64
}

func newTape(p *program.Program, levels int) *tape {
	n := len(p.Code)
	t := &tape{
		code: p.Code, level: make([]int, n), inputs: make([]uint64, n), columns: make([][]float64, n), held: make([]float64, n),
		stages: make([]stage, levels), work: workOfTape + workOfInstruction*int64(n),
	}
	t.wide = program.NewEvaluator(p, t.wideRule)
	slab := make([]float64, n*batch)
	for i, in := range p.Code {
		t.level[i], t.columns[i] = -1, slab[i*batch:][:batch]
		switch in.Kind {
		case program.Const:
			t.held[i] = in.Value
		case program.Param:
			t.level[i], t.stages[in.Index].x = in.Index, program.Ref(i)
			t.inputs[i] = 1 << in.Index
		default:
			s := step{ref: program.Ref(i), op: in.Op}
			for _, a := range in.Args {
				t.level[i], t.inputs[i] = max(t.level[i], t.level[a]), t.inputs[i]|t.inputs[a]
			}
			for _, a := range in.Args {
				if t.level[a] == t.level[i] {
					s.args = append(s.args, t.columns[a])
				} else {
					s.args = append(s.args, t.held[a:a+1])
				}
			}
			stage := &t.stages[t.level[i]]
			stage.steps, stage.cost = append(stage.steps, s), stage.cost+1+3*int64(in.Op.Cost)
			if in.Op.Kernel == nil {
				stage.cost += workOfScalar
			}
		}
	}
	return t
}

func (t *tape) dependsOn(r program.Ref, level int) bool { return t.inputs[r]>>level&1 == 1 }

// run computes a level's instructions at these values of its input.
func (t *tape) run(level int, xs ...float64) {
	stage := &t.stages[level]
	x := t.columns[stage.x]
	n := copy(x, xs)
	// If the operations are cheap, a few idle lanes cost less than the kernels' scalar loops would.
	for cheap := stage.cost < workOfPoint*int64(len(stage.steps)); n%lanes != 0 && len(xs) > 2 && cheap; n++ {
		x[n] = xs[0]
	}
	for _, s := range stage.steps {
		if s.op.Kernel != nil {
			s.op.Kernel(t.columns[s.ref][:n], s.args)
			continue
		}
		args := make([]float64, len(s.args))
		for i := range xs {
			for j, a := range s.args {
				args[j] = a[min(i, len(a)-1)]
			}
			t.columns[s.ref][i] = s.op.Scalar(args...)
		}
	}
	t.work += int64(len(xs))*(stage.cost+workOfPoint) + workOfCall*int64(len(stage.steps)) + workOfRun
}

// column returns a value at the first n points of a level's last run.
func (t *tape) column(r program.Ref, level, n int) []float64 {
	if t.level[r] == level {
		return t.columns[r][:n]
	}
	same := t.columns[r][:n]
	if t.level[r] >= 0 { // its own level's run is still in use
		same = make([]float64, n)
	}
	for i := range same {
		same[i] = t.held[r]
	}
	return same
}

// pin shows the inner levels the i-th point of a level's last run.
func (t *tape) pin(level, i int) {
	stage := &t.stages[level]
	t.hold(level, t.columns[stage.x][i])
	for _, s := range stage.steps {
		t.held[s.ref] = t.columns[s.ref][i]
	}
}

// hold sets an input for widely alone.
func (t *tape) hold(level int, x float64) { t.held[t.stages[level].x] = x }

// widely computes every value without overflow and with a bound on its
// rounding. One input is x, with the given relative error; the rest are as held.
func (t *tape) widely(level int, x, err float64) []wide.Number {
	t.wideInput, t.wideValue = t.stages[level].x, wide.Near(x, err)
	return t.wide.RunAll()
}

func (t *tape) wideRule(r program.Ref, args []wide.Number) wide.Number {
	switch in := &t.code[r]; {
	case r == t.wideInput:
		return t.wideValue
	case in.Kind != program.Apply:
		return wide.Exact(t.held[r])
	case in.Op.Wide == nil:
		return wide.Unknown
	default:
		t.work += workOfWide * int64(1+in.Op.Cost)
		return in.Op.Wide(args)
	}
}

// hasLostCondition reports whether the last call of widely could not decide some condition or rounding of a level.
func (t *tape) hasLostCondition(level int) bool {
	for r, in := range t.code {
		if t.level[r] == level && in.Op != nil && (in.Op.Condition || in.Op.Jump != builtins.NoJump) && t.wide.Values[r].Lost() {
			return true
		}
	}
	return false
}
