# The fourth moment of a gamma variable, and the variance of its estimate
X ~ Gamma(2, 3)

# E[X^r] is gamma(2 + r) / (gamma(2) * 3^r).
moment(r) = gamma(2 + r) / 3^r
check E[X^4] == moment(4)

# Ten runs, with the digits that R prints after set.seed(64).
E[X^4] with n=1e4, reps=10, rng=R, seed=64

# They scatter with the variance of one draw, divided by n.
check Var(X^4) == moment(8) - moment(4)^2
variance = (moment(8) - moment(4)^2) / 1e4
