package amd64

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"montecalc/builtins/simd/gen/vector"
)

// A place is where the lanes of a value are: in a register, or else in memory.
type place struct {
	register reg.Physical
	memory   operand.Mem
	constant bool // of which memory holds four copies
	opmask   bool // an AVX-512 mask
	pinned   bool // keeps its register for the whole loop
	lastUse  int
}

// An instruction is an operation on places, before registers are chosen.
type instruction struct {
	dst    []*place
	args   []*place
	encode func(in *instruction)
}

// A plan says how a loop spends its registers.
type plan struct {
	copies        int  // vectors in one turn of the loop
	abreast       int  // of which so many are interleaved
	first, stride int  // which vector the first copy is, out of how many a turn moves on
	resident      int  // constants kept in registers
	spill         bool // whether hoisted values go to the stack
}

// A loop is the code of a kernel for one choice of which inputs are constant.
type loop struct {
	*routine
	plan
	code     []*instruction
	places   map[vector.Value][]*place // one for each copy, or one for all
	literals map[[4]uint64]*place
	lookups  map[rowRead]*instruction
	hot      []*place // the constants outside branches, first used first
	depth    int      // of branches
	free     map[reg.Kind][]reg.Physical
	staged   [vector.Group / 4]*place // the indices that each copy has in scratch
	now      int
	failed   bool // the registers ran out
}

// A rowRead is one copy of a lookup.
type rowRead struct {
	lookup vector.Value
	copy   int
}

func (l *loop) add(dst, args []*place, encode func(in *instruction)) {
	for _, p := range slices.Concat(dst, args) {
		p.lastUse = len(l.code)
	}
	l.code = append(l.code, &instruction{dst, args, encode})
}

// land starts code that a jump may reach, so nothing is known to be staged.
func (l *loop) land(label string) {
	l.Label(label)
	clear(l.staged[:])
}

func (l *loop) do(action func()) { l.add(nil, nil, func(*instruction) { action() }) }

func (l *loop) literal(words [4]uint64) *place {
	p := l.literals[words]
	if p == nil {
		p = &place{memory: l.data.vector(words), constant: true}
		l.literals[words] = p
	}
	if l.depth == 0 && !slices.Contains(l.hot, p) {
		l.hot = append(l.hot, p)
	}
	return p
}

func (l *loop) place(v vector.Value, copy int) *place {
	switch {
	case v.Op == vector.OpConst:
		return l.literal([4]uint64{v.Bits, v.Bits, v.Bits, v.Bits})
	case len(l.places[v]) == 1:
		copy = 0
	case v.Op == vector.OpTopBit && !l.wide():
		return l.place(v.Args[0], copy)
	}
	return l.places[v][copy]
}

// define gives a copy of v its place. New state goes where the old was.
func (l *loop) define(v vector.Value, copy int) *place {
	p := &place{opmask: l.wide() && v.Op.GivesMask()}
	if s := l.kernel.State; s != nil && slices.Contains(s.New, v) {
		old := l.places[s.Old[slices.Index(s.New, v)]]
		p, old[copy] = old[copy], nil
	}
	if copy == 0 || len(l.places[v]) < l.copies {
		l.places[v] = make([]*place, l.copies)
	}
	l.places[v][copy] = p
	return p
}

// lower interleaves the steps for the given copies.
func (l *loop) lower(steps []vector.Step, copies []int) {
	for _, step := range steps {
		if step.Values[0].Op == vector.OpRarely {
			l.lowerBranch(step, copies)
			continue
		}
		loaded := map[*place]*place{}
		for _, copy := range copies {
			l.lowerValue(step.Values[0], copy, loaded)
		}
	}
}

// shared returns a constant in a register that all the copies of a step read,
// since loads are scarcer than arithmetic. Any other place is returned as it is.
func (l *loop) shared(p *place, loaded map[*place]*place) *place {
	if !p.constant || l.depth > 0 || l.abreast == 1 || slices.Index(l.hot, p) < l.resident {
		return p
	}
	if loaded[p] == nil {
		loaded[p] = &place{}
		l.add([]*place{loaded[p]}, []*place{p}, l.move)
	}
	return loaded[p]
}

func (l *loop) lowerValue(v vector.Value, copy int, loaded map[*place]*place) {
	if v.Op == vector.OpTopBit && !l.wide() {
		return
	}
	if v.Op == vector.OpSecond {
		// The lookup was given a second result in waiting.
		l.lookups[rowRead{v.Args[0], copy}].dst[1] = l.define(v, copy)
		return
	}
	var args []*place
	for i, arg := range v.Args {
		if v.Op == vector.OpShiftIn && i == 1 && !l.wide() {
			arg = vector.Word(arg.Bits << (64 - v.Bits))
		}
		args = append(args, l.shared(l.place(arg, copy), loaded))
	}
	dst := []*place{l.define(v, copy)}
	switch {
	case v.Op == vector.OpLookup:
		dst, args = append(dst, &place{}), args[:1]
	case v.Op == vector.OpPoison && l.wide():
		args = slices.Insert(args, 1, l.place(vector.Word(math.MaxUint64), copy))
	case v.Op == vector.OpRotateBytes && !l.wide():
		args = append(args, l.literal(byteRotation(v.Bits)))
	}
	l.add(dst, args, func(in *instruction) { l.encode(v, copy, in) })
	if v.Op == vector.OpLookup {
		l.lookups[rowRead{v, copy}] = l.code[len(l.code)-1]
	}
}

