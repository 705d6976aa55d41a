# An integral that has a value, but that no average can find
g(x) = sin(2*pi/x)/x
X ~ Uniform(0, 1)

# Put t = 2*pi/x, and it is the tail of the sine integral.
improper = pi/2 - Si(2*pi)
check integrate(g(x), x, 0, 1) == improper

# But that rests on ever larger swings cancelling near 0. E|g(X)| is infinite,
# so the law of large numbers does not hold, and ten times the draws are no better.
E[g(X)] with n=1e4, reps=10, rng=R, seed=64
E[g(X)] with n=1e5, reps=10, rng=R, seed=64
