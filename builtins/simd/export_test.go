package simd

// OnEachPath serves the tests that need package random, which imports this one.
var OnEachPath = onEachPath
