"""Writes truth.txt: the value of each script, from a closed form or from mpmath."""
from mpmath import *

mp.dps = 30
Q = lambda z: erfc(z / sqrt(2)) / 2
U, Z = "X, Y ~ Uniform(0, 1); ", "X, Y ~ Normal(0, 1); "


def unit(g):
    return f"integrate({g}, x, 0, 1)"


def half(g):
    return f"integrate({g}, x, 0, inf)"


def line(g):
    return f"integrate({g}, x, -inf, inf)"


m = mpf
reference = [
    (unit("exp(x)"), e - 1), (unit("x^-0.9"), 10), (unit("x^-0.99"), 100), (unit("(1 - x)^-0.9"), 10),
    (unit("(1 - x)^(-1/3)*exp(x)"), e * gammainc(m(2) / 3, 0, 1)), (unit("log(x)"), -1), (unit("log(x)*log(1 - x)"), 2 - pi**2 / 6),
    (unit("log(1 - x)/sqrt(1 - x)"), -4), (unit("log(x)^2/sqrt(x)"), 16), (unit("1/sqrt(abs(x - 0.3))"), 2 * sqrt(m("0.3")) + 2 * sqrt(m("0.7"))),
    (unit("abs(x - 0.3)^-0.8"), 5 * (m("0.3")**m("0.2") + m("0.7")**m("0.2"))), (unit("1/sqrt(x + 1e-12)"), 2 * sqrt(1 + m("1e-12")) - m("2e-6")),
    (unit("1/sqrt(1 - x + 1e-10)"), 2 * sqrt(1 + m("1e-10")) - m("2e-5")), (unit("x^-0.5 + 1e-6*x^-0.99"), 2 + m("1e-4")),
    (unit("(1 - cos(x))/x^2"), si(1) + cos(1) - 1), (unit("x/(exp(x) - 1)"), quad(lambda x: x / expm1(x), [0, 1])),
    (unit("(x - 1)/log(x)"), log(2)), (unit("x^x"), quad(lambda x: x**x, [0, 1])), (unit("log(-log(x))"), -euler),
    (unit("floor(100*x)"), 49.5), (unit("(10*x) % 1"), 0.5), (unit("abs(sin(50*x))"), (31 - cos(50 - 15 * pi)) / 50),
    (unit("max(x, 1 - x, 0.6)"), m("0.76")), (unit("exp(-((x - 1/pi)/1e-6)^2)"), sqrt(pi) / 10**6),
    (unit("1 + 1e9*exp(-((x - 1/pi)/1e-9)^2)"), 1 + sqrt(pi)), (unit("1 + exp(-1e6*(x^2 - 0.6*x + 0.09))"), 1 + sqrt(pi) / 1000),
    (unit("1e-6/((x - 0.3)^2 + 1e-12)"), atan(300000) + atan(700000)), (unit("1 + 1e6/cosh(1e6*(x - 0.7))^2"), 3),
    (unit("1 + 1e9*exp(-1e9*x)"), 2), (unit("1 + 1e18*x*exp(-1e9*x)"), 2), (unit("1 + 1e5*(abs(x - 0.4) < 1e-5)"), 3),
    (unit("1 + 1e3*sin(3*x)^1000000"), 1 + 1000 * beta(0.5, m(1000001) / 2) / 3), (unit("(x - 0.5)^2 < 1e-12"), m("2e-6")),
    (unit("exp(-1/x)/x^5"), gammainc(4, 1)), (unit("1e-200*x"), m("5e-201")), (unit("sin(2*pi*x)"), 0), (unit("cos(200*x)"), sin(200) / 200),
    (unit("sin(1/x)"), sin(1) - ci(1)), (unit("x*sin(1/x)"), (sin(1) + cos(1) + si(1) - pi / 2) / 2), (unit("(1/x) % 1"), 1 - euler),
    ("integrate(log(sin(x)), x, 0, pi)", -pi * log(2)), ("integrate(sqrt(tan(x)), x, 0, pi/2)", pi / sqrt(2)),
    ("integrate(sin(x)/x, x, -1, 1)", 2 * si(1)), ("integrate(log(abs(x)), x, -1, 2)", 2 * log(2) - 3),
    ("integrate(1/sqrt(1 - x^2), x, -1, 1)", pi), ("integrate(1/x, x, 1, 1e12)", 12 * log(10)), ("integrate(exp(-x^2), x, -1e6, 3e6)", sqrt(pi)),
    ("integrate(gamma(x), x, 1, 2)", quad(gamma, [1, 2])), (unit("lgamma(x)"), log(2 * pi) / 2), (unit("atanh(x)"), log(2)), (unit("asin(x)"), pi / 2 - 1),
    (half("x^3/(exp(x) - 1)"), pi**4 / 15), (half("1/(1 + x^2)"), pi / 2), (half("1/(sqrt(x)*(1 + x))"), pi), (half("exp(-x)*log(x)"), -euler),
    (half("dnorm(x, 116, 3.81)"), 1), (half("x^4*sin(x)*exp(-x/5)"), im(24 / (m(1) / 5 - j)**5)), (half("(sin(x)/x)^2"), pi / 2),
    (half("cos(x)/(1 + x^2)"), pi / 2 / e), (half("x^18/(1 + x^19.05)"), pi / m("19.05") / sin(19 * pi / m("19.05"))), (half("1/(1 + x)^1.01"), 100),
    (half("(1 - cos(x))/x^2"), pi / 2), (half("x^50*exp(-x)"), factorial(50)), (half("exp(-1e-9*x)"), 10**9),
    (half("1 - pt(x, 3)"), sqrt(3) / pi), ("integrate(cos(x)^-0.8, x, 0, pi/2)", beta(0.1, 0.5) / 2),
    ("p ~ Beta(2, 2); K ~ Geometric(p); P(K == 1)", m("0.2")), (Z + "E[atan2(Y, X)^2]", pi**2 / 3), (unit("floor(1000*x) == 377"), m("0.001")),
    (unit("floor(50*x + 1e-4) - floor(50*x)"), m("1e-4")), (unit("50*x - floor(50*x) < 1e-4"), m("1e-4")),
    (U + "P(abs(floor(2*Y) - 3*X + 0.7) < 0.001)", m("0.002") / 3), ("p ~ Uniform(0, 1); K ~ Binomial(2, p); P(abs(K - 7*p + 0.7) < 0.001)", quad(lambda u: (1 - u)**2, [m("0.699") / 7, m("0.701") / 7]) + quad(lambda u: 2 * u * (1 - u), [m("1.699") / 7, m("1.701") / 7]) + quad(lambda u: u * u, [m("2.699") / 7, m("2.701") / 7])),
    ("X ~ Normal(3.5, 0); E[X^2]", 12.25), ("X ~ Normal(3, 0); E[X^2]", 9),
    (line("exp(x)/(1 + exp(x))^2"), 1), (line("1/cosh(x)"), pi), (line("exp(-abs(x - 1000))"), 2), (line("exp(-x^2) + exp(-(x - 5000)^2)"), 2 * sqrt(pi)),
    (Z + "P(X > 6)", Q(6)), (Z + "P(X > 30)", Q(30)), (Z + "E[X^3]", 0), (Z + "E[exp(20*X)]", exp(200)), (Z + "E[cos(X)]", exp(-0.5)),
    (Z + "E[exp(0.49*X^2)]", 1 / sqrt(m("0.02"))), (Z + "E[log(abs(X))]", -(euler + log(2)) / 2), (Z + "E[1 + 1e20*(9 < X < 9.01)]", 1 + 10**20 * (Q(9) - Q(m("9.01")))),
    ("X ~ Exponential(1); E[exp(-1e4*sin(4*X)^2)]", quad(lambda x: exp(-x - 10**4 * sin(4 * x)**2), [0, 0.01, 0.05, pi / 4 - 0.05, pi / 4 - 0.01, pi / 4]) / (1 - exp(-pi / 4))),
    (half("exp(-x)*abs(sin(x))"), coth(pi / 2) / 2), (Z + "P(floor(X^2) == 0)", 1 - 2 * Q(1)), (unit("1e-6 + x^2*exp(-1e7*x^2)"), m("1e-6") + sqrt(pi) / 4 / m("1e7")**1.5),
    ("X ~ Normal(1e9, 1); E[(X - 1e9)^2]", 1), ("X ~ Normal(0, 1e-100); E[X^2]", m("1e-200")), ("X ~ LogNormal(0, 4); E[X]", exp(8)),
    ("X ~ Pareto(1, 1.2); E[X]", 6), ("X ~ Pareto(1, 1.01); E[X]", 101), ("X ~ StudentT(4.1); E[X^4]", 3 * m("4.1")**2 / m("2.1") / m("0.1")),
    ("X ~ Cauchy(0, 1); E[cos(X)]", 1 / e), ("X ~ Cauchy(0, 1); P(X > 1e12)", atan(m("1e-12")) / pi), ("X ~ Gamma(2, 3); E[X^4]", m(40) / 27),
    ("X ~ Gamma(0.05, 1); E[exp(-X)]", 2**m("-0.05")), ("X ~ Gamma(5000, 2); E[log(X)]", digamma(5000) - log(2)), ("X ~ Beta(0.3, 0.2); E[X]", m("0.6")),
    ("X ~ Exponential(1); E[floor(X)]", 1 / (e - 1)), ("X ~ Laplace(1, 2); E[X^2]", 9), ("X ~ Triangular(0, 3, 1); E[X]", m(4) / 3),
    ("X ~ Weibull(0.5, 1); E[X^2]", 24), ("X ~ Gumbel(0, 1); E[X]", euler), ("X ~ Logistic(0, 1); E[X^2]", pi**2 / 3), ("X ~ InverseGamma(3, 2); E[X]", 1),
    ("X ~ Truncated(Normal(0, 1), 10, 11); E[X]", (npdf(10) - npdf(11)) / (Q(10) - Q(11))), ("X ~ Density(x^2, x, 0, 1); E[X]", 0.75),
    ("X ~ Mixture([0.999, 0.001], [Normal(0, 1), Normal(500, 0.01)]); E[X]", 0.5), ("X ~ Mixture([0.5, 0.5], [Uniform(0, 1), Uniform(5, 6)]); E[X]", 3),
    ("X ~ Mixture([0.3, 0.7], [Poisson(2), Normal(0, 1)]); E[X^2]", 2.5), ("X ~ Categorical([0.5, 2, 1e9], [1, 2, 1]); E[X]", m("250000001.125")),
    ("X ~ Categorical([1, 2, 1e9], [1, 2, 1]); E[X]", m("250000001.25")), ("X ~ 0.5*Poisson(3); E[X]", 1.5),
    ("K ~ Poisson(3); E[2^K]", exp(3)), ("K ~ Poisson(3); P(K == 100)", exp(-3) * 3**100 / factorial(100)), ("K ~ Poisson(1e4); E[K]", 10**4),
    ("K ~ Poisson(3); E[1 + 1e60*(K == 60)]", 1 + 10**60 * exp(-3) * 3**60 / factorial(60)), ("K ~ Geometric(0.01); E[K]", 99),
    ("K ~ Geometric(0.5); E[1.9^K]", 10), ("K ~ Binomial(1000, 0.3); E[K^2]", 90210), ("K ~ Bernoulli(0.3); E[K]", m("0.3")),
    ("D[3] ~ DiscreteUniform(1, 6); P(sum(D) == 10)", m(1) / 8), ("J, K ~ Poisson(3); P(J == K)", exp(-6) * besseli(0, 6)),
    ("L ~ Gamma(4, 3); K ~ Poisson(L); P(K == 2)", m("0.19775390625")), ("p ~ Uniform(0, 1); K ~ Binomial(10, p); P(K == 7)", m(1) / 11),
    ("N ~ Poisson(5); K ~ Binomial(N, 0.3); E[K^2]", 3.75), ("A ~ Uniform(1, 2); G ~ Gamma(A, 1); E[G]", 1.5),
    ("K ~ Poisson(2); X ~ Exponential(1); P(X > K)", exp(2 / e - 2)), ("p ~ Beta(2, 3); B ~ Bernoulli(p); E[B]", m("0.4")),
    ("X, Y ~ Uniform(-1, 1); P(X^2 + Y^2 <= 1)", pi / 4), (U + "P(X^2 + Y^2 <= 1)", pi / 4), (U + "E[abs(X - Y)]", m(1) / 3), (U + "E[max(X, Y)]", m(2) / 3),
    (U + "P(X*Y < 0.1)", (1 + log(10)) / 10), (U + "E[1/(1 - X*Y)]", pi**2 / 6), (U + "E[1/sqrt(X^2 + Y^2)]", 2 * asinh(1)), (U + "E[X^Y]", log(2)),
    (U + "E[abs(X - Y)^-0.5]", m(8) / 3), (U + "E[log(abs(X - Y))]", -1.5), (U + "P(X + Y < 1e-6)", m("5e-13")), (U + "E[floor(3*X + 2*Y)]", 2),
    (U + "P((X - Y - 0.1)^2 + (X + Y - 0.9)^2 < 1e-6)", pi / 2 / 10**6), (U + "P(abs(X - Y - 0.1) + abs(X + Y - 0.9) < 1e-4)", m("1e-8")),
    (U + "E[log(1 + 1e3*((X - Y)^2 + (X + Y - 0.7)^2 < 1e-4))]", log(1001) * pi / 20000), (U + "E[X + 1e6*exp(-((X - 0.3)^2 + (Y - X)^2)/1e-6)]", 0.5 + pi),
    ("X ~ Uniform(0, 0.5); T ~ Uniform(0, pi); P(X < sin(T)/2)", 2 / pi), ("integrate(exp(-(x + y)), x, 0, inf, y, 0, x)", 0.5),
    (Z + "E[abs(X - Y)]", 2 / sqrt(pi)), (Z + "E[sqrt(X^2 + Y^2)]", sqrt(pi / 2)), (Z + "P(X^2 + Y^2 < 1)", 1 - exp(-0.5)), (Z + "P(X + Y > 10)", Q(10 / sqrt(2))),
    (Z + "E[max(X, Y)]", 1 / sqrt(pi)), (Z + "P(X/Y > 2)", atan(0.5) / pi), (Z + "E[cos(X*Y)]", 1 / sqrt(2)), (Z + "P(X > 0 and X + Y > 0)", m(3) / 8),
    ("X, Y ~ Exponential(1); E[X/(X + Y)]", 0.5), ("X, Y ~ Exponential(1); P(X + Y > 4)", 5 * exp(-4)), ("X, Y ~ Cauchy(0, 1); P(X + Y > 2)", 0.25),
    ("X ~ Gamma(2, 1); Y ~ Gamma(3, 1); P(X < Y)", m(11) / 16), ("integrate(1/(1 + x^2 + y^2)^2, x, -inf, inf, y, -inf, inf)", pi),
    ("integrate(1/(1 + x + y + z), x, 0, 1, y, 0, 1, z, 0, 1)", 22 * log(2) - 13.5 * log(3)),
    ("Z[50] ~ Normal(0, 1); E[sum(Z^2)]", 50), ("X[20] ~ Uniform(0, 1); E[prod(X)]", m(2)**-20), ("X[12] ~ Uniform(0, 1); E[(sum(X) - 6)^2]", 1),
    ("Z[8] ~ Normal(0, 1); E[cos(sum(Z))]", exp(-4)), ("integrate(exp(-sum(x^2)), x[6], -inf, inf)", pi**3),
]

