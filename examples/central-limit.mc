# The central limit theorem holds for t(3), and fails for t(2)
set seed = 64

# The error times root n has the variance of one draw, whatever n is.
T ~ StudentT(3)
check E[T^2] == 3
10 * E[T] with n=100, reps=1000
100 * E[T] with n=1e4, reps=1000

# With 2 degrees of freedom the mean is still 0, but the variance is infinite,
# and the variance over the runs is a matter of luck.
T ~ StudentT(2)
100 * E[T] with n=1e4, reps=1000
100 * E[T] with n=1e4, reps=1000
