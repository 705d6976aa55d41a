"""Writes ties.txt: scripts whose answers turn on ties, each with its value in exact rational arithmetic.

    python3 ties.py > ties.txt
"""
from fractions import Fraction as F
from itertools import product
from math import comb, exp, factorial, floor, prod
from statistics import mean, median, variance


def data(text):
    return [F(x) for x in text.split(",")]


def equally(values):
    values = list(values)
    return [(v, F(1, len(values))) for v in values]


def dbinom(k, n, p):
    return comb(n, k) * F(p) ** k * (1 - F(p)) ** (n - k)


def binomial(n, p):
    return [(k, dbinom(k, n, p)) for k in range(n + 1)]


def poisson(rate):
    return [(k, F(rate) ** k / factorial(k) * F(exp(-rate))) for k in range(60)]


def case(script, laws, f):
    """The mean of f over independent draws from the laws."""
    value = sum(f(*[v for v, _ in point]) * prod(p for _, p in point) for point in product(*laws))
    print(f"{float(value)!r}\t{script}")


def bootstrap(text, query, f, before=""):
    y = data(text)
    case(f"y = [{text}]; {before}K[{len(y)}] ~ DiscreteUniform(1, {len(y)}); {query}", [equally(y)] * len(y), lambda *z: f(z, y))


def flips(setup, d, query, f):
    case(f"{setup}; s[{len(d)}] ~ Categorical([-1, 1]); {query}", [equally([x, -x]) for x in d], lambda *z: f(z, d))


def paired(before, after, query, f):
    d = [a - b for a, b in zip(data(after), data(before))]
    flips(f"before = [{before}]; after = [{after}]; d = after - before; obs = mean(d)", d, query, f)


def t_squared(z):
    return mean(z) ** 2 * len(z) / variance(z)


die, coin = equally(range(1, 7)), equally([0, 1])

# Permutation tests.
paired("120.3, 118.9, 131.2, 125.4, 119.8, 122.1", "120.5, 119.2, 131.1, 125.6, 119.5, 122.2", "P(mean(s*d) >= obs)", lambda z, d: mean(z) >= mean(d))
paired("1000000.01, 1000000.05, 1000000.02, 1000000.07, 1000000.03", "1000000.03, 1000000.04, 1000000.03, 1000000.10, 1000000.01",
       "P(abs(mean(s*d)) >= abs(obs))", lambda z, d: abs(mean(z)) >= abs(mean(d)))
paired("5.1, 4.7, 6.3, 5.9, 5.5, 6.1", "5.2, 4.9, 6.0, 5.9, 5.9, 5.7", "P(mean(s*d) > obs)", lambda z, d: mean(z) > mean(d))
paired("5.1, 4.7, 6.3, 5.9, 5.5, 6.1, 7.7", "5.4, 4.8, 6.2, 6.1, 5.2, 6.5, 7.9", "t(v) = mean(v)/(sd(v)/sqrt(7)); t0 = t(d); P(abs(t(s*d)) >= abs(t0))",
       lambda z, d: t_squared(z) >= t_squared(d))
paired("10.1, 10.4, 9.8, 10.9, 10.2", "10.3, 10.2, 10.1, 11.0, 10.1", "P(median(s*d) >= median(d))", lambda z, d: median(z) >= median(d))
paired("10.1, 10.4, 9.8, 10.9, 10.2", "10.3, 10.2, 10.1, 10.7, 10.1", "P(sign(sum(s*d)) == 0)", lambda z, d: sum(z) == 0)
for scale in "e-30", "e25":
    text = ", ".join(x + scale for x in "1.2 0.4 1.1 -0.1 0.7 -0.3".split())
    flips(f"d = [{text}]", data(text), "P(sum(s*d) >= sum(d[1..3]) - 0.3" + scale + ")", lambda z, d: sum(z) >= sum(d[:3]) + d[5])
y = data("2.3, 1.9, 2.8, 2.1, 1.7, 2.2, 2.6, 2.0")
case("y = [2.3, 1.9, 2.8, 2.1, 1.7, 2.2, 2.6, 2.0]; obs = mean(y[1..4]) - mean(y[5..8]); B[8] ~ Bernoulli(0.5); "
     "P(sum(B) == 4 and sum(B*y)/4 - sum((1 - B)*y)/4 >= obs)", [coin] * 8,
     lambda *b: sum(b) == 4 and sum(v for v, c in zip(y, b) if c) >= sum(y[:4]))

