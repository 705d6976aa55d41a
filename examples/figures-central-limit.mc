# The central limit theorem needs a finite variance
set seed = 64

# With 3 degrees of freedom the variance is 3, and the error times root n stays in its band.
T ~ StudentT(3)
plot trace E[T] with n=1e5, reps=10, ylim=[-1, 1]
plot trace E[T] with n=1e5, reps=10, scaled=true, ylim=[-10, 10]
plot clt E[T]

# With 2 the averages still settle, but one large draw can throw a run far out.
T ~ StudentT(2)
plot trace E[T] with n=1e5, reps=10, ylim=[-1, 1]
plot trace E[T] with n=1e5, reps=10, scaled=true, ylim=[-10, 10]
plot clt E[T]
