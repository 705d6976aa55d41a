"""Writes reference.txt: a function, its arguments and its value by mpmath, rounded once.

An argument multiplies the number of random cases, for a more searching run.
"""
import math
import random
import sys
from pathlib import Path

import mpmath as mp

mp.mp.prec = 200
random.seed(1)
COUNT = 40 * int(sys.argv[1] if len(sys.argv) > 1 else 1)


def between(lo, hi):
    return [random.uniform(lo, hi) for _ in range(COUNT)]


def powers(lo, hi):
    return [2.0**e for e in between(lo, hi)]


def signed(xs):
    return [random.choice((x, -x)) for x in xs]


def beside(centre, lo=-53, hi=-1):
    return [centre + x for x in signed(powers(lo, hi))]


def near_quarter_turns():
    """Floats next to multiples of pi/2, and in each binade the nearest that continued fractions find."""
    xs = [float(round(n) * mp.pi / 2) for n in powers(0, 56)]
    with mp.workprec(1400):
        for e in [*range(-52, 0, 2), *range(0, 971, 37), 797]:
            rest, previous, best = mp.frac(mp.ldexp(2, e) / mp.pi), 0, 1
            while (following := int(1 / rest) * best + previous) < 2**53:
                rest, previous, best = mp.frac(1 / rest), best, following
            xs.append(math.ldexp(best, e))
    return signed(xs)


def pow_cases():
    bases = powers(-1074, 1023) + beside(1) + between(0.5, 2) + between(0, 20)
    cases = [(x, random.uniform(-745, 709) / math.log(x)) for x in bases if x != 1]
    cases += zip(between(0, 10), between(-5, 5))
    cases += [(x, round(y)) for x, y in zip(between(-9, 9), between(-130, 130))]
    return cases + [(1.0001, 1e4), (1e155, -2), (1e-155, 2), (-1e103, -3), (10, 308), (10, -323), (-1 - 2**-52, 2**53 - 1)]


def normal_quantile(p):
    if p > 1e-9:
        return mp.sqrt(2) * mp.erfinv(2 * p - 1)
    return mp.findroot(lambda z: mp.log(mp.ncdf(z) / p), -mp.sqrt(-2 * mp.log(p)))


def lbeta(a, b):
    with mp.workprec(2200):
        return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)


tiny = signed(powers(-1074, -20)) + signed(powers(-20, 0))
growing = tiny + between(-3, 3) + between(-45, 45) + between(-709, 709) + signed(between(700, 711))
positive = powers(-1074, 1023) + powers(-1074, -1020) + beside(1) + between(0.3, 3) + [5e-324, sys.float_info.max]
angles = tiny + between(-7, 7) + signed(powers(3, 60)) + signed(powers(60, 1023)) + near_quarter_turns() + [sys.float_info.max]
sines = tiny + between(-1, 1) + signed([1 - x for x in powers(-53, -1)]) + beside(0.5, -53, -3)
above_minus_one = tiny + between(-1, 2) + powers(0, 1023) + [x - 1 for x in powers(-53, -1)]

FUNCTIONS = {
    "Exp": (mp.exp, growing + between(-746, -700) + [709.7, 709.782712893384]),
    "Expm1": (mp.expm1, growing),
    "Sinh": (mp.sinh, growing),
    "Cosh": (mp.cosh, growing),
    "Tanh": (mp.tanh, growing),
    "Log": (mp.log, positive),
    "Log2": (lambda x: mp.log(x, 2), positive),
    "Log10": (mp.log10, positive),
    "Log1p": (mp.log1p, above_minus_one),
    "Log1pMinus": (lambda x: mp.log1p(x) - x, signed(powers(-60, 0)) + between(-1, 3)),
    "Sin": (mp.sin, angles),
    "Cos": (mp.cos, angles),
    "Tan": (mp.tan, angles),
    "Asin": (mp.asin, sines),
    "Acos": (mp.acos, sines),
    "Atan": (mp.atan, tiny + between(-3, 3) + signed(powers(0, 60)) + signed(powers(60, 1023))),
    "Pow": (mp.power, pow_cases()),
    "NormalQuantile": (normal_quantile, between(0, 1) + powers(-1074, -1) + powers(-20, -1) + beside(0.5) + [1 - x for x in powers(-53, -1)]),
    "Asinh": (mp.asinh, tiny + between(-3, 3) + signed(powers(0, 70)) + signed(powers(70, 1023))),
    "Acosh": (mp.acosh, [1 + x for x in powers(-52, 2)] + between(1, 4) + powers(0, 70) + powers(70, 1023)),
    "Atanh": (mp.atanh, sines),
    "Atan2": (mp.atan2, [*zip(between(-2, 2), between(-2, 2)), *zip(signed(powers(-500, 500)), signed(powers(-500, 500)))]),
    "Erf": (mp.erf, tiny + between(-1.5, 1.5) + between(-6, 6)),
    "Erfc": (mp.erfc, tiny + between(-3, 3) + between(0, 1) + between(0, 28)),
    "NormalCDF": (mp.ncdf, tiny + between(-4, 4) + between(-1, 0) + between(-39, 9)),
    "Gamma": (mp.gamma, tiny + between(0, 8) + between(5, 171.6) + between(-8, 0) + between(-170, 0) + [171.62, *range(1, 30)]),
    "Lgamma": (lambda x: mp.loggamma(x).real, tiny[:COUNT] + between(0, 3) + between(0, 12) + beside(1) + beside(2) + powers(0, 1000) + between(-300, -12)),
    "Digamma": (mp.digamma, powers(-1000, 0) + between(0, 3) + between(0, 12) + beside(1.4616321449683623) + powers(0, 1000)),
    "Lbeta": (lbeta, [*zip(between(2, 12), between(2, 12)), *zip(powers(1, 60), powers(1, 60)), *zip(powers(-900, -9), powers(-900, 900)), *zip(powers(1, 900), between(1, 9))]),
    "Si": (mp.si, tiny + between(-4, 4) + between(0, 30) + powers(0, 70)),
    "Ci": (mp.ci, powers(-1000, -2) + between(1, 2.5) + [(round(n) + 0.5) * math.pi + d for n, d in zip(powers(0, 30), between(-1, 1))]),
}

with open(Path(__file__).with_name("reference.txt"), "w") as out:
    for name, (function, cases) in FUNCTIONS.items():
        for case in cases:
            args = [float(x) for x in (case if isinstance(case, tuple) else (case,))]
            print(name, *args, float(mp.nstr(function(*map(mp.mpf, args)), 40)), file=out)