# The bootstrap.
bootstrap("0.7, 0.1, 0.4, 0.3, 0.5", "P(mean(y[K]) <= m)", lambda z, y: mean(z) <= mean(y), "m = mean(y); ")
bootstrap("0, 0.1, 0.2, 0.5", "P(mean(y[K]) == mean(y))", lambda z, y: mean(z) == mean(y))
bootstrap("1.1, 1.2, 1.3, 1.4, 1.5", "P(var(y[K]) >= var(y))", lambda z, y: variance(z) >= variance(y))
bootstrap("98.6, 98.7, 98.9, 99.0", "P(sd(y[K]) < s0)", lambda z, y: variance(z) < variance(y), "s0 = sd(y); ")
bootstrap("0.1, 0.7, 1.1", "P(var(y[K]) == 0)", lambda z, y: variance(z) == 0)
bootstrap("0.1, 0.2, 0.4, 0.5", "P(median(y[K]) <= 0.3)", lambda z, y: median(z) <= F("0.3"))
bootstrap("2.1, 2.4, 2.7, 3.0", "P(max(y[K]) - min(y[K]) > 0.3)", lambda z, y: max(z) - min(z) > F("0.3"))
bootstrap("0.1, 0.2, 0.4, 0.8", "P(exp(mean(log(y[K]))) >= exp(mean(log(y))))", lambda z, y: prod(z) >= prod(y))
bootstrap("0.1, 0.2, 0.3, 0.6", "P(mean(z[K]) >= 0)", lambda z, y: mean(z) >= mean(y), "z = y - mean(y); ")
bootstrap("0.3, 0.6, 0.9, 1.2", "P(sd(y[K])/mean(y[K]) >= sd(y)/mean(y))", lambda z, y: variance(z) / mean(z) ** 2 >= variance(y) / mean(y) ** 2)
bootstrap("0.1, 0.3, 0.7, 1.1", "P((mean(y[K]) - 0.2)/(sd(y[K])/2) <= 1)",
          lambda z, y: mean(z) <= F("0.2") or 4 * (mean(z) - F("0.2")) ** 2 <= variance(z))

# Tables and exact tests.
def chi_squared(counts, chances):
    n = sum(counts)
    return sum((c - n * p) ** 2 / (n * p) for c, p in zip(counts, chances))


chances = data("0.3, 0.3, 0.4")
case("p = [0.3, 0.3, 0.4]; x2(o) = sum((o - 7*p)^2/(7*p)); K[7] ~ Categorical(1..3, p); P(x2([sum(K == 1), sum(K == 2), sum(K == 3)]) >= x2([4, 1, 2]))",
     [list(enumerate(chances))] * 7, lambda *k: chi_squared([k.count(i) for i in range(3)], chances) >= chi_squared([4, 1, 2], chances))
case("X ~ Binomial(30, 0.3); P((X - 30*0.3)^2/(30*0.3) + (30 - X - 30*0.7)^2/(30*0.7) >= 16/9 + 16/21)", [binomial(30, "0.3")], lambda x: abs(x - 9) >= 4)
case("g(x) = 2*(xlogy(x, x/10) + xlogy(20 - x, (20 - x)/10)); X ~ Binomial(20, 0.5); P(g(X) >= g(6))", [binomial(20, "0.5")], lambda x: abs(x - 10) >= 4)
for name in "choose(9, k)*choose(9, 8 - k)/choose(18, 8)", "exp(-lgamma(k + 1) - lgamma(10 - k) - lgamma(9 - k) - lgamma(k + 2))":
    hyper = [(k, F(comb(9, k) * comb(9, 8 - k), comb(18, 8))) for k in range(9)]
    case(f"h(k) = {name}; X ~ Categorical(0..8, h(0..8)); P(h(X) <= h(2))", [hyper], lambda k: hyper[k][1] <= hyper[2][1])
for n, p, seen in (19, "0.3", 5), (100, "0.5", 41), (1000, "0.5", 470), (9, "0.2", 1):
    case(f"X ~ Binomial({n}, {p}); P(dbinom(X, {n}, {p}) < dbinom({seen}, {n}, {p}))", [binomial(n, p)], lambda x: dbinom(x, n, p) < dbinom(seen, n, p))
for n, p, seen in (100, "0.5", 41), (1000, "0.5", 470):
    case(f"p0 = dbinom({seen}, {n}, {p}); X ~ Binomial({n}, {p}); P(dbinom(X, {n}, {p}) <= p0)", [binomial(n, p)], lambda x: dbinom(x, n, p) <= dbinom(seen, n, p))
