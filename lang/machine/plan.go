package machine

import (
	"slices"

	"montecalc/builtins/random"
	"montecalc/lang/program"
)

// A Plan is a program made ready to run: fused, ordered, and with a register
// for each value. It is immutable, so goroutines share it, each with its own Machine.
type Plan struct {
	// Chunk is how many draws a run makes. It depends on the program alone.
	Chunk int
	// Steps counts the kernels in a run, as a rough measure of its cost.
	Steps int

	program   *program.Program
	steps     []step
	register  []int // by Ref; a constant has none
	registers int
	threshold *threshold // nil if the output is not one
}

type step struct {
	value  program.Ref
	args   []program.Ref
	kernel kernel
	sample random.Sampler
	// larger, on a Min, is the Max of the same values, which this step computes too. It is otherwise 0.
	larger program.Ref
	// joined, on a draw, does the next step as well, whose other operand it takes.
	joined random.Joined
	other  program.Ref
}

// NewPlan prepares p, which must have no open Range.
func NewPlan(p *program.Program) *Plan {
	f := fuser{p.Code, make([]int, len(p.Code))}
	needed := make([]bool, len(p.Code))
	for _, r := range p.Outputs {
		f.uses[r]++
		needed[r] = true
	}
	for _, in := range p.Code {
		for _, a := range in.Args {
			f.uses[a]++
		}
	}

	steps := make([]step, len(p.Code))
	reads := make([][]program.Ref, len(p.Code))
	draws := 0
	larger, smaller := pairExtremes(p.Code)
	for i, in := range slices.Backward(p.Code) {
		if !needed[i] {
			continue
		}
		if smaller[i] != 0 {
			reads[i] = []program.Ref{smaller[i]}
			continue
		}
		s := step{value: program.Ref(i), args: in.Args, larger: larger[i]}
		switch in.Kind {
		case program.Apply:
			s.kernel, s.args = f.fuse(s.value)
		case program.Draw:
			draws++
			if source := in.Input.Source; source.Law != nil {
				s.sample = source.Sampler()
			}
		}
		for _, a := range s.args {
			if p.Code[a].Kind != program.Const {
				needed[a] = true
				reads[i] = append(reads[i], a)
			}
		}
		slices.Sort(reads[i])
		steps[i], reads[i] = s, slices.Compact(reads[i])
	}

	plan := &Plan{program: p}
	order := schedule(p.Code, reads, p.Outputs)
	for _, r := range order {
		if p.Code[r].Kind != program.Param && smaller[r] == 0 {
			plan.steps = append(plan.steps, steps[r])
		}
	}
	plan.allocate(reads)
	plan.Chunk = chunkFor(plan.registers, draws)
	plan.Steps = len(plan.steps)
	plan.joinDraws(reads)
	plan.joinExchanges()
	plan.threshold = plan.findThreshold()
	return plan
}

// Shortened returns the plan with chunks that are no longer than n points need.
func (plan *Plan) Shortened(n int) *Plan {
	short := *plan
	for short.Chunk > 64 && short.Chunk/2 >= n {
		short.Chunk /= 2
	}
	return &short
}

// allocate gives each value a register, reusing those of values that are no longer needed.
func (plan *Plan) allocate(reads [][]program.Ref) {
	p := plan.program
	plan.register = make([]int, len(p.Code))
	lastUse := make([]int, len(p.Code))
	for i, s := range plan.steps {
		for _, a := range reads[s.value] {
			lastUse[a] = i
		}
	}
	var free []int
	assign := func(r program.Ref) {
		if len(free) == 0 {
			free = append(free, plan.registers)
			plan.registers++
		}
		plan.register[r], free = free[len(free)-1], free[:len(free)-1]
	}
	for _, r := range p.Outputs {
		lastUse[r] = -1
	}
	for i, in := range p.Code {
		if in.Kind == program.Param {
			lastUse[i] = -1
			assign(program.Ref(i))
		}
	}
	for i, s := range plan.steps {
		// A kernel may write over its arguments; a sampler may not.
		inPlace := p.Code[s.value].Kind == program.Apply
		if !inPlace {
			assign(s.value)
		}
		for _, a := range reads[s.value] {
			if lastUse[a] == i {
				free = append(free, plan.register[a])
			}
		}
		if inPlace {
			assign(s.value)
		}
		if s.larger != 0 {
			assign(s.larger)
		}
	}
}

// chunkFor trades the cost of a call against keeping the registers in the
// first-level cache, or failing that the second. It also bounds the space that
// recording every draw takes.
func chunkFor(registers, draws int) int {
	const level1, level2, recorded = 24 << 10 / 8, 512 << 10 / 8, 8 << 20 / 8
	chunk := random.MaxChunk
	for chunk > 256 && chunk*registers > level1 {
		chunk /= 2
	}
	for chunk > 64 && (chunk*registers > level2 || chunk*draws > recorded) {
		chunk /= 2
	}
	return chunk
}
