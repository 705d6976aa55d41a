package amd64

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"montecalc/builtins/simd/gen/vector"
)

// emit encodes the loop, choosing registers as it goes. Branches only go
// forward, so a register is free from its value's last mention.
func (l *loop) emit() {
	l.free = map[reg.Kind][]reg.Physical{
		reg.KindVector: l.registers(),
		reg.KindOpmask: {reg.K1, reg.K2, reg.K3, reg.K4, reg.K5, reg.K6, reg.K7},
	}
	for i, in := range l.code {
		l.now = i
		for j, arg := range in.args {
			if arg.opmask || arg.constant && l.wide() {
				l.inRegister(in, j)
			}
		}
		in.encode(in)
		l.release(in.args)
		l.release(in.dst)
	}
}

// take returns a free register of the kind that p needs.
func (l *loop) take(p *place) reg.Physical {
	kind, standIn := reg.KindVector, l.registers()[0]
	if p.opmask {
		kind, standIn = reg.KindOpmask, reg.K1
	}
	free := l.free[kind]
	if len(free) == 0 {
		l.failed = true
		return standIn
	}
	l.free[kind] = free[1:]
	return free[0]
}

// temporary returns a place for the current instruction to use and release.
func (l *loop) temporary() *place {
	p := &place{}
	p.register = l.take(p)
	return p
}

// load returns a free register, filled from p's memory.
func (l *loop) load(p *place) reg.Physical {
	r := l.take(p)
	switch {
	case p.opmask:
		l.KMOVB(p.memory, r)
	case p.constant && l.wide():
		l.VBROADCASTSD(p.memory, r)
	default:
		l.VMOVUPD(p.memory, r)
	}
	return r
}

func (l *loop) dying(p *place) bool { return p.register != nil && !p.pinned && p.lastUse <= l.now }

func (l *loop) release(places []*place) {
	for _, p := range places {
		if l.dying(p) {
			kind := p.register.Kind()
			l.free[kind], p.register = slices.Insert(l.free[kind], 0, p.register), nil
		}
	}
}

func (p *place) operand() operand.Op {
	if p.register != nil {
		return p.register
	}
	return p.memory
}

// inRegister returns an argument's register, loading it for this instruction if need be.
func (l *loop) inRegister(in *instruction, i int) reg.Physical {
	if p := in.args[i]; p.register == nil {
		loaded := &place{register: l.load(p)}
		for j := range in.args {
			if in.args[j] == p {
				in.args[j] = loaded
			}
		}
	}
	return in.args[i].register
}

// result returns the register to write, which may be that of a dying argument.
// The arguments' operands must be taken first.
func (l *loop) result(in *instruction) reg.Physical {
	if in.dst[0].register == nil {
		l.release(in.args)
		in.dst[0].register = l.take(in.dst[0])
	}
	return in.dst[0].register
}

// overwritable reports whether an instruction may write its result over an argument, and if so arranges it.
func (l *loop) overwritable(in *instruction, i int) bool {
	dst, arg := in.dst[0], in.args[i]
	if dst.register == nil && l.dying(arg) {
		dst.register, arg.pinned = arg.register, true
	}
	return dst.register != nil && dst.register == arg.register
}

func (l *loop) move(in *instruction) {
	if !l.overwritable(in, 0) {
		l.VMOVUPD(in.args[0].operand(), l.result(in))
	}
}

func (l *loop) blend(in *instruction) {
	mask, no := l.inRegister(in, 0), l.inRegister(in, 2)
	if yes := in.args[1].operand(); l.wide() {
		l.VBLENDMPD(yes, no, mask, l.result(in))
	} else {
		l.VBLENDVPD(mask, yes, no, l.result(in))
	}
}

type mnemonic = func(...operand.Op)

