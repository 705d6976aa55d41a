//go:build !amd64 || purego

package simd

var useAVX2 = false

const noAssembly = "simd: this build has no assembly"
