# Times R on the calls of BenchmarkDraw: the quickest of 150 batches, in ns a draw.
n <- 16384
calls <- expression(
  runif(n), rnorm(n), rexp(n), rgamma(n, 2, 3), rgamma(n, 0.5), rgamma(n, 1), rgamma(n, 50), rchisq(n, 3), rt(n, 3), rt(n, 1),
  rbeta(n, 2, 3), rbeta(n, 0.5, 0.5), rcauchy(n), rlnorm(n), rweibull(n, 1.5), rpois(n, 3), rpois(n, 10), rpois(n, 100),
  rbinom(n, 20, 0.3), rbinom(n, 100, 0.4), rbinom(n, 1000, 0.3), rbinom(n, 1, 0.3), rnorm(n, 0:1, 1:3), rgamma(n, 2:4),
  rbeta(n, 2:4, 3), rpois(n, 2:4), rpois(n, c(50, 60)), rbinom(n, 20, c(0.3, 0.4)), rbinom(n, 1000, c(0.3, 0.4)))
now <- function() unclass(Sys.time())
for (call in calls) {
  seconds <- min(replicate(150, { start <- now(); eval(call); now() - start }))
  cat(round(seconds * 1e9 / n, 1), deparse(call), fill = TRUE)
}
