# The variance of root n times a mean of t variables (slow: 3e8 of R's draws)
set seed = 64, rng = R, n = 1e5

# With 3 degrees of freedom it is close to 3.
T ~ StudentT(3)
E[T] with reps=10
sqrt(1e5) * E[T] with reps=1000

# With 2 it is infinite, so two measurements of it disagree.
set seed = 654
T ~ StudentT(2)
E[T] with reps=10
sqrt(1e5) * E[T] with reps=1000
sqrt(1e5) * E[T] with reps=1000
