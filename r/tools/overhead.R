# What a fit costs in R beyond the library's own work, in milliseconds. With the package installed, on Linux:
#
#     Rscript r/tools/overhead.R
#
# The library works on threads of its own, so the CPU time of R's thread is all that the package adds.
library(isomix)

own_cpu <- function() scan(sprintf("/proc/self/task/%d/schedstat", Sys.getpid()), n = 1, quiet = TRUE) / 1e9
clocks <- function() c(own = own_cpu(), all = sum(proc.time()[1:2]), wall = as.numeric(Sys.time()))

measure <- function(mixtures, repeats, formula = NULL) {
  force(mixtures)
  times <- replicate(repeats, {
    start <- clocks()
    fit <- suppressWarnings(isomix(mixtures, isomix::fox_prey, isomix::fox_discrimination, formula))
    spent <- as.list(clocks() - start)
    c(
      library_cpu = spent$all - spent$own, added_cpu = spent$own,
      library_wall = fit$seconds, added_wall = spent$wall - fit$seconds
    )
  })
  round(1000 * apply(times, 1, median), 1)
}

set.seed(1)
large <- list2DF(lapply(foxes[c("Season", "d13C", "d15N")], rep_len, 1e6))
large[-1] <- large[-1] + rnorm(2e6, sd = 0.1)
print(rbind(
  "36 rows" = measure(foxes, 31),
  "a million rows" = measure(large[-1], 3),
  "a million rows, ~ Season" = measure(large, 3, ~Season)
))
