"""Writes cases.txt: each line is a true value and a script. Needs SciPy.

A script marked as hard may be refused or answered roughly, but never wrongly.
"""
from math import erf, exp, factorial, gamma, log, pi, prod, sqrt

import numpy as np
from scipy import integrate, special, stats as st

Q = st.norm.sf
Z, U = "Z ~ Normal(0, 1); ", "U ~ Uniform(0, 1); "
XY, UV = "X, Y ~ Normal(0, 1); ", "X, Y ~ Uniform(0, 1); "


def normals(d):
    return f"Z[{d}] ~ Normal(0, 1); "


def quad(f, *points):
    return sum(integrate.quad(f, a, b, epsabs=0, epsrel=1e-10, limit=500)[0] for a, b in zip(points, points[1:]))


def pair(x, y, t):
    """P(X + Y > t) for positive X and Y."""
    cuts = [0, *np.geomspace(1e-3, t / 2, 40)]
    return quad(lambda s: x.pdf(s) * y.sf(t - s) + y.pdf(s) * x.sf(t - s), *sorted(cuts + [1])) + x.sf(t / 2) * y.sf(t / 2)


def ruin(up, steps, barrier):
    """The chance that a walk of steps of 1 and -1 reaches the barrier."""
    alive, hit = {0: 1.0}, 0
    for _ in range(steps):
        alive = {s: alive.get(s - 1, 0) * up + alive.get(s + 1, 0) * (1 - up) for s in range(-steps, barrier + 1)}
        hit += alive.pop(barrier)
    return hit


def normal_ruin(drift, steps, barrier):
    """The same for normal steps, by Gauss-Legendre quadrature of the density that survives."""
    x, w = np.polynomial.legendre.leggauss(600)
    half = max(40, barrier)
    x, w = barrier - half + half * x, half * w
    step = st.norm.pdf(x[:, None] - x - drift) * w
    alive, hit = st.norm.pdf(x - drift), Q(barrier - drift)
    for _ in range(steps - 1):
        alive, hit = step @ alive, hit + (w * alive) @ Q(barrier - x - drift)
    return hit


def total(masses):
    out = np.ones(1)
    for m in masses:
        out = np.convolve(out, m)
    return out


def ball(d):
    return pi ** (d / 2) / gamma(d / 2 + 1)


def evidence(design, y, sd):
    """For y = design*t + noise with standard normal t: the mean of exp(-misfit), and the posterior mean of t[2]."""
    a, y = np.array(design, float), np.array(y, float)
    cov = a @ a.T + sd**2 * np.eye(len(y))
    return st.multivariate_normal(cov=cov).pdf(y) * (2 * pi * sd**2) ** (len(y) / 2), (a.T @ np.linalg.solve(cov, y))[1]


