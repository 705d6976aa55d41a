# Records what R draws:  Rscript draws.R [n] > draws.txt
#
# A line holds a family and its parameters; then n, the first three of n draws
# after set.seed(64), a checksum of them all, and the uniform that comes next.
# A parameter written a,b,c is a vector, which is recycled.
n <- as.numeric(c(commandArgs(TRUE), 1e5)[1])

record <- function(name, draw, cases) {
  for (case in strsplit(trimws(strsplit(cases, "|", fixed = TRUE)[[1]]), " +")) {
    set.seed(64)
    x <- suppressWarnings(do.call(draw, c(n, lapply(strsplit(case, ","), as.numeric))))
    # The sine of a log heeds every draw's leading digits, whatever its size.
    digits <- suppressWarnings(sign(x) * sin(log(abs(x))))
    checksum <- mean(ifelse(is.finite(digits) & abs(x) > 1e-300, digits, 0) * (seq_len(n) %% 7 + 1))
    cat(name, case, ":", sprintf("%.15g", c(n, x[1:3], checksum, runif(1))), fill = 1000)
  }
}

record("Uniform", runif, "0 1 | -3 1e5 | 2 2 | 0,1,2 2,1,5,2.5 | 0,3 1")
record("Normal", rnorm, "0 1 | -7 0.01 | 3 0 | 0,10 1,0,2,-1,5")
record("Exponential", rexp, "1 | 0.003 | 1,2,0,5,-1")
record("Gamma", rgamma, "0.001 1 | 0.05 1 | 0.5 2 | 0.999 1 | 1 1 | 1.3 1 | 2 3 | 3.686 1 | 3.7 1 | 8 0.1 | 13.022 1
  | 13.1 1 | 60 1 | 1e4 1 | 1e12 1 | 0.3,1,2,0,7,50,-1 1,2 | 2,2.5 1 | 2 1,2,3")
record("ChiSquared", rchisq, "0.2 | 1 | 2 | 3 | 10 | 500 | 1,0,4,30")
record("StudentT", rt, "0.3 | 1 | 2 | 3 | 7.5 | 30 | 1e6 | 1,2,3,0,40")
record("Beta", rbeta, "2 3 | 3 2 | 2 2 | 1.01 1.01 | 1.001 400 | 500 700 | 1e6 3 | 1 1 | 1 3 | 3 1 | 0.5 0.5 | 0.3 0.8
  | 0.8 0.3 | 0.2 9 | 50 0.9 | 0.01 0.01 | 0.001 0.002 | 0.002 5 | 0.5,2,0,7,1 3,0.2,0,1.5")
record("Cauchy", rcauchy, "0 1 | 5 0.1 | 0,1 1,0,3")
record("LogNormal", rlnorm, "0 1 | 2 5 | 1 0 | 0,1 1,0,3")
record("Weibull", rweibull, "1 1 | 0.1 2 | 2 3 | 1.5 1 | 40 1 | 0.5,2,0 1,0,3,4")
record("Poisson", rpois, "0 | 1e-4 | 0.5 | 1 | 3 | 9.99 | 10 | 10.5 | 12.1484 | 17 | 40 | 100 | 1234.5 | 1e6 | 3e9 | 1e15
  | 0.5,3,0,9,10,25,-1,1000 | 2,2,7 | 11,50")
record("Binomial", rbinom, "1 0.3 | 1 0.5 | 2 0.5 | 10 0.9 | 20 0.3 | 59 0.5 | 60 0.5 | 100 0.299 | 100 0.3 | 100 0.65
  | 250 0.41 | 1000 0.3 | 1000 0.97 | 1e4 0.5 | 1e6 1e-5 | 1e6 4e-5 | 1e6 0.123 | 1e8 0.5 | 2e9 1e-8 | 2e9 0.4 | 0 0.5 | 5 1
  | 5,0,100,1000,2.5 0.5,0.9,0,0.2,1,0.45 | 60,61,100,400,2000 0.5,0.49,0.52 | 1,7,58 0.5,0.9,0.01,0.2")
record("Bernoulli", function(n, p) rbinom(n, 1, p), "0.3 | 0.5 | 0.8 | 0 | 1 | 0.1,1,0.5,0,0.7")
n <- n / 100 # these are inverted, which is slow
record("Binomial", rbinom, "2147483647 0.3 | 1e10 0.8 | 1e12 1e-11")
