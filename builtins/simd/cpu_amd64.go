//go:build !purego

package simd

import "golang.org/x/sys/cpu"

const hasAssembly = true

func widestPath() instructionSet {
	switch has := &cpu.X86; {
	case !has.HasAVX2 || !has.HasFMA || !has.HasPOPCNT:
		return portable
	// Processors from before VBMI2 would in any case lower their clock for wide vectors.
	case has.HasAVX512F && has.HasAVX512DQ && has.HasAVX512VL && has.HasAVX512VBMI2:
		return avx512
	}
	return avx2
}
