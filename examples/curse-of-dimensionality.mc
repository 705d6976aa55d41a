# The curse of dimensionality: a grid's error grows with d
set seed = 64, n = 1e5

# The integral over the unit cube is 1 in any dimension. The trapezoid rule's error
# goes like n^(-2/d), since n points are only n^(1/d) along each edge.
# That of random points goes like n^(-1/2) for every d, and wins beyond d = 4.
for d in 2..7 {
  integrate(mean(3*x^2), x[d], 0, 1) with method=trapezoid
  integrate(mean(3*x^2), x[d], 0, 1) with method=plain
}