// lowerBranch gives each result its usual value, and then, unless no lane wants
// them, blends in the rare ones a copy at a time, which spares registers.
func (l *loop) lowerBranch(step vector.Step, copies []int) {
	mask := step.Values[0].Args[0]
	var masks []*place
	for _, copy := range copies {
		for _, v := range step.Values {
			usual := l.place(v.Args[2], copy)
			l.add([]*place{l.define(v, copy)}, []*place{usual}, l.move)
		}
		masks = append(masks, l.place(mask, copy))
	}
	skip := l.label("skip")
	l.add(nil, slices.Compact(masks), func(in *instruction) { l.jumpIfNone(in, skip) })
	l.depth++
	for _, copy := range copies {
		l.lower(step.Branch, []int{copy})
		for _, v := range step.Values {
			result := l.place(v, copy)
			l.add([]*place{result}, []*place{l.place(mask, copy), l.place(v.Args[1], copy), result}, l.blend)
		}
	}
	l.depth--
	l.do(func() { l.land(skip) })
}

// hoist computes, before the loop, all that depends on no varying input, and
// returns the set of those values.
func (l *loop) hoist(varying int) map[vector.Value]bool {
	fixed := map[vector.Value]bool{}
	broadcast := func(v vector.Value, from operand.Mem) {
		fixed[v] = true
		l.add([]*place{l.define(v, 0)}, nil, func(in *instruction) { l.VBROADCASTSD(from, l.result(in)) })
	}
	for _, number := range l.kernel.Numbers {
		broadcast(number, l.address(number.Name))
	}
	for i, in := range l.kernel.Inputs {
		if varying>>i&1 == 0 {
			broadcast(in, operand.Mem{Base: l.pointers[in.Name]})
			continue
		}
		for copy := range l.copies {
			l.define(in, copy).memory = l.element(in.Name, copy)
		}
	}
	wanted := map[vector.Value]bool{}
	for _, v := range vector.Reachable(l.kernel.Results()) {
		if v.Op == vector.OpConst || len(v.Args) > 0 && !slices.ContainsFunc(v.Args, func(arg vector.Value) bool { return !fixed[arg] }) {
			fixed[v] = true
			continue
		}
		for _, arg := range v.Args {
			if fixed[arg] && arg.Op != vector.OpConst {
				wanted[arg] = true
			}
		}
	}
	done := map[vector.Value]bool{}
	for _, v := range vector.InOrder(wanted) {
		l.lower(vector.Schedule([]vector.Value{v}, done), []int{0})
		done[v] = true
		p := l.place(v, 0)
		if l.spill {
			home := l.AllocLocal(l.bytes())
			l.store(p, home)
			p = &place{memory: home, opmask: p.opmask}
		}
		p.pinned, l.places[v] = true, []*place{p}
	}
	l.hot = nil
	return fixed
}

// build lists the loop's instructions.
func (l *loop) build(varying int) {
	k := l.kernel
	fixed := l.hoist(varying)
	copies := []int{0, 1, 2, 3}[:l.copies]
	eachWord := func(visit func(word, copy int, home operand.Mem)) {
		for word := 0; k.State != nil && word < len(k.State.Old); word++ {
			for copy := range copies {
				visit(word, copy, operand.Mem{Base: l.pointers["state"], Disp: 8*word*vector.Group + l.bytes()*(l.first+copy)})
			}
		}
	}
	eachWord(func(word, copy int, home operand.Mem) {
		p := l.define(k.State.Old[word], copy)
		p.pinned = true
		l.add([]*place{p}, []*place{{memory: home}}, l.move)
	})

	top := l.label("loop")
	l.do(func() {
		for _, p := range l.hot[:min(l.resident, len(l.hot))] {
			p.register, p.pinned = l.load(p), true
		}
		l.land(top)
	})
	for together := range slices.Chunk(copies, l.abreast) {
		l.loadInputs(fixed, together)
		l.lower(vector.Schedule(k.Results(), fixed), together)
		for _, copy := range together {
			for _, out := range k.Outputs {
				l.store(l.place(out.Value, copy), l.element(out.Name, copy))
			}
			if k.Flag != nil {
				l.add(nil, []*place{l.place(k.Flag, copy)}, func(in *instruction) { l.mark(in.args[0].register, copy) })
			}
		}
	}
	l.do(func() {
		l.ADDQ(operand.U8(l.Lanes*l.stride), l.index)
		l.CMPQ(l.index, l.address("n"))
		l.JLT(operand.LabelRef(top))
	})
	eachWord(func(word, copy int, home operand.Mem) { l.store(l.place(k.State.New[word], copy), home) })
}

// loadInputs reads into registers the inputs that a short formula uses more than
// once. A long one reads them where they lie, having more need of the registers.
func (l *loop) loadInputs(fixed map[vector.Value]bool, copies []int) {
	var uses []vector.Value
	for _, v := range vector.Reachable(l.kernel.Results()) {
		uses = append(uses, v.Args...)
	}
	for _, in := range l.kernel.Inputs {
		if len(uses) > 30 || fixed[in] || !slices.Contains(uses[slices.Index(uses, in)+1:], in) {
			continue
		}
		for _, copy := range copies {
			loaded := &place{memory: l.places[in][copy].memory}
			l.add([]*place{loaded}, []*place{l.places[in][copy]}, l.move)
			l.places[in][copy] = loaded
		}
	}
}

func (l *loop) store(p *place, to operand.Mem) {
	l.add(nil, []*place{p}, func(in *instruction) {
		if p.opmask {
			l.KMOVB(in.args[0].register, to)
		} else {
			l.VMOVUPD(l.inRegister(in, 0), to)
		}
	})
}

// byteRotation returns the shuffle that rotates each word left by n bytes.
func byteRotation(n uint64) (shuffle [4]uint64) {
	for i := range uint64(32) {
		shuffle[i/8] |= (i&8 | (i-n)&7) << (i % 8 * 8)
	}
	return shuffle
}
