test_that("bad input is a classed error that lists every problem", {
  error <- expect_error(fit_foxes(sede = 2, ess = NA), "Did you mean `seed`", class = "isomix_input_error")
  expect_s3_class(error, "isomix_error")
  expect_identical(error$problems$place, c("setting `sede`", "setting `ess`"))
  expect_named(error$problems, c("place", "found", "remedy"))
})

test_that("R's own kinds of bad argument are refused too", {
  refused <- function(code, pattern) expect_error(code, pattern, class = "isomix_input_error")
  refused(isomix(), "mixtures")
  refused(isomix(foxes, fox_prey, NULL, NULL, "Season"), "has no name")
  refused(isomix(foxes[0, ], fox_prey), "mixtures")
  refused(isomix(mean, fox_prey), "not data")
  refused(fit_foxes(threads = 1.5), "whole number")
  refused(fit_foxes(seed = 1, seed = 2), "given twice")
  refused(isomix_resolve(foxes), "not a fit")
  refused(isomix_resolve(seasonal, table = "share"), "Did you mean `shares`")
  refused(summary(seasonal, intervals = 0.9), "Did you mean `interval`")
  refused(log_lik(seasonal, newdata = foxes), "newdata")
  refused(plot(seasonal, "density"), "Did you mean `densities`")
  refused(isomix_open(tempfile()), "no such folder")
})

test_that("a fit that does not converge warns, and so does its summary", {
  short <- quote(isomix(foxes[1, ], fox_prey[-6], c(d13C = 1, d15N = 3), sampler = "metropolis", iterations = 100))
  only_convergence <- function(code) {
    withCallingHandlers(code, isomix_warning = function(warning) {
      if (!inherits(warning, "isomix_not_converged")) invokeRestart("muffleWarning")
    })
  }
  expect_warning(fit <- only_convergence(eval(short)), class = "isomix_not_converged")
  expect_false(fit$converged)
  expect_warning(summary(fit), class = "isomix_not_converged")
  expect_silent(summary(fit_foxes(formula = ~Season)))
})

test_that("a long fit shows progress, and a handler can leave it", {
  withr::local_options(isomix.progress = TRUE)
  line <- suppressMessages(tryCatch(eval(endless), isomix_progress = conditionMessage))
  expect_type(line, "character")
  expect_identical(shares(suppressMessages(fit_foxes(formula = ~Season))), shares(seasonal))
})

test_that("an interrupt stops a fit, and the session goes on", {
  skip_on_os("windows")
  result <- callr::r(function(endless) {
    options(isomix.progress = TRUE)
    interrupt <- function(progress) if (grepl("%", progress$message)) tools::pskill(Sys.getpid(), tools::SIGINT)
    outcome <- tryCatch(withCallingHandlers(eval(endless), isomix_progress = interrupt), interrupt = class)
    list(outcome, isomix::isomix(isomix::foxes, isomix::fox_prey, isomix::fox_discrimination, ~Season)$converged)
  }, list(endless))
  expect_identical(result, list(c("interrupt", "condition"), TRUE))
})

test_that("CRAN's limit on cores holds unless the option is set", {
  withr::local_options(isomix.threads = NULL)
  expect_null(withr::with_envvar(c(`_R_CHECK_LIMIT_CORES_` = "false"), default_threads()))
  withr::local_envvar(`_R_CHECK_LIMIT_CORES_` = "TRUE")
  expect_identical(default_threads(), 2)
  expect_identical(withr::with_options(list(isomix.threads = 4), default_threads()), 4)
})