improper = [
    ("x ~ Uniform(0, 1); E[sin(2*pi/x)/x]", pi / 2 - si(2 * pi)), (unit("sin(2*pi/x)/x"), pi / 2 - si(2 * pi)), (half("sin(x)/x"), pi / 2),
    (half("sin(x^2)"), sqrt(pi / 8)), (half("cos(x)/sqrt(x)"), sqrt(pi / 2)), (line("sin(x)/x"), pi), (half("cos(x^3)"), gamma(m(4) / 3) * cos(pi / 6)),
    (half("x*sin(x)/(1 + x^2)"), pi / 2 / e), (half("sin(x)/x + 1/(1 + x^2)"), pi), (half("sin(3*x)*cos(x)/x"), pi / 2), (half("sin(x)^3/x"), pi / 4),
    (half("sin(x/1000)/x"), pi / 2), (half("sin(100*x)/x"), pi / 2), (half("sin(x)*log(x)/x"), -euler * pi / 2), (half("sin(x)/x^0.1"), gamma(m("0.9")) * sin(m("0.45") * pi)),
    (half("sin(exp(x))"), pi / 2 - si(1)), (unit("sin(1/(1 - x))/(1 - x)"), pi / 2 - si(1)), (half("x*cos(x^4)"), sqrt(pi / 8) / 2),
    ("X ~ Cauchy(0, 1); E[X*sin(X)]", 1 / e), (half("(cos(x) - cos(2*x))/x"), log(2)), ("integrate((x % 1 - 0.5)/x, x, 1, inf)", log(2 * pi) / 2 - 1),
]

