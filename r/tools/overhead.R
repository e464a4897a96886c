# What a fit costs in R beyond the library's own work: Rscript r/tools/overhead.R, with the package installed.
library(isomix)

measure <- function(label, mixtures, repeats, ...) {
  force(mixtures)
  times <- replicate(repeats, {
    gc()
    start <- Sys.time()
    fit <- suppressWarnings(isomix(mixtures, isomix::fox_prey, isomix::fox_discrimination, ...))
    total <- as.numeric(Sys.time() - start, units = "secs")
    c(fit$seconds, total - fit$seconds)
  })
  milliseconds <- 1000 * apply(times, 1, median)
  data.frame(study = label, library_ms = milliseconds[1], added_ms = milliseconds[2])
}

set.seed(1)
large <- foxes[sample(nrow(foxes), 1e6, replace = TRUE), c("Season", "d13C", "d15N")]
large[-1] <- large[-1] + rnorm(2e6, sd = 0.1)
large <- list2DF(large)
print(digits = 3, rbind(
  measure("36 rows", foxes, 31),
  measure("a million rows", large[-1], 7),
  measure("a million rows, ~ Season", large, 7, ~Season)
))
