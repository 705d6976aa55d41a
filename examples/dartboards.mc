# Two dartboards for the volume of a ball: a grid, and random throws
set seed = 64, n = 4096
volume(d) = pi^(d/2) / gamma(1 + d/2)

# The unit cube holds one of the ball's 2^d corners, hence the factor.
# The grid is ahead in few dimensions. In 12, its two points an edge see little of the ball.
for d in [2, 3, 4, 6, 12] {
  Z[d] ~ Uniform(0, 1)
  2^d * P(sum(Z^2) <= 1) with method=grid
  2^d * P(sum(Z^2) <= 1) with method=plain
  volume(d)
}
