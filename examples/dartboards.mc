# Two dartboards for the volume of a ball: a grid, and random throws
set seed = 64, n = 1e6
volume(d) = pi^(d/2) / gamma(1 + d/2)

# The unit cube holds one of the ball's 2^d corners, hence the factor.
# The grid is far ahead in 2 and 3 dimensions, but in 8 it has only five points along an edge.
for d in 2..8 {
  Z[d] ~ Uniform(0, 1)
  2^d * P(sum(Z^2) <= 1) with method=grid
  2^d * P(sum(Z^2) <= 1) with method=plain
  volume(d)
}
