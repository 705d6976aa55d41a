# Records what R draws when the next word is extreme:  Rscript extremes.R > extremes.txt
#
# A line holds a family and its parameters; then that word, the draw, and the uniform that comes next.
calls <- list("Uniform 0 1" = quote(runif(1)), "Normal 0 1" = quote(rnorm(1)), "Exponential 1" = quote(rexp(1)),
  "Gamma 2 1" = quote(rgamma(1, 2)), "Gamma 0.5 1" = quote(rgamma(1, 0.5)), "Beta 2 3" = quote(rbeta(1, 2, 3)),
  "Beta 0.5 0.5" = quote(rbeta(1, 0.5, 0.5)), "Poisson 9.99" = quote(rpois(1, 9.99)), "Poisson 20" = quote(rpois(1, 20)),
  "Binomial 1 0.5" = quote(rbinom(1, 1, 0.5)), "Bernoulli 0.5" = quote(rbinom(1, 1, 0.5)),
  "Binomial 1e6 2.9e-5" = quote(rbinom(1, 1e6, 2.9e-5)), "Binomial 100 0.3" = quote(rbinom(1, 100, 0.3)))
words <- c(0, 1, 2^31, 2^32 - 1)
untempered <- as.integer(c(0, 270681289, -2146426364, 316513203))
for (name in names(calls)) for (i in seq_along(words)) {
  set.seed(64)
  runif(1)
  .Random.seed[4] <- untempered[i]
  cat(name, ":", sprintf("%.15g", c(words[i], eval(calls[[name]]), runif(1))), fill = 1000)
}