cubature = [
    ("Z[5] ~ Normal(0, 1); E[cos(sqrt(sum(Z^2)))]", hyp1f1(2.5, 0.5, -0.5)),
    ("integrate(1/(1 + sum(x))^7, x[6], 0, 1)", 1 / factorial(7)),
    ("X[4] ~ Gamma(2, 1); E[log(sum(X))]", digamma(8)),
    ("integrate(exp(-25*sum((x - 0.5)^2)), x[8], 0, 1)", (sqrt(pi) / 5 * erf(2.5))**8),
    ("X[3] ~ Uniform(0, 1); P(sum(X^2) <= 1)", pi / 6),
    ("D[6] ~ DiscreteUniform(1, 6); P(max(D) == 6)", 1 - (m(5) / 6)**6),
]

rough = [
    ("X[5] ~ Uniform(0, 1); P(sum(X^2) <= 1)", pi**2 / 60),
    ("X[6] ~ Uniform(0, 1); E[max(X)]", m(6) / 7),
    ("Z[5] ~ Normal(0, 1); E[abs(sum(Z))]", sqrt(10 / pi)),
    ("Z[4] ~ Normal(0, 1); E[1/sum(Z^2)]", 0.5),
    ("Z[6] ~ Normal(0, 1); E[norm(Z)]", sqrt(2) * gamma(3.5) / 2),
    ("Z[5] ~ Normal(0, 1); E[sqrt(1 + 1e20*(sum(Z) > 12))]", 1 + (10**10 - 1) * Q(12 / sqrt(5))),
    ("X[4] ~ Uniform(0, 1); E[sqrt(1 + 1e24*exp(-2e4*sum((X - 0.3)^2)))]", 1 + pi**2 * quad(lambda s: s * (sqrt(1 + 10**24 * exp(-2 * s)) - 1), [0, 20, 30, 60]) / 10**8),
]

with open("truth.txt", "w") as out:
    for kind in ("reference", "improper", "cubature", "rough"):
        for script, value in globals()[kind]:
            print(kind, nstr(mpf(value), 17), script, sep="\t", file=out)
