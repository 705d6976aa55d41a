# A probability is the mean of an indicator: two intervals under a gamma law
set seed = 64, rng = R, n = 1e4
X ~ Gamma(2, 3)

# The exact answer is a difference of two values of the cdf.
p = pgamma(0.5, 2, 3) - pgamma(0.2, 2, 3)

# One run, and then ten more as R's stream goes on.
P(0.2 < X < 0.5)
P(0.2 < X < 0.5) with reps=10

# The variance is p(1 - p)/n, so the rarer the event, the larger the error beside the answer.
q = pgamma(3, 2, 3) - pgamma(2.5, 2, 3)
P(2.5 < X < 3)
relative_errors = sqrt([(1 - p)/p, (1 - q)/q] / 1e4)
