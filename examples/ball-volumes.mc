# The volume of the unit ball for d = 1 to 20, and why its standard error grows
set seed = 64, n = 1e5
V(d) = pi^(d/2) / gamma(1 + d/2)

# A dart scores 2^d with probability V/2^d, and otherwise 0. So its variance is V(2^d - V),
# and the standard error is the root of that over n: it falls like n^(-1/2) in every
# dimension, but from a level that depends on d. By d = 20 a hit takes 40 million darts.
se(d) = sqrt(V(d) * (2^d - V(d)) / 1e5)

for d in 1..20 {
  Z[d] ~ Uniform(0, 1)
  2^d * P(sum(Z^2) <= 1)
  V(d)
  se(d)
}
