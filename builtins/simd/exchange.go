package simd

import "unsafe"

// Exchange does a list of MinAndMax, each of which numbers its four arguments among
// chunks of one length. On short chunks, checking them once saves a quarter of the time.
func Exchange(chunks [][]float64, list [][4]int32) {
	n := len(chunks[0])
	direct := hasAssembly && path != portable && n > 0 && n%len(totals{}) == 0
	for _, chunk := range chunks {
		direct = direct && len(chunk) == n
	}
	at := func(i int32) *float64 { return unsafe.SliceData(chunks[i]) }
	for i := range list {
		switch e := &list[i]; {
		case !direct:
			MinAndMax(chunks[e[0]], chunks[e[1]], chunks[e[2]], chunks[e[3]])
		case path == avx512:
			minAndMaxAVX512(at(e[0]), at(e[1]), at(e[2]), at(e[3]), n)
		default:
			minAndMaxAVX2(at(e[0]), at(e[1]), at(e[2]), at(e[3]), n)
		}
	}
}
