# Records what R makes of some models:  Rscript models.R > models.txt
#
# A line holds a script; then, after set.seed(7), the mean of 2,500 draws and the uniform that comes next.
n <- 2500
record <- function(script, draws) {
  set.seed(7)
  cat(script, "=>", sprintf("%.15g", c(mean(draws), runif(1))), fill = 1000)
}
columns <- function(draw, d, ...) matrix(draw(n * d, ...), n)

# The order of the variables
record("X, Y ~ Uniform(0, 1); E[Y - X^2]", { x <- runif(n); runif(n) - x^2 })
record("Y ~ Normal(2, 3); U ~ Beta(1, 2); X ~ Gamma(2, scale=4); E[X/Y]", { y <- rnorm(n, 2, 3); rgamma(n, 2, scale = 4) / y })
record("X, Y ~ Exponential(2); X ~ StudentT(4); E[X*Y^2]", { y <- rexp(n, 2); rt(n, 4) * y^2 })
record("Z[10] ~ Uniform(0, 1); E[dot(Z, 1..10)]", columns(runif, 10) %*% 1:10)
record("Z[5] ~ Gamma(3, 1); W ~ Poisson(4); E[Z[3]*W]", columns(rgamma, 5, 3)[, 3] * rpois(n, 4))
record("Z[5] ~ Normal(0, 1); E[Z[2]]", columns(rnorm, 5)[, 2])
record("Z ~ Poisson([1, 20]); E[Z[1]/(1 + Z[2])]", rpois(n, 1) / (1 + rpois(n, 20)))
record("X, Y ~ Normal(0, 1); E[X^0 + 0*X + Y]", { rnorm(n); 1 + rnorm(n) })
record("X, Y ~ Normal(0, 1); E[(1 > 2 ? X : 3) + Y]", { rnorm(n); 3 + rnorm(n) })
record("L ~ Laplace(0, 1); X ~ Weibull(2, 3); E[X + cdf(Logistic(0, 1), X)]", { x <- rweibull(n, 2, 3); x + plogis(x) })
record("X ~ ChiSquared(3); E[a - b^2*X] with b ~ Uniform(1, 2), a ~ Bernoulli(0.3)",
  { x <- rchisq(n, 3); b <- runif(n, 1, 2); rbinom(n, 1, 0.3) - b^2 * x })
record("X ~ 4.5 + 2*Exponential(1); Y ~ -Gamma(2, 1)/3; E[X*Y]", (4.5 + 2 * rexp(n)) * -rgamma(n, 2) / 3)
record("X ~ Normal(3, 0); Y ~ Uniform(0, 1); E[X*Y]", rnorm(n, 3, 0) * runif(n))

# Integrals
record("integrate(y*x^2, y, 1, 3, x, 0, 1)", 2 * runif(n, 1, 3) * runif(n)^2)
record("integrate(x + y^2, x, 1, 2, y, x, 2*x)", { x <- runif(n, 1, 2); x * (x + runif(n, x, 2 * x)^2) })
record("integrate(x[1]*x[3]^2, x[3], 0, 1)", { x <- columns(runif, 3); x[, 1] * x[, 3]^2 })
record("integrate(y*exp(-x^2), x, 0, inf, y, 0, 1) with x ~ Exponential(1)", { x <- rexp(n); runif(n) * exp(x - x^2) })
record("X ~ Normal(0, 1); integrate(E[X^2*u], u, 0, 1)", rnorm(n)^2 * runif(n))

# Random parameters
laws <- list(
  "Uniform(X, 2*X + 1)" = quote(runif(n, x, 2 * x + 1)), "Normal(X, X^2)" = quote(rnorm(n, x, x^2)),
  "Exponential(X + 1)" = quote(rexp(n, x + 1)), "Gamma(X + 0.1, X + 1)" = quote(rgamma(n, x + 0.1, x + 1)),
  "Gamma(2, X + 1)" = quote(rgamma(n, 2, x + 1)), "ChiSquared(X + 1)" = quote(rchisq(n, x + 1)),
  "StudentT(X + 1)" = quote(rt(n, x + 1)), "Beta(X + 0.5, 2)" = quote(rbeta(n, x + 0.5, 2)),
  "Cauchy(X, X + 1)" = quote(rcauchy(n, x, x + 1)), "LogNormal(1, X/5)" = quote(rlnorm(n, 1, x / 5)),
  "Weibull(X + 1, X + 2)" = quote(rweibull(n, x + 1, x + 2)), "Poisson(5*X)" = quote(rpois(n, 5 * x)),
  "Binomial(floor(50*X), 0.4)" = quote(rbinom(n, floor(50 * x), 0.4)), "Bernoulli(1/(1 + X))" = quote(rbinom(n, 1, 1 / (1 + x))),
  "Uniform(0, X)" = quote(runif(n, 0, x)), "Normal(X, 0)" = quote(rnorm(n, x, 0)))
for (law in names(laws)) {
  record(sprintf("X ~ Gamma(2, 1); Y ~ %s; U ~ Uniform(0, 1); E[Y*U]", law), { x <- rgamma(n, 2); eval(laws[[law]]) * runif(n) })
  record(sprintf("X ~ Poisson(1); Y ~ %s; U ~ Uniform(0, 1); E[Y*U]", law), { x <- rpois(n, 1); eval(laws[[law]]) * runif(n) })
}
record("A ~ Beta(2, 2); B ~ Binomial(9, A); C ~ Poisson(A + B); D ~ Normal(C, 1); E[D]",
  { a <- rbeta(n, 2, 2); b <- rbinom(n, 9, a); rnorm(n, rpois(n, a + b)) })
record("L ~ Gamma(2, 1); Y[3] ~ Poisson(L); E[Y[2]]", { l <- rgamma(n, 2); columns(rpois, 3, l)[, 2] })
record("X ~ Uniform(0, 1); Y ~ Poisson(X); X ~ Gamma(2, 1); E[Y]", rpois(n, rgamma(n, 2)))
record("X ~ Uniform(0, 1); W = X^2; Y ~ Normal(W, 1); E[Y^2] with X ~ Gamma(2, 1)", rnorm(n, rgamma(n, 2)^2)^2)
