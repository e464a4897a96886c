test_that("data frames, tibbles, paths and an analysis file give the same fit", {
  analysis <- isomix_example(withr::local_tempdir())
  path <- function(name) file.path(dirname(analysis), paste0(name, ".csv"))
  expected <- shares(seasonal)
  expect_identical(shares(isomix(analysis)), expected)
  expect_identical(shares(isomix(path("mixtures"), path("sources"), path("discrimination"), "~ Season")), expected)
  expect_identical(shares(isomix(tibble::as_tibble(foxes), fox_prey, path("discrimination"), ~Season)), expected)
  expect_identical(shares(isomix(isomix_study(foxes, fox_prey, fox_discrimination), formula = ~Season)), expected)
  expect_identical(nobs(isomix(analysis, keep_mixtures = list(Den = factor("A")))), sum(foxes$Den == "A"))
})

test_that("factors keep their level order and lose unused levels", {
  mixtures <- transform(foxes, Season = factor(Season, c("winter", "spring", "summer")))
  sources <- transform(fox_prey, Source = factor(Source, c("Seal", "Lemming", "Goose")))
  result <- summary(isomix(mixtures, sources, fox_discrimination, ~Season))
  expect_identical(unique(result$Season), c(NA, "winter", "summer"))
  expect_identical(unique(result$source), levels(sources$Source))
})

test_that("NA drops one cell, and is an error in a covariate of any type", {
  mixtures <- foxes
  mixtures$d13C[2] <- NA
  path <- withr::local_tempfile(fileext = ".csv")
  write.csv(mixtures, path, row.names = FALSE)
  expect_identical(shares(fit_foxes(mixtures, ~Season)), shares(fit_foxes(path, ~Season)))
  with_gap <- replace(foxes$Season, 3, NA)
  for (column in list(with_gap, factor(with_gap), addNA(with_gap), with_gap == "winter", match(with_gap, "winter"))) {
    expect_error(fit_foxes(transform(foxes, Season = column), ~Season), "Season", class = "isomix_input_error")
  }
})

test_that("logical, date, scaled and list columns are read", {
  mixtures <- transform(foxes, Cold = Season == "winter", Day = as.Date("2020-01-01") + (Season == "winter"))
  mixtures$Scaled <- scale(foxes$Mass)
  mixtures$Notes <- as.list(foxes$Fox)
  expect_identical(unique(summary(fit_foxes(mixtures, ~Cold))$group), c("", "Cold=FALSE", "Cold=TRUE", "average"))
  expect_identical(unique(summary(fit_foxes(mixtures, by = "Day"))$group), c("Day=2020-01-01", "Day=2020-01-02"))
  expect_true("Scaled=max" %in% summary(fit_foxes(mixtures, ~ Season + Scaled))$group)
})

test_that("a matrix names its sources by its rows", {
  sources <- as.matrix(fox_prey[-1])
  rownames(sources) <- fox_prey$Source
  expect_identical(shares(isomix(foxes, sources, fox_discrimination, ~Season)), shares(seasonal))
})

test_that("priors are joined by name, from vectors, tables and matrices", {
  with_prior <- function(...) shares(fit_foxes(by = "Season", ...))
  weights <- c(Seal = 1, Lemming = 3, Goose = 2)
  expected <- with_prior(prior = weights)
  expect_identical(with_prior(prior = as.list(rev(weights))), expected)
  expect_identical(with_prior(prior = table(rep(names(weights), weights))), expected)
  expect_identical(with_prior(prior = rbind(winter = weights, summer = weights)), expected)
  expect_false(identical(with_prior(), expected))
  expect_error(with_prior(prior = c(1, 3, 2)), "for each name", class = "isomix_input_error")
  expect_error(with_prior(prior = c(weights, Seal = 2)), "`Seal` is given twice", class = "isomix_input_error")
})

