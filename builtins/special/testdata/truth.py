"""Writes truth.txt from mpmath: function, arguments, value."""
from mpmath import *

mp.dps = 700
small = [1e-310, 1e-20, 1e-5, 0.1, 0.5, 0.999999, 1.000001, 1.4616321449683622, 1.462, 1.47, 2.5, 2.999, 3.001, 9.99, 10.5, 25.9, 26.1, 77.7]
large = [170.5, 1e4, 1e15, 1e150]
negative = [-1e-9, -0.3, -2.5, -6.999999, -150.2]
pairs = [(1e-300, 1e-5), (1e-8, 7), (0.5, 0.5), (2, 3), (9.9, 10.1), (30, 50), (100, 100), (3, 1e15), (0.5, 1e300), (1e9, 1e10), (12, 1e300)]
one = lambda xs: [(x,) for x in xs]
FUNCTIONS = {
    "Gamma": (gamma, one(small[1:] + negative + [23, 100, 170.5, 171])),
    "Lgamma": (lambda x: log(abs(gamma(x))), one(small + large + negative)),
    "Digamma": (digamma, one(small[1:] + large + negative)),
    "LogErfc": (lambda x: log(erfc(x)), one(small[1:] + large[:3] + negative)),
    "Si": (si, one(small[1:] + large + negative)),
    "Ci": (ci, one(small + large)),
    "Log1pmx": (lambda x: log1p(x) - x, one([1e-100, -1e-5, 0.2499, -0.2499, 0.2501, -0.9, 50])),
    "Beta": (beta, pairs[:9]),
    "Lbeta": (lambda a, b: loggamma(a) + loggamma(b) - loggamma(a + b), pairs),
    "LogRising": (lambda x, h: loggamma(x + h) - loggamma(x), pairs + [p[::-1] for p in pairs] + [(1, 1e-17), (1, 0.9), (1e-9, 0.9)]),
    "Choose": (binomial, [(52, 5), (1000, 500), (1029, 514), (1e15, 3), (1e300, 1), (0.5, 7), (-3, 5), (-2.5, 40), (4.5, 601), (7.25, 600), (1000.5, 700)]),
}
with open("truth.txt", "w") as out:
    for name, (f, cases) in FUNCTIONS.items():
        for arguments in cases:
            print(name, *arguments, float(f(*map(mpf, arguments))), file=out)