case("X ~ Poisson(7); P(dpois(X, 7, log=TRUE) < dpois(6, 7, log=TRUE))", [poisson(7)], lambda x: x not in (6, 7))
case("X ~ Binomial(15, 0.5); P(1 - pbinom(X - 1, 15, 0.5) <= pbinom(4, 15, 0.5))", [binomial(15, "0.5")], lambda x: x >= 11)
case("X ~ Binomial(5, 0.5); P(pbinom(X, 5, 0.5) >= 0.5)", [binomial(5, "0.5")], lambda x: x >= 2)
case("X, Y ~ Binomial(30, 0.4); P(X/30 - Y/30 >= 0.1)", [binomial(30, "0.4")] * 2, lambda x, y: x - y >= 3)
case("z(a, b) = (a/20 - b/20)/sqrt((a + b + 1)/42*(1 - (a + b + 1)/42)/10); X, Y ~ Binomial(20, 0.5); P(abs(z(X, Y)) >= z(13, 8))", [binomial(20, "0.5")] * 2,
     lambda x, y: F((x - y) ** 2, (x + y + 1) * (41 - x - y)) >= F(25, 22 * 20))
case("X ~ Binomial(12, 0.6); P(dbinom(X, 12, 0.6)/dbinom(X, 12, 0.4) > 1)", [binomial(12, "0.6")], lambda x: x > 6)
case("B[10] ~ Bernoulli(0.7); P(prod(B*0.7/0.3 + (1 - B)*0.3/0.7) >= (7/3)^4)", [binomial(10, "0.7")], lambda x: x >= 7)
case("B[10] ~ Bernoulli(0.5); P(sum(B*log(0.6/0.4) + (1 - B)*log(0.4/0.6)) <= 0)", [binomial(10, "0.5")], lambda x: x <= 5)
case("X, Y ~ Poisson(3); P(0.1*X + 0.2*Y == 0.7)", [poisson(3)] * 2, lambda x, y: x + 2 * y == 7)
case("N ~ Poisson(4); X ~ Binomial(N, 0.5); P(0.1*X >= 0.3*(N - X))", [poisson(2)] * 2, lambda x, y: x >= 3 * y)

