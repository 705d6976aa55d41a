package amd64

import (
	"github.com/mmcloughlin/avo/operand"

	"montecalc/builtins/simd/gen/vector"
)

// wide reports whether the routine is for AVX-512, whose masks have registers of their own.
func (r *routine) wide() bool { return r.Lanes == 8 }

// encodeWide encodes the operations that differ in AVX-512, and reports whether v is one.
func (l *loop) encodeWide(v vector.Value, in *instruction) bool {
	switch v.Op {
	case vector.OpBoth:
		l.KANDB(in.args[0].operand(), in.args[1].operand(), l.result(in))
	case vector.OpEither:
		l.KORB(in.args[0].operand(), in.args[1].operand(), l.result(in))
	case vector.OpTopBit:
		l.VPMOVQ2M(l.inRegister(in, 0), l.result(in))
	case vector.OpKeep:
		l.VMOVUPD_Z(in.args[1].operand(), in.args[0].operand(), l.result(in))
	case vector.OpPoison:
		l.blend(in)
	case vector.OpShiftIn:
		l.VPSHRDQ(operand.U8(v.Bits), in.args[1].operand(), l.inRegister(in, 0), l.result(in))
	case vector.OpRotateBytes:
		l.VPROLQ(operand.U8(8*v.Bits), in.args[0].operand(), l.result(in))
	case vector.OpRound, vector.OpFloor, vector.OpCeil:
		l.VRNDSCALEPD(roundings[v.Op], in.args[0].operand(), l.result(in))
	default:
		return false
	}
	return true
}
