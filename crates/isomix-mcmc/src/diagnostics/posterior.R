# Writes the values that tests.rs expects: Rscript posterior.R > posterior.csv
# Both files make the same draws from one integer generator.
draws <- function(shape, chains, length, memory) {
  state <- 1
  x <- matrix(0, length, chains)
  for (chain in seq_len(chains)) {
    value <- 0
    for (i in seq_len(length)) {
      state <- (state * 48271) %% 2147483647
      value <- memory * value + state / 2147483647 - 0.5
      x[i, chain] <- switch(shape,
        plain = value,
        ties = floor(value * 8),
        apart = value + chain,
        wider = value * chain,
        spike = exp(200 * (value - 0.5)),
        constant = 0.1,
        infinite = if (i == 7) Inf else value,
        missing = if (i == 7) NaN else value
      )
    }
  }
  x
}

cases <- read.table(col.names = c("shape", "chains", "length", "memory"), text = "
  plain 4 1000 0
  plain 4 1001 0.7
  plain 4 2000 0.995
  plain 4 500 -0.9
  plain 1 333 0.3
  plain 3 9 0
  plain 4 12 0.5
  ties 4 400 0.5
  ties 4 251 0.9
  apart 4 1500 0.5
  wider 4 300 0.2
  spike 4 1000 0
  constant 4 100 0
  infinite 4 100 0.2
  missing 4 100 0
")
values <- t(mapply(function(...) {
  x <- draws(...)
  suppressWarnings(c(
    mean(x), sd(x), posterior::quantile2(x, c(0.025, 0.5, 0.975)), posterior::mcse_mean(x),
    posterior::rhat(x), posterior::ess_bulk(x), posterior::ess_tail(x)
  ))
}, cases$shape, cases$chains, cases$length, cases$memory))
write.table(cbind(cases, unname(values)), sep = ",", na = "NaN", quote = FALSE, row.names = FALSE, col.names = FALSE)
