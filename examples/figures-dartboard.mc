# The dartboard, and the volume of a ball in d dimensions
set seed = 64
X, Y ~ Uniform(0, 1)
plot scatter X, Y, (X - 0.5)^2 + (Y - 0.5)^2 < 0.5^2

# The ball's volume peaks at d = 5, and ever fewer darts hit it.
for d in 1..12 {
  Z[d] ~ Uniform(0, 1)
  2^d * P(sum(Z^2) <= 1) with n=1e5
  pi^(d/2) / gamma(1 + d/2)
}
plot table

# Two points in a cube of many dimensions are nearly always the same distance apart.
A[2], B[2] ~ Uniform(0, 1)
plot hist norm(A - B) with n=1e5
A[20], B[20] ~ Uniform(0, 1)
plot hist norm(A - B) with n=1e5, xlim=[0, 3]
