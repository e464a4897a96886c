# Writes loo.csv, the values of R's loo package that cross_validation.rs compares with:
#   Rscript loo.R > loo.csv
# The log-likelihoods are a formula that the test repeats, with tails from light to too heavy.
rows <- NULL
for (draws in c(100, 1000, 4000)) {
  for (tail in c(0.05, 0.3, 0.6, 0.9, 1.4)) {
    uniform <- (seq_len(draws) * 0.6180339887498949) %% 1
    log_lik <- tail * log(uniform) + 0.2 * sin(seq_len(draws)) - 3
    result <- suppressWarnings(loo::loo(matrix(log_lik), r_eff = 1))
    rows <- rbind(rows, data.frame(
      draws, tail,
      elpd = unname(result$pointwise[, "elpd_loo"]), pareto_k = result$diagnostics$pareto_k
    ))
  }
}
write.csv(rows, stdout(), row.names = FALSE)
