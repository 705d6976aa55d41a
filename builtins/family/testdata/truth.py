"""Writes truth.txt: family, parameters | x, log density, log lower tail, log upper tail.

The values come from mpmath. SciPy only suggests where to put the points.
"""
import warnings
from mpmath import *
from scipy import stats

warnings.simplefilter("ignore")
mp.dps = 60


def from_lower(p): return log(p), log1p(-p)
def from_upper(q): return log1p(-q), log(q)
def from_hazard(h): return log(-expm1(-h)) if h < 1 else log1p(-exp(-h)), -h
def symmetric(z, tail): return from_upper(tail) if z > 0 else from_lower(tail)
def lbeta(a, b): return loggamma(a) + loggamma(b) - loggamma(a + b)


def concave_tails(logf, y, slope, bend):
    """Integrates a log-concave density from y, away from its mode."""
    step, top = (-1 if slope > 0 else 1) / (abs(slope) + sqrt(bend) + 1), logf(y)
    cuts = [0, 1]
    while logf(y + cuts[-1] * step) > top - 90:
        cuts.append(cuts[-1] * 2)
    mass = exp(top) * abs(step) * quad(lambda s: exp(logf(y + s * step) - top), cuts, method="gauss-legendre", maxdegree=4)
    return from_lower(mass) if slope > 0 else from_upper(mass)


def gamma_tails(a, z):
    if a > 1000:
        c = loggamma(a)
        return concave_tails(lambda y: a * y - exp(y) - c, log(z), a - z, z)
    return from_lower(gammainc(a, 0, z, regularized=True)) if z < a else from_upper(gammainc(a, z, regularized=True))


def beta_tails(a, b, odds):
    x, y, c = odds / (1 + odds), 1 / (1 + odds), lbeta(a, b)
    if max(a, b) > 1000:
        return concave_tails(lambda s: -a * log1p(exp(-s)) - b * log1p(exp(s)) - c, log(odds), a * y - b * x, (a + b) * x * y)
    return from_lower(betainc(a, b, 0, x, regularized=True)) if odds < a / b else from_upper(betainc(b, a, 0, y, regularized=True))


def normal(x, m, s):
    z = (x - m) / s
    return -z * z / 2 - log(s * sqrt(2 * pi)), *symmetric(z, ncdf(-abs(z)))


def student(x, n):
    tail = exp(beta_tails(mpf(1) / 2, n / 2, x * x / n)[1]) / 2 if x else mpf(1) / 2
    return -(n + 1) / 2 * log1p(x * x / n) - log(n) / 2 - lbeta(mpf(1) / 2, n / 2), *symmetric(x, tail)


def triangular(x, a, b, c):
    if x < c:
        return log(2 * (x - a) / (b - a) / (c - a)), *from_lower((x - a) ** 2 / (b - a) / (c - a))
    with workdps(700):
        return log(2 * (b - x) / (b - a) / (b - c)), *from_upper((b - x) ** 2 / (b - a) / (b - c))


def gamma_law(x, a, r): return a * log(r * x) - r * x - loggamma(a) - log(x), *gamma_tails(a, r * x)
def located(f): return lambda x, m, s: (lambda d, *tails: (d - log(s), *tails))(*f((x - m) / s))