func (l *loop) encode(v vector.Value, copy int, in *instruction) {
	if l.wide() && l.encodeWide(v, in) {
		return
	}
	switch v.Op {
	case vector.OpAdd:
		l.binary(in, l.VADDPD, l.VADDPD)
	case vector.OpSub:
		l.binary(in, l.VSUBPD, nil)
	case vector.OpMul:
		l.binary(in, l.VMULPD, l.VMULPD)
	case vector.OpDiv:
		l.binary(in, l.VDIVPD, nil)
	case vector.OpAtMost:
		l.binary(in, l.VMINPD, nil)
	case vector.OpAtLeast:
		l.binary(in, l.VMAXPD, nil)
	case vector.OpAnd, vector.OpAbs, vector.OpBoth, vector.OpKeep:
		l.binary(in, l.VANDPD, l.VANDPD)
	case vector.OpOr, vector.OpEither, vector.OpPoison:
		l.binary(in, l.VORPD, l.VORPD)
	case vector.OpXor, vector.OpNeg:
		l.binary(in, l.VXORPD, l.VXORPD)
	case vector.OpAddWord:
		l.binary(in, l.VPADDQ, l.VPADDQ)
	case vector.OpSubWord:
		l.binary(in, l.VPSUBQ, nil)
	case vector.OpRotateBytes:
		l.binary(in, l.VPSHUFB, nil)
	case vector.OpMulAdd:
		l.fused(in, l.VFMADD132PD, l.VFMADD213PD, l.VFMADD231PD)
	case vector.OpMulSub:
		l.fused(in, l.VFMSUB132PD, l.VFMSUB213PD, l.VFMSUB231PD)
	case vector.OpSubMul:
		l.fused(in, l.VFNMADD132PD, l.VFNMADD213PD, l.VFNMADD231PD)
	case vector.OpSqrt:
		l.VSQRTPD(in.args[0].operand(), l.result(in))
	case vector.OpRound, vector.OpFloor, vector.OpCeil:
		l.VROUNDPD(roundings[v.Op], in.args[0].operand(), l.result(in))
	case vector.OpShiftLeft:
		l.VPSLLQ(operand.U8(v.Bits), l.inRegister(in, 0), l.result(in))
	case vector.OpShiftRight:
		l.VPSRLQ(operand.U8(v.Bits), l.inRegister(in, 0), l.result(in))
	case vector.OpShiftIn: // whose constant was shifted into place
		shifted := l.temporary()
		l.VPSRLQ(operand.U8(v.Bits), l.inRegister(in, 0), shifted.register)
		l.VORPD(in.args[1].operand(), shifted.register, l.result(in))
		l.release([]*place{shifted})
	case vector.OpSelect:
		l.blend(in)
	case vector.OpLookup:
		l.lookup(v, copy, in)
	default:
		compare := func(predicate operand.U8) mnemonic {
			return func(ops ...operand.Op) { l.VCMPPD(predicate, ops[0], ops[1], ops[2]) }
		}
		l.binary(in, compare(predicates[v.Op][0]), compare(predicates[v.Op][1]))
	}
}

var roundings = map[vector.Op]operand.U8{vector.OpRound: 8, vector.OpFloor: 9, vector.OpCeil: 10}

// predicates holds each comparison's code, and its code with the arguments swapped.
var predicates = map[vector.Op][2]operand.U8{
	vector.OpEqual:        {0x00, 0x00},
	vector.OpLess:         {0x11, 0x1e},
	vector.OpLessEqual:    {0x12, 0x1d},
	vector.OpUnordered:    {0x03, 0x03},
	vector.OpNotEqual:     {0x04, 0x04},
	vector.OpNotLess:      {0x15, 0x1a},
	vector.OpNotLessEqual: {0x16, 0x19},
}

// binary encodes an operation whose second argument alone may be in memory.
// Swapped, if there is one, takes the arguments the other way round.
func (l *loop) binary(in *instruction, op, swapped mnemonic) {
	if swapped != nil && in.args[0].register == nil {
		slices.Reverse(in.args)
		op = swapped
	}
	first := l.inRegister(in, 0)
	op(in.args[1].operand(), first, l.result(in))
}

