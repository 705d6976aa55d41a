# An estimator's variance, measured over 10,000 runs (slow: 3e8 of R's draws)
set seed = 64, rng = R, n = 1e4
X ~ Gamma(2, 3)

# The true variance is 0.005311385. Ten runs give a rough idea of it, and 10,000 a good one.
E[X^4] with reps=10
E[X^4] with reps=1e4

# For a probability p, the variance over p is (1 - p)/n: 0.000068 and then 0.0000997.
set seed = 64
P(0.2 < X < 0.5) with reps=1e4
P(2.5 < X < 3) with reps=1e4
