# Writes R's values of every d, p and q function: Rscript rfunctions.R | python3 rfunctions.py > rfunctions.txt
# A line is a call, "=>", and its value; NaN stands for an error too, and must be an error here.
members <- list(
  unif = c("0, 1", "-3, 8", "2, 2", "-1e300, 1e300", "1e9, 1000000001"),
  norm = c("0, 1", "100, 15", "2, 0", "1e10, 1e-3", "0, 1e-300", "0, 1e300"),
  exp = c("1", "0.25", "1e-300", "1e300", "Inf"),
  gamma = c("2, 3", "0.5, 1", "1, 2", "0.001, 0.001", "1e6, 1e6", "1e14, 1", "2, scale=3", "0, 1"),
  beta = c("2.5, 6", "0.5, 0.5", "1, 1", "1, 3", "0.01, 5", "1e6, 2e6", "2, 1e12", "0, 2", "2, 0", "0, 0", "Inf, 2", "2, Inf", "Inf, Inf"),
  t = c("1", "2", "7.5", "0.1", "1e6", "1e15", "1e300", "Inf"),
  chisq = c("1", "2", "10", "0.01", "1e10", "0"),
  f = c("5, 4", "1, 1", "2, 30", "0.1, 0.2", "3, 1e12", "1e12, 3", "3, Inf", "Inf, 8", "Inf, Inf"),
  cauchy = c("0, 1", "3, 0.5", "0, 1e-300"),
  logis = c("0, 1", "3, 0.5", "0, 1e-300"),
  lnorm = c("0, 1", "2, 0.25", "0, 30", "0, 1e-6", "0, 0"),
  weibull = c("1.5, 2", "1, 1", "0.5, 3", "0.01, 1", "1000, 1"),
  binom = c("20, 0.3", "1, 0.4", "1000, 0.999", "1e9, 1e-9", "1e12, 0.5", "0, 0.3", "5, 0", "5, 1"),
  pois = c("4", "0.001", "1e-300", "1000", "1e12", "0"),
  geom = c("0.1", "0.999", "1e-12", "1"),
  nbinom = c("3, 0.4", "0.5, 0.01", "1e9, 0.5", "0, 0.5", "3, 1", "3, mu=2", "0.01, mu=100", "1e14, mu=0.1", "1e18, mu=1.5",
    "Inf, mu=2", "3, mu=0", "0, mu=2")
)

value <- function(call) tryCatch(suppressWarnings(eval(str2lang(call))), error = function(e) NaN)
show <- function(calls) for (call in calls) cat(call, " => ", sprintf("%.15g", value(call)), "\n", sep = "")

for (stem in names(members)) for (params in members[[stem]]) {
  call <- function(prefix, x, flags = "") sprintf("%s%s(%s, %s%s)", prefix, stem, x, params, flags)
  middle <- value(call("q", 0.3))
  far <- c(value(call("q", 1e-12)), value(call("q", 1e-30, ", lower.tail=FALSE")))
  written <- function(x) unique(sprintf("%.13g", x[!is.nan(x)]))
  show(call("d", written(c(middle, 0, 1, -1, 2.5, Inf))))
  show(call("d", written(far), ", log=TRUE"))
  show(call("p", written(c(middle, 0, 2.5, -Inf, Inf))))
  show(call("p", written(far[1]), ", log.p=TRUE"))
  show(call("p", written(far[2]), ", lower.tail=FALSE"))
  show(call("q", c(0, 0.3, 1)))
  show(call("q", 1e-20, ", lower.tail=FALSE"))
  show(call("q", -50, ", log.p=TRUE"))
}

# Each function with every argument by position, by name in reverse order, and with each one alone by name.
for (stem in names(members)) for (prefix in c("d", "p", "q")) {
  name <- paste0(prefix, stem)
  formal <- names(formals(name))
  given <- c(if (prefix == "q" || stem == "beta") 0.4 else 1, strsplit(members[[stem]][1], ", ")[[1]])
  if ("ncp" %in% formal) given <- c(given, 0)
  flags <- if (prefix == "d") "TRUE" else c("FALSE", "FALSE")
  if (length(given) + length(flags) < length(formal)) { # rate and scale, or prob and mu
    flags <- paste0(tail(formal, length(flags)), "=", flags)
  } else {
    given <- c(given, flags)
    flags <- NULL
  }
  call <- function(args) sprintf("%s(%s)", name, paste(c(args, flags), collapse = ", "))
  named <- paste0(head(formal, length(given)), "=", given)
  show(c(call(given), call(rev(named))))
  for (i in seq_along(given)) show(call(c(named[i], given[-i])))
}

show(c(
  "qgeom(p=0.9, 0.1)", "qgeom(0.9, p=0.1)", "qbinom(0.95, size=100, p=0.5)", "qnbinom(p=0.9, 3, mu=2)", "qnbinom(p=0.9, pr=0.4, 3)",
  "dbinom(3, 10, p=0.4)", "pbinom(3, s=10, pr=0.4)", "dbinom(3, n=10, p=0.4)", "dpois(2, lam=3)", "ppois(2, l=3)", "dpois(2, l=3, log=TRUE)",
  "pnorm(1, m=2, s=3)", "pnorm(1, lower=FALSE)", "pnorm(1, low=F, log=T)", "pnorm(1, lo=FALSE)", "pnorm(x=1)", "dnorm(1, mu=2)",
  "dnorm(1, log.p=TRUE)", "dlnorm(2, mean=1, sd=2)", "pgamma(1, sh=2, sc=3)", "pgamma(1, 2, r=3)", "pgamma(1, s=2)", "pgamma(1, 2, 3, 4)",
  "pgamma(1, 2, 3, FALSE)", "pgamma(1, rate=3)", "pbeta(0.3, shape=2, 3)", "pbeta(0.3, shape2=2, shape=3)", "pweibull(1, 2)", "punif(0.3, max=2)",
  "pt(2, 10, FALSE)", "dnbinom(2, 3, m=2)",
  "dnbinom(2, 3, 0.4, 2)", "dnbinom(2, 3)", "qnorm(1.5)", "qnorm(0.5, log.p=TRUE)"
))
