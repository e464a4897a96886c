# The CPU time of every function of the package beside the command's, on one thread. On Linux, from the repository's
# root, after python/bench/overhead.py has written the studies and timed the command:
#
#     Rscript r/tools/overhead.R [TASK...]
#
# The library works on threads of its own, so the CPU time of R's thread is all that the package adds.
library(isomix)
options(isomix.threads = 1)

folder <- "target/bench/overhead"
command <- read.csv(file.path(folder, "command.csv"))

# Linux brings a thread's clock up to date when the thread sleeps.
own_cpu <- function() {
  Sys.sleep(1e-6)
  scan(sprintf("/proc/self/task/%d/schedstat", Sys.getpid()), n = 1, quiet = TRUE) / 1e9
}
clocks <- function() c(own = own_cpu(), whole = sum(proc.time()[1:2]))

# A quick call is repeated, and its median counts.
measure <- function(study, task, code, where = parent.frame()) {
  times <- NULL
  while (NROW(times) < 21 && sum(times[, "whole"]) < 0.3) {
    start <- clocks()
    suppressMessages(suppressWarnings(eval(code, where)))
    times <- rbind(times, clocks() - start)
  }
  theirs <- command$command[command$study == study & command$task == task][1]
  ours <- 1000 * apply(times, 2, median)
  cat(sprintf("%-14s%-22s%10.1f%10.0f%10.1f\n", study, task, theirs, ours[["whole"]], ours[["own"]]))
  data.frame(study, task, R = ours[["whole"]])
}

# The arguments of `isomix()`, with data frames for the tables.
arguments <- function(study) {
  paths <- Sys.glob(file.path(folder, study, "*.csv"))
  frames <- stats::setNames(lapply(paths, read.csv), sub("[.]csv$", "", basename(paths)))
  c(frames, list(formula = if (study == "levels") ~ (1 | Site)))
}

# Each under the name of the command that does the same, if there is one.
calls <- alist(
  "fit" = do.call(isomix, given),
  "fit --out" = isomix_save(do.call(isomix, given), saved),
  "check" = do.call(isomix_check, given),
  "summary" = summary(isomix_open(saved)),
  "summary --combine" = summary(fit, combine = "S0+S1"),
  "resolve" = isomix_resolve(fit),
  "contrast" = isomix_contrast(fit),
  "effects" = isomix_effects(fit),
  "variation" = isomix_variation(fit),
  "contributions" = isomix_contributions(fit),
  "tabulate" = isomix_tabulate(fit),
  "predict" = predict(fit, at = if (!is.null(given$formula)) list(Site = "all")),
  "diagnose" = isomix_diagnose(fit),
  "compare" = isomix_compare(fit),
  "sensitivity" = isomix_sensitivity(fit),
  "simulate" = isomix_simulate(fit$study, c(S0 = 0.5, S1 = 0.3, S2 = 0.2)),
  "plan --studies 10" = isomix_plan(fit$study, studies = 10),
  "example" = isomix_example(tempfile()),
  "isomix_study" = do.call(isomix_study, given),
  "print" = utils::capture.output(fit),
  "plot, densities" = plot(fit),
  "plot, intervals" = plot(fit, "intervals"),
  "as_draws_df" = as_draws_df(fit),
  "log_lik" = log_lik(fit),
  "posterior_predict" = posterior_predict(fit),
  "loo" = loo(fit),
  "serialize" = log_lik(unserialize(serialize(fit, NULL)), ndraws = 4)
)

cat(sprintf("%-36s%10s%10s%10s\n", "CPU ms", "command", "R", "its own"))
tasks <- if (length(commandArgs(TRUE)) > 0) commandArgs(TRUE) else names(calls)
rows <- NULL
for (study in unique(command$study)) {
  given <- arguments(study)
  if (startsWith(study, "million")) {
    rows <- rbind(rows, measure(study, "fit", calls$fit))
  } else {
    fit <- suppressWarnings(do.call(isomix, given))
    saved <- tempfile()
    for (task in tasks) rows <- rbind(rows, measure(study, task, calls[[task]]))
  }
}
write.csv(rows, file.path(folder, "r.csv"), row.names = FALSE)
