test_that("posterior summarises the draws as the library does", {
  theirs <- posterior::summarise_draws(as_draws(seasonal, variable = "share"), "mean", "rhat", "ess_bulk")
  expect_equal(lapply(theirs[-1], as.double), as.list(summary(seasonal)[names(theirs)[-1]]), tolerance = 1e-6)
  expect_true("share[Season=winter,Seal]" %in% theirs$variable)
  for (convert in list(as_draws_df, as_draws_list, as_draws_matrix, as_draws_rvars)) {
    expect_identical(posterior::nchains(convert(seasonal)), 4L)
  }
  expect_equal(mean(as_draws_rvars(seasonal)$share["Season=winter", "Seal"])[[1]], summary(seasonal)$mean[9])
})

test_that("the log-likelihood is that of the same draws", {
  fit <- unwarned(isomix(foxes, fox_prey[-6], c(d13C = 1, d15N = 3), tracers = "d13C", error = "process"))
  diets <- unclass(as_draws_matrix(fit, variable = "share"))
  expected <- dnorm(foxes$d13C[5], diets %*% fox_prey$Meand13C + 1, sqrt(diets^2 %*% fox_prey$SDd13C^2), log = TRUE)
  expect_equal(log_lik(fit)[, 5], c(expected))
})

test_that("predictive draws are by draw, mixture and tracer", {
  replicates <- posterior_predict(seasonal, ndraws = 200)
  expect_identical(dim(replicates), c(200L, 36L, 2L))
  winter <- foxes$Season == "winter"
  expect_equal(mean(replicates[, winter, "d15N"]), mean(foxes$d15N[winter]), tolerance = 0.03)
})

test_that("loo agrees with the library's comparison", {
  # Fox 28 sways the fit, so its Pareto k is near the limit, and loo rightly warns with some seeds.
  loo <- function(...) {
    withCallingHandlers(loo::loo(...), warning = function(warning) {
      if (grepl("Pareto k", conditionMessage(warning))) invokeRestart("muffleWarning")
    })
  }
  result <- loo(seasonal)
  expect_s3_class(result, "psis_loo")
  # loo never refits, whatever that k is.
  own <- unwarned(isomix_compare(seasonal, refits = 0))
  expect_equal(result$estimates["elpd_loo", "Estimate"], own$elpd, tolerance = 0.005)
  expect_identical(rownames(loo(one_diet, seasonal)), c("seasonal", "one_diet"))
})

test_that("rvars keep source names with commas or digits", {
  for (names in list(c("Lemming, brown", "Goose", "Seal [ringed]"), c("30", "2", "1"))) {
    fit <- unwarned(isomix(foxes, transform(fox_prey, Source = names), c(d13C = 0.6, d15N = 2.8)))
    means <- mean(as_draws_rvars(fit, variable = "share")$share)
    expect_equal(means[names], setNames(summary(fit)$mean, summary(fit)$source)[names])
  }
})