test_that("names keep their letters in any declared encoding, and undeclared ones are refused", {
  mixtures <- foxes
  names(mixtures)[2] <- "Saison de l'ann\u00e9e"
  mixtures[[2]] <- iconv(sub("summer", "\u00e9t\u00e9", foxes$Season), "UTF-8", "latin1")
  mixtures[1, 2] <- "\u00e9t\u00e9"
  result <- summary(fit_foxes(mixtures, by = names(mixtures)[2]))
  expect_identical(unique(result[[names(mixtures)[2]]]), c("\u00e9t\u00e9", "winter"))
  mixtures[1, 2] <- rawToChar(as.raw(c(0xe9, 0x74)))
  expect_error(fit_foxes(mixtures), "not UTF-8", class = "isomix_input_error")
})

test_that("formulas keep their back-quotes", {
  mixtures <- stats::setNames(foxes, sub("Season", "Time of year", names(foxes)))
  expect_identical(summary(fit_foxes(mixtures, ~`Time of year`))$mean, summary(seasonal)$mean)
})

test_that("rows of one name stay together among thousands of other names", {
  mixtures <- rbind(transform(foxes[rep(1, 5000), ], Season = paste("other", 1:5000)), foxes)
  kept <- list(Season = c("summer", "winter"))
  expect_identical(shares(fit_foxes(mixtures, ~Season, keep_mixtures = kept)), shares(seasonal))
})

test_that("dates are a covariate, and come back as dates", {
  dated <- fit_foxes(transform(foxes, Date = as.Date("2020-06-01") + 7 * seq_along(Mass)), ~Date)
  expect_identical(min(summary(dated)$Date, na.rm = TRUE), as.Date("2020-06-08"))
  expect_output(print(unwarned(summary(dated))), "2020-06-08")
  start <- as.POSIXct("2020-06-01 06:00", tz = "UTC")
  timed <- fit_foxes(transform(foxes, Time = start + 3600 * seq_along(Mass)), ~Time)
  expect_equal(min(summary(timed)$Time, na.rm = TRUE), start + 3600)
})

test_that("rows are picked by comparison or by their number in the data frame", {
  expect_identical(nobs(fit_foxes(keep_mixtures = ~ Mass < 3.4)), sum(foxes$Mass < 3.4))
  expect_identical(shares(fit_foxes(drop_mixtures = c(3, 20))), shares(fit_foxes(foxes[-c(3, 20), ])))
})

test_that("the baseline of the mixsiar preset is a factor's first level", {
  mixtures <- transform(foxes, Season = factor(Season, c("winter", "summer")))
  expect_match(isomix_notes(fit_foxes(mixtures, ~Season, preset = "mixsiar"))$text, "baseline winter", all = FALSE)
})

test_that("several columns part the fits, and any column colours the isospace", {
  expect_identical(shares(fit_foxes(foxes[1:4, ], by = c("Season", "Den")))$group[1], "Season=summer/Den=A")
  for (column in c("Den", "Mass")) expect_s3_class(isomix_plot(one_diet, "isospace", colour_by = column), "ggplot")
})

test_that("strptime's dates are dates, and durations are days", {
  mixtures <- foxes
  mixtures$Date <- strptime(format(as.Date("2020-06-01") + 7 * seq_along(foxes$Mass)), "%F", tz = "UTC")
  mixtures$Elapsed <- as.difftime(12 * seq_along(foxes$Mass), units = "hours")
  expect_identical(min(summary(fit_foxes(mixtures, ~Date))$Date, na.rm = TRUE), as.Date("2020-06-08"))
  expect_identical(min(summary(fit_foxes(mixtures, ~Elapsed))$Elapsed, na.rm = TRUE), 0.5)
})

test_that("a remedy can be pasted, and a warning is raised once", {
  slipped <- transform(fox_prey, Meand13C = replace(Meand13C, 3, 18.4))
  remedy <- utils::tail(tryCatch(isomix(foxes, slipped), error = identity)$problems$remedy, 1)
  fit <- suppressWarnings(eval(str2lang(sprintf("isomix(foxes, slipped, %s)", remedy))))
  expect_true("no_discrimination" %in% isomix_notes(fit)$code)
  expect_no_warning(summary(fit, interval = 0.5))
})
