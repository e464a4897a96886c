#' Figures as ggplot objects
#'
#' A source has the same colour and shape in every figure. A plot's `data` are tidy, with `source`, `group` and your
#' own columns as factors, so it can be edited as any other ggplot.
#'
#' @section Editing:
#' * `facet_wrap(~Region)` takes any column of `data`. Intervals that then share a row step aside, and get a legend.
#' * `scale_y_discrete()` reorders, drops or renames rows.
#' * `scale_colour_*()` restyles the sources, and `scale_fill_*()` only their areas. `"stacked"` and `"plan"` have only
#'   areas, so they take a fill scale. In `"isospace"`, the mixtures' groups do.
#' * Halos, priors and true values keep their look under any scale.
#'
#' The options `colours`, `labels` and `order` do the same for every figure, and keep colours and shapes in one legend.
#'
#' @param x,object A fit. `isospace`, `sources`, `plan` and `validate` also take an [isomix_study()] or the path of an
#'   `analysis.toml`.
#' @param figure The name of one of the figures below.
#' @param ... The figure's options. Those that it shares with [summary()][summary.isomix_fit],
#'   [isomix_sensitivity()] or [isomix_plan()] mean the same. `sources` and `tracers` name those to show, `along` the
#'   covariate or factor, and `colour_by` the column whose levels get their own symbols. `colours` and `labels` are
#'   named vectors, and `order` names the sources and levels to put first.
#' @eval figures_help()
#' @return A ggplot object. Its attribute `figure` has a `title`, a `caption` that says how to read it, and the `width`
#'   and `height` in millimetres that suit it. Save a PDF with `device = cairo_pdf`, because R's default device lacks
#'   the per mil sign.
#' @examples
#' fit <- isomix(foxes, fox_prey, fox_discrimination, formula = ~ Season + Mass)
#' plot(fit)
#' plot(fit, "intervals", groups = "Season") + ggplot2::theme_minimal()
#' plot(fit, "intervals", groups = "Season") + ggplot2::facet_wrap(~Season, scales = "free_y")
#' plot(
#'   fit, "stacked",
#'   colours = c(Seal = "grey40"), labels = c(Mass = "Mass (kg)", share = "Share of the diet")
#' )
#'
#' figure <- plot(fit, "covariate")
#' attr(figure, "figure")$caption
#' @export
isomix_plot <- function(x, figure, ...) {
  options <- list(...)
  options[["colours"]] <- as_hex(options[["colours"]])
  answer <- plain_answer(call_on_subject("figure", figure, as_subject(x, "data"), options))
  raise_warnings(answer$notes)
  for (text in answer$notes$text[answer$notes$kind != "warning"]) message(text)
  draw_figure(answer$tables)
}

#' @rdname isomix_plot
#' @export
plot.isomix_fit <- function(x, figure = "densities", ...) isomix_plot(x, figure, ...)

#' @rdname isomix_plot
#' @export
plot.isomix_study <- function(x, figure = "isospace", ...) isomix_plot(x, figure, ...)

#' @rdname isomix_plot
#' @importFrom ggplot2 autoplot
#' @export
autoplot.isomix_fit <- function(object, ...) plot(object, ...)

#' @rdname isomix_plot
#' @importFrom ggplot2 autoplot
#' @export
autoplot.isomix_study <- function(object, ...) plot(object, ...)

draw_figure <- function(tables) {
  figure <- tidy_figure(tables)
  figure$roles <- series_roles(figure)
  plot <- ggplot2::ggplot(figure$data) +
    draw_panels(figure) +
    lapply(figure$layers, draw_layer, figure) +
    draw_legends(figure) +
    ggplot2::labs(alt = tables$figure$caption)
  structure(plot, figure = as.list(tables$figure[c("title", "caption", "width", "height")]))
}

# R's names for colours, such as "grey40", as digits. The library refuses what R cannot read either.
as_hex <- function(colours) {
  if (is.list(colours)) colours <- unlist(colours)
  known <- is.character(colours) & grepl("^#[[:xdigit:]]{8}$", colours) | colours %in% grDevices::colors()
  if (any(known)) colours[known] <- grDevices::rgb(t(grDevices::col2rgb(colours[known])), maxColorValue = 255)
  colours
}
