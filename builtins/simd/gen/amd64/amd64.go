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
	kernel   *vector.Kernel
	data     *data
	pointers map[string]reg.Register
	index    reg.Register
	scratch  reg.Register // an aligned vector on the stack
	list     slotList
	labels   int
}

// A slotList holds what listSlots needs. First is the next slot, in each of four uint16.
type slotList struct{ count, lanes, first reg.Register }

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
		if !r.bestLoop(varying) {
			return fmt.Errorf("%s needs too many registers", r.kernel.Name)
		}
		if r.kernel.Flag != nil {
			r.Store(r.list.count, r.ReturnIndex(0))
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
	r.index = r.zero()
	if slices.ContainsFunc(vector.Reachable(k.Results()), func(v vector.Value) bool { return v.Op == vector.OpLookup }) {
		r.scratch = r.GP64()
		r.LEAQ(r.AllocLocal(2*r.bytes()).Offset(r.bytes()-1), r.scratch)
		r.ANDQ(operand.I8(-r.bytes()), r.scratch)
	}
	if k.Flag != nil {
		r.list = slotList{count: r.zero(), lanes: r.GP64(), first: r.zero()}
		r.LEAQ(r.data.find(laneLists()), r.list.lanes)
	}
	return r
}

func (r *routine) bytes() int { return 8 * r.Lanes }

func (r *routine) zero() reg.Register {
	z := r.GP64()
	r.XORL(z.As32(), z.As32())
	return z
}

// bestLoop rehearses ever more modest loops, and emits the first that fits.
func (r *routine) bestLoop(varying int) bool {
	var plans []plan
	for copies := vector.Group / r.Lanes; copies > 0; copies /= 2 {
		plans = append(plans, plan{copies: copies, abreast: copies}, plan{copies: copies, abreast: copies, spill: true})
	}
	if s := r.kernel.State; s != nil {
		// State takes half the registers, and the processor overlaps such short formulas by itself.
		plans = []plan{{copies: s.Lanes / r.Lanes, abreast: 1}}
	}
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
	l := &loop{routine: r, plan: p, places: map[vector.Value][]*place{}, literals: map[[4]uint64]*place{}}
	r.Commentf("%d vectors at a time", p.copies)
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

func (r *routine) element(slice string, copy int) operand.Mem {
	return operand.Mem{Base: r.pointers[slice], Index: r.index, Scale: 8, Disp: r.bytes() * copy}
}

// laneLists returns, for each mask of four lanes, the lanes that it holds, packed as uint16.
func laneLists() []uint64 {
	lists := make([]uint64, 16)
	for mask := range lists {
		for lane := 3; lane >= 0; lane-- {
			if mask>>lane&1 == 1 {
				lists[mask] = lists[mask]<<16 | uint64(lane)
			}
		}
	}
	return lists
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
