# In one dimension a grid beats random points: the normal tail beyond 3
set seed = 64
check integrate(dnorm(x), x, 3, inf) == pnorm(-3)

# A hundred points of the trapezoid rule are right to within 1e-5.
integrate(dnorm(x), x, 3, inf) with method=trapezoid, n=100

# Gaussian quadrature does far better.
integrate(dnorm(x), x, 3, inf) with method=quad

# Counting draws takes ten million of them to come within about 1e-5.
Z ~ Normal(0, 1)
P(Z > 3) with n=1e7
