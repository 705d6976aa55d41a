"""Copies the output of rfunctions.R, and puts the true value where R's is wrong."""
import re
import sys
from mpmath import mp, mpf, inf, log, exp, pi, loggamma, betainc, findroot

mp.dps = 60

# Laws that have shrunk to equal atoms. R's answers at the atoms follow no one rule, and some are NaN.
ATOMS = {
    "unif 2, 2": [2], "norm 2, 0": [2], "exp Inf": [0], "gamma 0, 1": [0], "chisq 0": [0], "f Inf, Inf": [1], "lnorm 0, 0": [1],
    "beta 0, 2": [0], "beta 2, 0": [1], "beta 0, 0": [0, 1], "beta Inf, 2": [1], "beta 2, Inf": [0], "beta Inf, Inf": [0.5],
    "binom 5, 0": [0], "binom 5, 1": [5],
}


def of_atoms(prefix, stem, atoms, x, upper):
    if prefix == "d":
        return (1 if stem == "binom" else inf) if x in atoms else 0
    if prefix == "p":
        return mpf(sum((a > x) == upper for a in atoms)) / len(atoms)
    return atoms[-1] if (x > 0.5) != upper else atoms[0]


def beta_log_odds(a, b, p):
    """The log odds at the quantile p of Beta(a, b), for a small p."""
    start = (log(p * a) + loggamma(a) + loggamma(b) - loggamma(a + b)) / a
    return findroot(lambda y: log(betainc(a, b, 0, 1 / (1 + exp(-y)), regularized=True) / p), start)


def truth(prefix, stem, x, params, upper):
    """Returns None where R's value stands."""
    if stem + " " + params in ATOMS:
        return of_atoms(prefix, stem, ATOMS[stem + " " + params], x, upper)
    if not re.fullmatch(r"[-\d.e, ]+", params):
        return None
    a, b = (mpf(params.split(", ")[i]) for i in (0, -1))
    match prefix + stem:
        case "df" if x == inf:
            return 0
        case "df" if x > 0:
            a, b = a / 2, b / 2
            return exp(a * log(a * x / b) - (a + b) * log(1 + a * x / b) + loggamma(a + b) - loggamma(a) - loggamma(b)) / x
        case "dcauchy":
            return 1 / (pi * b * (1 + ((x - a) / b) ** 2))
        case "dweibull" if 0 < x < inf and a * log(x / b) > 100:
            return 0
        case "qbeta" if 0 < x < 1e-20 and not upper and b < 100:
            return 1 / (1 + exp(-beta_log_odds(a, b, x)))
        case "qf" if 0 < x < 1e-20 and not upper and a + b < 100:
            return b / a * exp(beta_log_odds(a / 2, b / 2, x))
        case "qt" if 0 < x < 1e-19 and upper and a < 1:
            return (a * exp(-beta_log_odds(a / 2, mpf(1) / 2, 2 * x))) ** 0.5
    return None


for line in sys.stdin:
    call, value = line.strip().split(" => ")
    parts = re.fullmatch(r"([dpq])(\w+)\(([-+\d.e]+|-?Inf), ([-\d.eInf, ]+?)(, log=TRUE|, log.p=TRUE|, lower.tail=FALSE)?\)", call)
    if parts:
        prefix, stem, x, params, flag = parts.groups("")
        x, in_logs = mpf(float(x)), flag.startswith(", log")
        right = truth(prefix, stem, exp(x) if in_logs and prefix == "q" else x, params, "lower" in flag)
        if right is not None and params.count(",") < 2:
            value = "%.15g" % float(log(right) if in_logs and prefix != "q" else right)
    print(call, "=>", value)
