test_that("a fit survives saveRDS into another session", {
  path <- withr::local_tempfile()
  saveRDS(fit_foxes(formula = ~Season), path)
  use <- function(fit) list(isomix::isomix_contrast(fit), isomix::log_lik(fit, 8), summary(update(fit, seed = 2)))
  environment(use) <- globalenv()
  expect_identical(callr::r(function(path, use) use(readRDS(path)), list(path, use)), use(seasonal))
})

test_that("a fit does not carry its caller's variables", {
  in_function <- function() {
    large <- stats::runif(1e6)
    list(fit_foxes(formula = ~Season), length(large))
  }
  expect_identical(length(serialize(in_function()[[1]], NULL)), length(serialize(seasonal, NULL)))
})

test_that("fits travel to and from socket and forked workers", {
  work <- function(seed, fit) list(isomix::isomix_contrast(fit), stats::update(fit, seed = seed))
  environment(work) <- globalenv()
  check <- function(results) {
    expect_identical(results[[1]][[1]], isomix_contrast(seasonal))
    expect_identical(as_draws(results[[2]][[2]]), as_draws(update(seasonal, seed = 2)))
  }
  cluster <- parallel::makeCluster(1)
  withr::defer(parallel::stopCluster(cluster))
  check(parallel::parLapply(cluster, 1:2, work, seasonal))
  skip_on_os("windows")
  check(parallel::mclapply(1:2, work, seasonal, mc.cores = 2))
})

test_that("a damaged fit is refused", {
  fit <- unserialize(serialize(seasonal, NULL))
  fit$bytes[100] <- xor(fit$bytes[100], as.raw(1))
  expect_error(isomix_resolve(fit), "checksum", class = "isomix_input_error")
})

test_that("a saved folder has its report and opens again", {
  folder <- isomix_save(seasonal, withr::local_tempdir())
  expect_true(all(c("fit.isomix", "report.html", "summary.csv") %in% list.files(folder)))
  opened <- isomix_open(folder)
  expect_identical(as_draws(opened), as_draws(seasonal))
  expect_error(update(opened, seed = 2), "original tables", class = "isomix_input_error")
})

test_that("the command gives identical numbers, and each opens the other's fit", {
  skip_if(Sys.getenv("ISOMIX") == "", "ISOMIX does not name the command")
  command <- function(...) {
    jsonlite::fromJSON(system2(Sys.getenv("ISOMIX"), shQuote(c(..., "--format=json")), stdout = TRUE, stderr = FALSE))
  }
  withr::local_dir(withr::local_tempdir())
  fit <- fit_foxes(formula = ~ Season + Mass + (1 | Den), seed = 7)
  numbers <- function(table) lapply(table[c("mean", "sd", "q2.5", "q97.5", "rhat", "ess_bulk")], as.double)
  expected <- numbers(summary(fit))
  formula <- "~ Season + Mass + (1 | Den)"
  answer <- command("fit", isomix_example("study"), "--formula", formula, "--seed", "7", "--out", "theirs")
  expect_identical(numbers(answer$summary), expected)
  expect_identical(numbers(answer$parameters), numbers(summary(fit, table = "parameters")))
  expect_identical(as_draws(unwarned(isomix_open("theirs"))), as_draws(fit))
  expect_identical(numbers(command("summary", isomix_save(fit, "ours"))$summary), expected)
})