ridge = evidence([[1, 1, 0], [0, 1, 1], [1, 1.01, 0]], [1, 2, 1.01], 0.001)
RIDGE = "t[3] ~ Normal(0, 1); L = exp(-((t[1] + t[2] - 1)^2 + (t[2] + t[3] - 2)^2 + (t[1] + 1.01*t[2] - 1.01)^2)/2e-6); "
cases = [
    (Q(6), Z + "P(Z > 6)"),
    (2 * Q(7), Z + "P(abs(Z) > 7)"),
    (Q(6) + Q(7), Z + "P(Z > 6 or Z < -7)"),
    (Q(30), Z + "P(Z > 30)"),
    (1 - Q(6), Z + "P(Z < 6)"),
    (1e-9 * st.norm.pdf(1), Z + "P(1 < Z < 1 + 1e-9)"),
    (st.norm.pdf(8) / Q(8), Z + "E[Z*(Z > 8)]/P(Z > 8)"),
    (Q(7) / Q(5), Z + "P(Z > 7)/P(Z > 5)"),
    (st.norm.pdf(6) - st.norm.pdf(6.1), Z + "E[Z*(Z > 6 or Z < -6.1)]"),
    (1, Z + "E[pdf(Normal(7, 1), Z)/pdf(Normal(0, 1), Z)]"),
    (prod(range(1, 40, 2)), Z + "E[Z^40]"),
    (1 + 1e9 * Q(6), Z + "E[Z^2 + 1e9*(Z > 6)]"),
    (exp(8), "X ~ LogNormal(0, 4); E[X]"),
    (exp(112.5), "X ~ LogNormal(0, 15); E[X]"),
    (101, U + "E[1 + 1e12*(U < 1e-10)]"),
    (log(1e12 + 1), U + "E[1/(U + 1e-12)]"),
    (0.5 + sqrt(pi), U + "E[U + 1e9*exp(-((U - 1/pi)/1e-9)^2)]"),
    (3 * sqrt(pi), U + "E[1e9*exp(-((U - 0.2)/1e-9)^2) + 1e7*exp(-((U - 0.5)/1e-7)^2) + 1e11*exp(-((U - 0.9)/1e-11)^2)]"),
    (np.arctan(0.4e9) + np.arctan(0.6e9), U + "E[1e-9/((U - 0.4)^2 + 1e-18)]"),
    (np.arccos(1 - 1e-10) / pi, U + "P(sin(60*pi*U) > 1 - 1e-10)"),
    (1 + 1e-9 * (1e10 - 1), U + "E[sqrt(1 + 1e20*(abs(U - 0.7) < 5e-10))]"),
    (st.binom.sf(79, 100, 0.3), "X ~ Binomial(100, 0.3); P(X >= 80)"),
    (st.poisson.sf(30, 3), "X ~ Poisson(3); P(X > 30)"),
    (st.poisson.cdf(993000, 1e6), "X ~ Poisson(1e6); P(X <= 993000)"),
    (st.poisson.pmf(25, 2), "X ~ Poisson(2); P(X == 25)"),
    (st.t.sf(1e4, 3), "X ~ StudentT(3); P(X > 1e4)"),
    (st.gamma.sf(40, 2.5), "X ~ Gamma(2.5, 1); P(X > 40)"),
    (st.beta.cdf(0.01, 8, 3), "X ~ Beta(8, 3); P(X < 0.01)"),
    (1e-60, "X ~ Pareto(1, 2); P(X > 1e30)"),
    (0.9 * Q(20) + 0.1 * Q(17 / 3), "X ~ Mixture([0.9, 0.1], [Normal(0, 1), Normal(3, 3)]); P(X > 20)"),
    (Q(40 / sqrt(2)), XY + "P(X + Y > 40)"),
    (exp(-25), XY + "P(X^2 + Y^2 > 50)"),
    (exp(-2) - exp(-2.00005), XY + "P(4 < X^2 + Y^2 < 4.0001) # hard"),
    (erf(1e-8 / 2), XY + "P(abs(X - Y) < 1e-8)"),
    (quad(special.k0, 20, 80) / pi, XY + "P(X*Y > 20)"),
    (Q(6) + 1e-9, Z + U + "P(Z > 6 or U < 1e-9)"),
    (Q(6) * 1e-9, Z + U + "P(Z > 6 and U < 1e-9)"),
    (Q(6) + Q(8.6 / sqrt(2)), normals(3) + "P(Z[1] > 6 or Z[2] + Z[3] > 8.6)"),
    (quad(lambda z: st.norm.pdf(z) * (100 - 10 * z) ** -5, -9, 0, 9), Z + "X ~ Pareto(1, 5); P(10*Z + X > 100)"),
    (0.5 + pi, UV + "E[X + 1e12*exp(-((X - 0.3)^2 + (Y - 0.6)^2)/1e-12)]"),
    (2 * pi, UV + "f(a, b, w) = exp(-((X - a)^2 + (Y - b)^2)/w^2)/w^2; E[f(0.2, 0.3, 1e-3) + 2*f(0.7, 0.1, 1e-6) - f(0.5, 0.9, 1e-8)]"),
    (quad(lambda s: 2 * np.arctan(1 / sqrt(s * s + 1e-14)) / sqrt(s * s + 1e-14), 0, *np.geomspace(1e-8, 1, 17)) / 2, UV + "E[1/(X^2 + Y^2 + 1e-14)]"),
    (1e-12 * (1 - log(1e-12)), UV + "P(X*Y < 1e-12)"),
    (pair(st.pareto(2.5), st.pareto(2.5), 1e4), "X, Y ~ Pareto(1, 2.5); P(X + Y > 1e4)"),
    (pair(st.lognorm(1), st.weibull_min(0.5), 400), "X ~ LogNormal(0, 1); Y ~ Weibull(0.5, 1); P(X + Y > 400)"),
    (st.cauchy.sf(1e8), "X[10] ~ Cauchy(0, 1); P(sum(X) > 1e9)"),
    (10 * Q(6), normals(10) + "P(max(Z) > 6)"),
    (200 * Q(7), normals(100) + "P(max(abs(Z)) > 7)"),
    (Q(2) ** 10, normals(10) + "P(min(Z) > 2)"),
    (st.binom.sf(4, 20, Q(3)), normals(20) + "P(sum(Z > 3) >= 5)"),
    (10 * quad(special.k0, 20, 80) / pi, normals(20) + "P(sum(Z[1..10]*Z[11..20] > 20) >= 1)"),
    (st.binom.sf(1, 8, Q(5)), normals(8) + "P(sum(Z > 5) >= 2)"),
    (Q(6), normals(100) + "P(sum(Z) > 60)"),
    (Q(190 / sqrt(1000)), normals(1000) + "P(sum(Z) > 190)"),
    (st.chi2.sf(70, 10), normals(10) + "P(sum(Z^2) > 70)"),
    (st.chi2.sf(220, 100), normals(100) + "P(sum(Z^2) > 220)"),
    (st.t.sf(15, 9), normals(10) + "P(mean(Z)/sd(Z)*sqrt(10) > 15) # hard"),
    (1 + 1e9 * Q(2.8) ** 3, normals(3) + "E[1 + 1e9*(Z[1] > 2.8 and Z[2] > 2.8 and Z[3] > 2.8)]"),
    (5 * exp(12.5), normals(5) + "E[sum(exp(5*Z))]"),
    (exp(25), normals(50) + "E[exp(sum(Z))]"),
    (st.gamma.sf(30, 10), "X[10] ~ Exponential(1); P(sum(X) > 30)"),
    (st.gamma.cdf(10, 50), "X[50] ~ Exponential(1); P(sum(X) < 10)"),
    (st.binom.sf(84, 100, 0.5), "B[100] ~ Bernoulli(0.5); P(sum(B) >= 85)"),
    (st.binom.sf(14, 100, 0.01), "B[100] ~ Bernoulli(0.01); P(sum(B) >= 15)"),
    (total([[0.95] + [0] * (i - 1) + [0.05] for i in range(1, 41)])[300:].sum(), "B[40] ~ Bernoulli(0.05); P(sum(B*(1..40)) >= 300)"),
    (1e-15, "B[3] ~ Bernoulli(1e-5); P(sum(B) == 3)"),
    (total([[0] + [1 / 6] * 6] * 20)[115], "D[20] ~ DiscreteUniform(1, 6); P(sum(D) == 115)"),
    (6.0**-14, "D[15] ~ DiscreteUniform(1, 6); P(max(D) == min(D)) # hard"),
    (ruin(0.3, 100, 20), "B[100] ~ Bernoulli(0.3); P(max(cumsum(2*B - 1)) >= 20) # hard"),
    (ruin(0.5, 100, 60), "B[100] ~ Bernoulli(0.5); P(min(cumsum(1 - 2*B)) <= -60)"),
    (ball(20) / 2**20, "X[20] ~ Uniform(-1, 1); P(sum(X^2) <= 1)"),
    (ball(30) / 2**30, "X[30] ~ Uniform(0, 1); P(sum(X^2) <= 1)"),
    (ball(100) / 2**100, "X[100] ~ Uniform(-1, 1); P(sum(X^2) <= 1)"),
    (1 / factorial(15), "X[15] ~ Uniform(0, 1); P(sum(X) < 1)"),
    (1 / factorial(12), "X[12] ~ Uniform(0, 1); P(min(diff(X)) > 0) # hard"),
    (1, "X[100] ~ Uniform(0, 2); E[prod(X)]"),
    (pi**5, "integrate(exp(-sum(x^2)), x[10], -10, 10)"),
    (erf(5) ** 9, "integrate(exp(-sum((x - 0.5)^2)/0.01)/(0.1*sqrt(pi))^9, x[9], 0, 1)"),
    (2 * (pi * 1e-4) ** 3, "integrate(exp(-sum((x - 1/3)^2)/1e-4) + exp(-sum((x - 2/3)^2)/1e-4), x[6], 0, 1)"),
    (st.nbinom.sf(50, 3, 0.5), "L ~ Gamma(3, 1); N ~ Poisson(L); P(N > 50)"),
    (st.betabinom.pmf(range(95, 101), 100, 2, 20).sum(), "p ~ Beta(2, 20); N ~ Binomial(100, p); P(N >= 95)"),
    (st.nbinom.sf(130, 40, 0.5), "L[20] ~ Gamma(2, 1); N[20] ~ Poisson(L); P(sum(N) > 130) # hard"),
    (st.betabinom.pmf(0, 300, 20, 60), "p ~ Beta(20, 60); N ~ Binomial(300, p); P(N == 0)"),
    (prod(1 - i / 365 for i in range(100)), "D[100] ~ DiscreteUniform(1, 365); P(min(diff(sort(D))) > 0) # hard"),
    (st.chi2.cdf(19 * 0.04, 19), normals(20) + "P(sd(Z) < 0.2) # hard"),
    (quad(lambda z: st.norm.pdf(z) * st.binom.sf(24, 50, Q(2.5 - 0.4 * z)), 0, 4, 12), Z + "N[50] ~ Normal(0, 1); P(sum(0.4*Z + N > 2.5) >= 25)"),
    (st.binom.sf(10, 21, Q(1.6)), normals(21) + "P(median(Z) > 1.6)"),
    (1e-12, "X[5] ~ Dirichlet([1, 1, 1, 1, 1]); P(X[1] > 0.999)"),
    (normal_ruin(-0.5, 100, 20), "X[100] ~ Normal(-0.5, 1); P(max(cumsum(X)) > 20) # hard"),
    (101.0**-5, "L ~ Gamma(5, 1); T ~ Exponential(L); P(T > 100)"),
    (sum(st.poisson.pmf(n, 3) * st.gamma.sf(40, n) for n in range(1, 100)), "N ~ Poisson(3); S ~ Gamma(N + 1e-12, 1); P(S > 40)"),
    (ridge[0], RIDGE + "E[L]"),
    (ridge[1], RIDGE + "E[t[2]*L]/E[L]"),
    (2 / 1.0025, "t[10] ~ Normal(0, 1); L = exp(-sum((t - 2)^2)/0.005); E[t[1]*L]/E[L]"),
    (301 / 502, U + "L = U^300*(1 - U)^200; E[U*L]/E[L]"),
    (sqrt(pi), U + "E[1e13*exp(-((U - 0.3)*1e13)^2)]"),
    (pi * 1e-3 / 400, "X, Y ~ Uniform(-10, 10); E[exp(-(X - 1)^2*4 - (Y - X^2)^2/4e-6)]"),
    (2.0**-39, "B[40] ~ Bernoulli(0.5); P(all(diff(B) == 0))"),
    (0.49**40 + 0.51**40, "B[40] ~ Bernoulli(0.49); P(all(diff(B) == 0))"),
    (6.0**-19, "D[20] ~ DiscreteUniform(1, 6); P(all(D == D[1]))"),
    (3.0**-29, "D[30] ~ DiscreteUniform(1, 3); P(all(D == D[1]))"),
    (2.0**-29, "B[30] ~ Bernoulli(0.5); P(all(diff(B) != 0))"),
    (normal_ruin(-0.15 / sqrt(252), 252, -log(0.3) * sqrt(252) / 0.2), normals(252) + "P(min(100*exp(cumsum(0.03/252 + 0.2*sqrt(1/252)*Z))) < 30)"),
]
with open("cases.txt", "w") as out:
    out.writelines(f"{float(value):.15g} {script}\n" for value, script in cases)