FAMILIES = {  # name: (values, SciPy's law, parameter sets)
    "Uniform": (lambda x, a, b: (-log(b - a), *from_lower((x - a) / (b - a))), lambda a, b: stats.uniform(a, b - a), [(0, 1), (-3, 5)]),
    "Normal": (normal, stats.norm, [(0, 1), (-2, 1e-3), (0, 1e200)]),
    "Exponential": (lambda x, r: (log(r) - r * x, *from_hazard(r * x)), lambda r: stats.expon(0, 1 / r), [(1,), (1e-200,), (7e5,)]),
    "Gamma": (gamma_law, lambda a, r: stats.gamma(a, 0, 1 / r),
              [(2, 3), (1e-12, 1), (0.001, 1e-100), (0.1, 1), (0.99, 1), (9.5, 1), (30, 0.5), (199, 1), (200, 1), (1000, 1), (1e6, 2), (1e15, 1)]),
    "Beta": (lambda x, a, b: ((a - 1) * log(x) + (b - 1) * log1p(-x) - lbeta(a, b), *beta_tails(a, b, x / (1 - x))), stats.beta,
             [(2, 5), (0.5, 0.5), (1e-4, 1e-4), (1e-10, 3), (4, 0.01), (0.3, 1e9), (1e7, 2.5), (15, 40), (199, 1e12), (200, 200), (900, 250), (250, 1e15), (3e13, 1e14)]),
    "StudentT": (student, stats.t, [(0.05,), (1,), (2,), (3,), (7.5,), (100,), (1e4,), (1e15,)]),
    "ChiSquared": (lambda x, n: gamma_law(x, n / 2, mpf(1) / 2), stats.chi2, [(1,), (3,)]),
    "F": (lambda x, m, n: (m / 2 * log(m * x / n) - (m + n) / 2 * log1p(m * x / n) - lbeta(m / 2, n / 2) - log(x), *beta_tails(m / 2, n / 2, m * x / n)),
          stats.f, [(3, 7), (1, 1), (0.1, 50), (2000, 5), (1e8, 1e9)]),
    "Cauchy": (located(lambda z: (-log(pi * (1 + z * z)), *symmetric(z, atan2(1, abs(z)) / pi))), stats.cauchy, [(0, 1), (1, 2)]),
    "Laplace": (located(lambda z: (-abs(z) - log(2), *symmetric(z, exp(-abs(z)) / 2))), stats.laplace, [(0, 1), (1, 2)]),
    "Logistic": (located(lambda z: (-z - 2 * log1p(exp(-z)), -log1p(exp(-z)), -log1p(exp(z)))), stats.logistic, [(0, 1), (1, 2)]),
    "Gumbel": (located(lambda z: (-z - exp(-z), *from_hazard(exp(-max(z, -700)))[::-1])), stats.gumbel_r, [(0, 1), (1, 2)]),
    "LogNormal": (lambda x, m, s: (lambda d, *tails: (d - log(x), *tails))(*normal(log(x), m, s)), lambda m, s: stats.lognorm(s, 0, float(exp(m))), [(0, 1), (3, 10)]),
    "Weibull": (lambda x, k, s: (log(k / x) + k * log(x / s) - (x / s) ** k, *from_hazard((x / s) ** k)), lambda k, s: stats.weibull_min(k, 0, s), [(2, 3), (0.05, 1), (1e4, 5)]),
    "Pareto": (lambda x, m, a: (log(a / x) - a * log(x / m), *from_hazard(a * log(x / m))), lambda m, a: stats.pareto(a, 0, m), [(1, 2.5), (1e-100, 0.9), (3, 1e5)]),
    "InverseGamma": (lambda x, a, s: (a * log(s / x) - s / x - loggamma(a) - log(x), *gamma_tails(a, s / x)[::-1]), lambda a, s: stats.invgamma(a, 0, s), [(2, 3), (0.1, 1), (500, 1)]),
    "Triangular": (triangular, lambda a, b, c: stats.triang((c - a) / (b - a), a, b - a), [(0, 4, 1), (0, 1, 0), (-1, 0, -1e-9)]),
    "Bernoulli": (lambda k, p: (log1p(-p), *from_upper(p)), stats.bernoulli, [(0.3,), (1e-200,)]),
    "Binomial": (lambda k, n, p: (k * log(p) + (n - k) * log1p(-p) - lbeta(k + 1, n - k + 1) - log(n + 1), *beta_tails(k + 1, n - k, p / (1 - p))[::-1]),
                 stats.binom, [(10, 0.3), (900, 0.5), (1e6, 0.999), (1e15, 0.3), (1e12, 1e-11)]),
    "Poisson": (lambda k, m: (k * log(m) - m - loggamma(k + 1), *gamma_tails(k + 1, m)[::-1]), stats.poisson, [(1e-10,), (4,), (210,), (1e5,), (1e14,)]),
    "Geometric": (lambda k, p: (log(p) + k * log1p(-p), *from_hazard(-(k + 1) * log1p(-p))), lambda p: stats.geom(p, -1), [(0.2,), (1e-9,)]),
    "NegativeBinomial": (lambda k, n, p: (n * log(p) + k * log1p(-p) - lbeta(n, k + 1) - log(n + k), *beta_tails(n, k + 1, p / (1 - p))),
                         stats.nbinom, [(3, 0.4), (0.01, 1e-4), (1e6, 0.75)]),
    "DiscreteUniform": (lambda k, a, b: (-log(b - a + 1), *from_lower((k - a + 1) / (b - a + 1))), lambda a, b: stats.randint(a, b + 1), [(1, 6), (-1e9, 1e9)]),
}


def points(law):
    """Points from the centre to tails of 1e-300 and beyond, inside the support."""
    lo, hi = law.support()
    mean, sd = law.mean(), law.std()
    far = [mean + z * sd for z in (-37, -9, -1, 0, 0.3, 4, 37, 300)]
    if hasattr(law, "pmf"):
        return sorted({float(k) // 1 for k in far + [lo, lo + 1, lo + 20] if lo <= k < hi})
    tails = [1e-300, 1e-20, 1e-3, 0.3, 0.5 - 1e-9]
    xs = [*law.ppf(tails), *law.isf(tails[:4]), far[0], far[-1], 1e-305, 0.7]
    return sorted({float(x) for x in xs if lo < x < hi and 1e-307 < abs(x) < 1e307})


with open("truth.txt", "w") as out:
    for name, (values, peer, parameter_sets) in FAMILIES.items():
        for parameters in parameter_sets:
            for x in points(peer(*map(float, parameters))):
                print(name, *parameters, "|", x, *(float(v) for v in values(mpf(x), *map(mpf, parameters))), file=out)
