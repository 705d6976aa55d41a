# format1.mc is what the first release saved after this script. Never regenerate it: it stands for the files that users have.
set seed = 64, n = 20000
third = 1/3; odd = [-0, inf, -inf, 0/0, 5e-324, 2^53 + 2]; M = [[1, 2], [3, 4]]; flags = [1 < 2, 2 < 1, 0/0 < 1]
for = 5; θ = 2
f(x, y) = θ·x² + y
X ~ Gamma(2, rate=3); A, B ~ Uniform(0, 1); d = 3; Z[d] ~ Normal(third, 1); T ~ StudentT(1.5); C ~ Cauchy(0, 1)
L ~ Poisson(X); Pair ~ MVNormal([0, 0], [[1, 0.5], [0.5, 1]]); Cut ~ Truncated(Normal(0, 1), 0, inf)
W = (X + # a comment inside a formula
  f(A, B))
centred = X - E[X]
# Spacings that were accepted then, and are refused when typed now.
Die ~ Categorical([1,250, 2,500]); g(x) = 2·3*x + sum([5 -1]) + 1 e-3
Gone ~ Normal(0, 1); orphan = Gone + 1; clear Gone
m = E[X]; twice = 2*m; q = Quantile(X, [0.1, 0.9]); heavy = E[T]; none = E[C]
sobol = E[A*B] with method=sobol
grid = integrate(x^2, x, 0, 1) with method=simpson, n=101
improper = integrate(sin(x)/x, x, 0, inf)
set level = 0.9, reps = 1
set method = stratified, strata = 10
set tol = 0.01, rtol = 0.1, time = 2s
set method = plain, n = 1000, rng = R
E[X]
save "format1.mc"
