//go:build !amd64 || purego

package simd

const hasAssembly = false

func widestPath() instructionSet { return portable }

const noAssembly = "simd: this build has no assembly"