// fused encodes a multiply-add, which overwrites one of its arguments.
func (l *loop) fused(in *instruction, op132, op213, op231 mnemonic) {
	args := in.args
	if !l.dying(args[0]) && (l.dying(args[1]) || args[0].register == nil) {
		args[0], args[1] = args[1], args[0]
	}
	l.inRegister(in, 0)
	if !l.overwritable(in, 0) {
		if !l.overwritable(in, 2) {
			in.dst[0].register = l.take(in.dst[0])
			l.VMOVUPD(args[2].operand(), in.dst[0].register)
		}
		op231(args[1].operand(), args[0].register, in.dst[0].register)
	} else if args[1].register != nil {
		op213(args[2].operand(), args[1].register, args[0].register)
	} else {
		addend := l.inRegister(in, 2)
		op132(args[1].operand(), addend, args[0].register)
	}
}

func (l *loop) jumpIfNone(in *instruction, label string) {
	defer l.JEQ(operand.LabelRef(label))
	mask := l.inRegister(in, 0)
	if l.wide() {
		l.KORTESTB(mask, in.args[len(in.args)-1].register) // there are at most two
		return
	}
	union, bits := l.temporary(), l.GP32()
	for _, m := range in.args[1:] {
		l.VORPD(m.register, mask, union.register)
		mask = union.register
	}
	l.VMOVMSKPD(mask, bits)
	l.TESTL(bits, bits)
	l.release([]*place{union})
}

// lookup passes the indices through memory to plain loads, which beat gathers.
func (l *loop) lookup(v vector.Value, copy int, in *instruction) {
	table, indices := v.Table, in.args[0].memory
	if len(v.Args) == 1 {
		indices = operand.Mem{Base: l.scratch, Disp: copy * l.bytes()}
		if index := in.args[0]; l.staged[copy] != index {
			l.VMOVUPD(l.inRegister(in, 0), indices)
			l.staged[copy] = index
		}
	}
	base := l.pointers[table.Name]
	if table.Rows != nil {
		base = l.GP64()
		l.LEAQ(l.data.table(table), base)
	}
	first := l.result(in)
	in.dst[1].register = l.take(in.dst[1])
	even, odd := in.dst[1], l.temporary()
	for lane := range l.Lanes {
		index, to := l.GP64(), []*place{even, odd}[lane%2].register
		l.MOVL(indices.Offset(8*lane), index.As32())
		if len(v.Args) == 1 {
			l.ADDQ(index, index)
		} else {
			l.ANDQ(l.rowMask, index)
		}
		switch row := (operand.Mem{Base: base, Index: index, Scale: 8, Disp: 16 * int(v.Bits)}); {
		case lane < 2:
			l.VMOVUPD(row, to.(reg.Vec).AsX())
		case l.wide():
			l.VINSERTF64X2(operand.U8(lane/2), row, to, to)
		default:
			l.VINSERTF128(operand.U8(1), row, to, to)
		}
	}
	l.VUNPCKLPD(odd.register, even.register, first)
	l.VUNPCKHPD(odd.register, even.register, even.register)
	l.release([]*place{odd})
}

// mark writes a mask as one bit for each element.
func (l *loop) mark(mask reg.Physical, copy int) {
	offset := l.GP64()
	l.MOVQ(l.index, offset)
	l.SHRQ(operand.U8(3), offset)
	to := operand.Mem{Base: l.pointers["marks"], Index: offset, Scale: 1, Disp: (l.first + copy) * l.Lanes / 8}
	if l.wide() {
		l.KMOVB(mask, to)
		return
	}
	// Four bits are half a byte, so each byte is written twice, and is right the second time.
	bits := l.GP32()
	l.VMOVMSKPD(mask, bits)
	l.SHLL(operand.U8(4), bits)
	l.SHRL(operand.U8(4), l.lastMarks.As32())
	l.ORL(bits, l.lastMarks.As32())
	l.MOVB(l.lastMarks.As8(), to)
}
