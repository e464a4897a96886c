#' Figures as ggplot objects
#'
#' A source has the same colour and shape in every figure. Restyle one as any other ggplot: add a theme, labels or a
#' `scale_colour_*()`, whose values are the names in the legend.
#'
#' @param x,object A fit. `isospace` and `plan` also take an [isomix_study()] or the path of an `analysis.toml`.
#' @param figure The name of one of the figures below.
#' @param ... The figure's options. Those that it shares with [summary()][summary.isomix_fit],
#'   [isomix_sensitivity()] or [isomix_plan()] mean the same. `sources` and `tracers` name those to show, `along` the
#'   covariate, and `colour_by` the column whose levels get their own symbols.
#' @eval figures_help()
#' @return A ggplot object. Its attribute `figure` has a `title`, a `caption` that says how to read it, and the `width`
#'   and `height` in millimetres that suit it. Save a PDF with `device = cairo_pdf`, because R's default device lacks
#'   the per mil sign.
#' @examples
#' fit <- isomix(foxes, fox_prey, fox_discrimination, formula = ~ Season + Mass)
#' plot(fit)
#' plot(fit, "intervals", groups = "Season") + ggplot2::theme_minimal()
#'
#' figure <- plot(fit, "covariate")
#' attr(figure, "figure")$caption
#' @export
isomix_plot <- function(x, figure, ...) {
  options <- list(...)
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
  figure <- tables$figure
  panels <- separate_named_axes(tables$panels, tables$ticks)
  series <- name_series(tables$series)
  layers <- lapply(split(tables$layers, seq_len(nrow(tables$layers))), function(layer) {
    draw_layer(layer, place_marks(tables[[layer$layer]], panels, series))
  })
  plot <- ggplot2::ggplot() +
    unname(layers) +
    draw_panels(figure, panels, tables$ticks) +
    draw_legend(series, place_marks(data.frame(panel = 1, series = series$series), panels, series)) +
    ggplot2::labs(alt = figure$caption)
  structure(plot, figure = as.list(figure[c("title", "caption", "width", "height")]))
}
