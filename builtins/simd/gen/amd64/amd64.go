// Package amd64 emits kernels as assembly, through avo: for AVX2 with FMA, and for AVX-512.
//
// A kernel gets a loop for each choice of constant inputs, with what is constant
// hoisted out. Each loop interleaves as many vectors, and then keeps as many
// constants in registers, as there are registers for.
package amd64

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"

	"montecalc/builtins/simd/gen/vector"
)

// Assembly returns the source of the kernels' routines.
func Assembly(kernels []*vector.Kernel, isa vector.ISA, constraint string) ([]byte, error) {
	ctx, shared := build.NewContext(), &data{}
	ctx.ConstraintExpr(constraint)
	for _, k := range kernels {
		if err := newRoutine(ctx, k, isa, shared).emit(); err != nil {
			return nil, err
		}
	}
	ctx.StaticGlobal(dataName)
	ctx.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, word := range shared.words {
		ctx.AppendDatum(operand.U64(word))
	}
	file, err := ctx.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	return printer.NewGoAsm(printer.Config{Name: "gen"}).Print(file)
}

// A routine is the function for one kernel.
type routine struct {
	*build.Context
	vector.ISA
	kernel    *vector.Kernel
	data      *data
	pointers  map[string]reg.Register
	index     reg.Register
	scratch   reg.Register // an aligned group on the stack
	rowMask   reg.Register // of the one LookupLowBits that a kernel may have
	lastMarks reg.GPVirtual
	labels    int
}

func (r *routine) emit() error {
	every := 1<<len(r.kernel.Inputs) - 1
	variants := []int{every}
	for varying := every - 1; r.kernel.Broadcast && varying > 0; varying-- {
		variants = append(variants, varying)
		r.CMPQ(r.address("varying"), operand.U8(varying))
		r.JEQ(operand.LabelRef(fmt.Sprint("varying", varying)))
	}
	for _, varying := range variants {
		r.Label(fmt.Sprint("varying", varying))
		if !r.loops(varying) {
			return fmt.Errorf("%s needs too many registers", r.kernel.Name)
		}
		r.VZEROUPPER()
		r.RET()
	}
	return nil
}

// newRoutine starts a function and emits its prologue.
func newRoutine(ctx *build.Context, k *vector.Kernel, isa vector.ISA, shared *data) *routine {
	r := &routine{Context: ctx, kernel: k, ISA: isa, data: shared, pointers: map[string]reg.Register{}}
	params, signature := k.Routine()
	r.Function(k.Symbol(isa))
	// avo resolves no imports, and any pointer has the same layout.
	r.SignatureExpr("func" + strings.ReplaceAll(signature, "unsafe.Pointer", "*uint64"))
	for _, p := range params {
		if strings.Contains(p.Type, "*") || p.Type == "unsafe.Pointer" {
			r.pointers[p.Name] = r.Load(r.Param(p.Name), r.GP64())
		}
	}
	for _, v := range vector.Reachable(k.Results()) {
		switch {
		case v.Op != vector.OpLookup:
		case len(v.Args) == 2:
			r.rowMask = r.GP64()
			if mask := v.Args[1]; mask.Op == vector.OpConst {
				r.MOVQ(operand.U32(mask.Bits), r.rowMask)
			} else {
				r.MOVQ(r.address(mask.Name), r.rowMask)
			}
		case r.scratch == nil:
			r.scratch = r.GP64()
			r.LEAQ(r.AllocLocal(8*vector.Group+r.bytes()).Offset(r.bytes()-1), r.scratch)
			r.ANDQ(operand.I8(-r.bytes()), r.scratch)
		}
	}
	if k.Flag != nil && !r.wide() {
		r.lastMarks = r.zero()
	}
	return r
}

func (r *routine) bytes() int { return 8 * r.Lanes }

func (r *routine) zero() reg.GPVirtual {
	z := r.GP64()
	r.XORL(z.As32(), z.As32())
	return z
}

// loops emits the work for one choice of varying inputs, and reports whether it could.
func (r *routine) loops(varying int) bool {
	var plans []plan
	state := r.kernel.State
	if state == nil {
		for copies := vector.Group / r.Lanes; copies > 0; copies /= 2 {
			p := plan{copies: copies, abreast: copies, stride: copies}
			plans = append(plans, p)
			p.spill = true
			plans = append(plans, p)
		}
		return r.firstToFit(varying, plans)
	}
	// State may take half the registers; if there is more, its lanes are served in
	// several passes. The processor overlaps such short formulas by itself.
	stride := vector.Group / r.Lanes
	copies := min(stride, len(r.registers())/2/len(state.Old))
	for first := 0; first < stride; first += copies {
		if !r.firstToFit(varying, []plan{{copies: copies, abreast: 1, first: first, stride: stride}}) {
			return false
		}
	}
	return true
}

// firstToFit rehearses ever more modest loops, and emits the first that fits.
func (r *routine) firstToFit(varying int, plans []plan) bool {
	for _, p := range plans {
		for p.resident = len(r.registers()) - 4; p.resident >= 0; p.resident-- {
			if newRoutine(build.NewContext(), r.kernel, r.ISA, &data{}).loop(varying, p) {
				return r.loop(varying, p)
			}
		}
	}
	return false
}

// loop emits a loop, and reports whether the registers sufficed.
func (r *routine) loop(varying int, p plan) bool {
	l := &loop{routine: r, plan: p, places: map[vector.Value][]*place{}, literals: map[[4]uint64]*place{}, lookups: map[rowRead]*instruction{}}
	r.Commentf("%d vectors at a time", p.copies)
	r.index = r.zero()
	l.build(varying)
	l.emit()
	return !l.failed
}

// registers returns the vector registers.
func (r *routine) registers() (all []reg.Physical) {
	for _, register := range reg.Vector.Registers() {
		if int(register.Size()) == r.bytes() && int(register.PhysicalIndex()) < 4*r.Lanes {
			all = append(all, register)
		}
	}
	return all
}

func (r *routine) label(stem string) string {
	r.labels++
	return fmt.Sprint(stem, r.labels)
}

func (r *routine) address(param string) operand.Mem {
	resolved, err := r.Param(param).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func (l *loop) element(slice string, copy int) operand.Mem {
	return operand.Mem{Base: l.pointers[slice], Index: l.index, Scale: 8, Disp: l.bytes() * (l.first + copy)}
}

const dataName = "constants"

// data is a file's read-only constants, in whole vectors.
type data struct{ words []uint64 }

// find returns the address of some words, adding them if they are new.
func (d *data) find(words []uint64) operand.Mem {
	at := 0
	for at < len(d.words) && !slices.Equal(d.words[at:min(at+len(words), len(d.words))], words) {
		at += 4
	}
	if at == len(d.words) {
		d.words = append(append(d.words, words...), make([]uint64, -len(words)&3)...)
	}
	return operand.NewDataAddr(operand.NewStaticSymbol(dataName), 8*at)
}

func (d *data) vector(words [4]uint64) operand.Mem { return d.find(words[:]) }

func (d *data) table(t *vector.Table) operand.Mem {
	var words []uint64
	for _, row := range t.Rows {
		words = append(words, math.Float64bits(row[0]), math.Float64bits(row[1]))
	}
	return d.find(words)
}
