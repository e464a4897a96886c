geoms <- function(plot) vapply(plot$layers, function(layer) class(layer$geom)[1], "")

test_that("every figure of the library is a ggplot that draws", {
  withr::local_png(withr::local_tempfile())
  fit <- fit_foxes(formula = ~ Season + Mass)
  options <- list(sum = list(combine = "Goose+Seal"), plan = list(studies = 4), sensitivity = list(vary = "prior"))
  for (name in call_library("catalogue")$figures$name) {
    figure <- suppressMessages(do.call(plot, c(list(fit, name), options[[name]])))
    expect_s3_class(figure, "ggplot")
    expect_silent(print(figure))
    expect_gt(attr(figure, "figure")$height, 0)
  }
})

test_that("a study's isospace shows its mixtures where they are", {
  figure <- plot(isomix_study(foxes, fox_prey, fox_discrimination))
  points <- lapply(which(geoms(figure) == "GeomPoint"), ggplot2::layer_data, plot = figure)
  expect_true(any(vapply(points, function(layer) setequal(layer$x, foxes$d13C) && setequal(layer$y, foxes$d15N), TRUE)))
})

test_that("one colour scale restyles lines and fills", {
  scale <- ggplot2::scale_colour_manual(values = c(Seal = "#FF0000"), na.value = "black")
  figure <- suppressMessages(plot(one_diet) + scale)
  fills <- unlist(lapply(seq_along(figure$layers), function(index) ggplot2::layer_data(figure, index)$fill))
  expect_setequal(substr(stats::na.omit(fills), 1, 7), c("#FF0000", "#000000"))
  withr::local_png(withr::local_tempfile())
  expect_silent(print(figure))
})

test_that("figures take sums as summary does", {
  expect_identical(
    ggplot2::layer_data(plot(one_diet, "sum", combine = list(land = c("Lemming", "Goose")))),
    ggplot2::layer_data(plot(one_diet, "sum", combine = "land=Lemming+Goose"))
  )
})

test_that("labels are typeset, and never run as code", {
  expect_identical(typeset("\u03b4\u00b9\u00b3C"), quote(paste(delta, ""^"13", "C")))
  expect_identical(typeset("\u00b2stop('x')"), quote(paste(""^"2", "stop('x')")))
  expect_identical(typeset("a^b"), "a^b")
})
