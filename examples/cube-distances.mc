# Distances in a hypercube: longer with d, but no more varied
set seed = 64, n = 1e5

# On a line, two random points are a third apart on average.
A, B ~ Uniform(0, 1)
check E[abs(A - B)] == 1/3

# Each dimension adds 1/6 to the mean square, so the distance nears sqrt(d/6).
# Its standard deviation stays near sqrt(7/120) = 0.24.
for d in [1, 2, 3, 4, 5, 6, 20, 100] {
  A[d], B[d] ~ Uniform(0, 1)
  E[norm(A - B)]
  SD(norm(A - B))
  sqrt(d/6)
}