# Money and percentages.
prices = data("19.99, 4.35, 0.66, 7.10")
case("C[3] ~ Categorical([19.99, 4.35, 0.66, 7.10]); P(sum(C) <= 25)", [equally(prices)] * 3, lambda *c: sum(c) <= 25)
case("C ~ Categorical([19.99, 4.35, 0.66, 7.10]); E[floor(100*C)]", [equally(prices)], lambda c: floor(100 * c))
case("K ~ DiscreteUniform(1, 200); E[ceil(K*0.07*100)]", [equally(range(1, 201))], lambda k: 7 * k)
case("K ~ DiscreteUniform(1, 200); P(round(1.005*K*100) % 2 == 0)", [equally(range(1, 201))], lambda k: round(F("100.5") * k) % 2 == 0)
case("K ~ DiscreteUniform(-50, 50); P(trunc(K*0.15/0.1) == 1.5*K)", [equally(range(-50, 51))], lambda k: k % 2 == 0)
case("K ~ DiscreteUniform(1, 60); P((K*0.1) % 0.3 == 0)", [equally(range(1, 61))], lambda k: k % 3 == 0)
case("K ~ DiscreteUniform(1, 60); P((K*0.05) % 0.25 >= 0.15)", [equally(range(1, 61))], lambda k: k % 5 >= 3)
case("X, Y ~ DiscreteUniform(1, 6); E[floor((X*0.7)/(Y*0.1))]", [die] * 2, lambda x, y: 7 * x // y)
case("K ~ DiscreteUniform(1, 30); E[floor(log(3^K)/log(3))]", [equally(range(1, 31))], lambda k: k)
case("s[8] ~ Categorical([-1, 1]); P(max(100*cumprod(1 + 0.1*s)) >= 121)", [equally(data("0.9, 1.1"))] * 8,
     lambda *r: max(prod(r[:i + 1]) for i in range(8)) >= F("1.21"))
case("s[10] ~ Categorical([-0.1, 0.1]); P(min(0.3 + cumsum(s)) <= 0)", [equally([-1, 1])] * 10, lambda *s: min(sum(s[:i + 1]) for i in range(10)) <= -3)
case("B[6] ~ Bernoulli(0.5); u = 1.07; P(50*prod(ifelse(B, u, 1/u)) > 50)", [binomial(6, "0.5")], lambda x: x > 3)
case("X ~ Binomial(50, 0.56); t0 = 0.1*5.6; P(100*(X/50) <= 100*t0)", [binomial(50, "0.56")], lambda x: x <= 28)
case("X ~ Categorical((1..5)*0.1); P(X == 0.3)", [equally(range(1, 6))], lambda x: x == 3)
case("X ~ Categorical([1.3, 2.3, 3.3] - 1.1); P(X <= 0.2 or X >= 2.2)", [equally(range(3))], lambda x: x != 1)
case("X ~ 0.1*Binomial(10, 0.5) - 0.3; P(X > 0)", [binomial(10, "0.5")], lambda x: x > 3)
case("X ~ Truncated(0.1*Binomial(4, 0.5), 0, 0.3); P(X == 0.3)", [equally([F(4, 15)])], lambda p: p)
case("U ~ Uniform(0, 1); D = floor(6*U) + 1; P(0.1*D <= 0.3)", [die], lambda d: d <= 3)
case("U ~ Uniform(0, 1); D = floor(60*U); E[round(0.35*D) + ceil(0.07*D*100)]", [equally(range(60))], lambda d: round(F("0.35") * d) + 7 * d)

# Counts.
case("K ~ DiscreteUniform(1, 6); v = 1..18; E[v[K*0.3*10]]", [die], lambda k: 3 * k)
case("K ~ DiscreteUniform(1, 6); E[dbinom(K*0.3*10, 20, 0.5)]", [die], lambda k: dbinom(3 * k, 20, "0.5"))
case("K ~ DiscreteUniform(55, 59); E[pbinom(K*0.01*100, 100, 0.6)]", [equally(range(55, 60))], lambda k: sum(dbinom(j, 100, "0.6") for j in range(k + 1)))
case("K ~ DiscreteUniform(1, 6); X ~ Binomial(K*0.07*100, 0.5); E[X]", [die], lambda k: F(7 * k, 2))

# Values that really differ.
case("X ~ Categorical([1e-20, 2e-20, 3e-20]); P(X + X > 2e-20)", [equally([1, 2, 3])], lambda x: x > 1)
case("X, Y ~ Categorical([1e9, 1e9 + 0.01]); P(X - Y > 0)", [coin] * 2, lambda x, y: x > y)
case("X, Y ~ Categorical([1e12, 1e12 + 0.01]); P(X + Y > 2e12)", [coin] * 2, lambda x, y: x + y > 0)
gains = "d = [1000000000.01, 1000005000.02, 1000005000.03] - 1e9; "
case(gains + "K ~ DiscreteUniform(1, 3); P(d[K] >= 5000.03)", [equally(range(3))], lambda k: k == 2)
case(gains + "B[3] ~ Bernoulli(0.5); P(sum(B*d) >= 5000.03)", [coin] * 3, lambda a, b, c: c or a and b)
case("p = dbinom(0..400, 400, 0.5); K ~ DiscreteUniform(1, 401); P(p[K] <= p[11])", [equally(range(401))], lambda x: abs(x - 200) >= 190)
case("X ~ DiscreteUniform(1, 6); P(0.1*X + 1e-13 > 0.3)", [die], lambda x: x >= 3)
case("X, Y ~ DiscreteUniform(1, 40); P(0.1^X - 0.1^Y > 0)", [equally(range(40))] * 2, lambda x, y: x < y)
case("X ~ DiscreteUniform(0, 200); P(dbinom(X, 200, 0.5) - dbinom(10, 200, 0.5) <= 0)", [equally(range(201))], lambda x: abs(x - 100) >= 90)
case("X, Y ~ Categorical([1e-25, 3e-25, 0.1, 1e12]); P(X - 3*Y < 0)", [equally(data("1e-25, 3e-25, 0.1, 1e12"))] * 2, lambda x, y: x < 3 * y)
case("K ~ DiscreteUniform(1, 6); E[floor(K - 1e-12)]", [die], lambda k: k - 1)
case("K ~ DiscreteUniform(1, 6); P(4e15 + K > 4e15 + 3)", [die], lambda k: k > 3)
case("K ~ DiscreteUniform(40, 52); E[2^K % 1000003]", [equally(range(40, 53))], lambda k: 2**k % 1000003)
