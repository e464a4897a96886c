# A figure's panels, axes and theme.

# ggplot2 has one set of breaks for all facets. Where panels name the same places differently, each is moved to a
# stretch of the axis of its own.
separate_named_axes <- function(panels, ticks) {
  for (axis in c("x", "y")) {
    places <- unique(ticks[ticks$axis == axis, c("at", "label")])
    stretch <- 2 * diff(range(panels[paste0(axis, c("_min", "_max"))]))
    panels[[paste0(axis, "_offset")]] <- if (anyDuplicated(places$at) > 0) panels$panel * stretch else 0
  }
  panels
}

draw_panels <- function(figure, panels, ticks) {
  limits <- function(axis) unlist(panels[paste0(axis, c("_min", "_max"))] + panels[[paste0(axis, "_offset")]])
  corners <- data.frame(panels[c("panel", "row", "column")], x = limits("x"), y = limits("y"), row.names = NULL)
  free <- vapply(c("x", "y"), function(axis) length(unique(limits(axis))) > 2, TRUE)
  title <- function(label) if (nzchar(label) && !figure$matrix) typeset(label)
  list(
    ggplot2::geom_blank(ggplot2::aes(.data$x, .data$y), corners),
    axis_scale(ggplot2::scale_x_continuous, "x", panels, ticks),
    axis_scale(ggplot2::scale_y_continuous, "y", panels, ticks),
    ggplot2::labs(x = title(figure$x_label), y = title(figure$y_label)),
    figure_theme(),
    if (figure$matrix) panel_matrix(panels) else panel_flow(panels, figure$columns, free)
  )
}

axis_scale <- function(scale, axis, panels, ticks) {
  if (!all(panels[[paste0(axis, "_named")]])) {
    shortest <- function(breaks) format(breaks, drop0trailing = TRUE, trim = TRUE, scientific = FALSE, digits = 12)
    return(scale(expand = c(0, 0), n.breaks = if (nrow(panels) > 1) 4, labels = shortest))
  }
  ticks <- ticks[ticks$axis == axis, ]
  at <- ticks$at + panels[[paste0(axis, "_offset")]][ticks$panel]
  first <- !duplicated(at)
  if (length(at) == 0) {
    return(scale(expand = c(0, 0), breaks = NULL))
  }
  scale(expand = c(0, 0), breaks = at[first], labels = wrap_labels(ticks$label[first], 40))
}

panel_flow <- function(panels, columns, free) {
  if (all(panels$heading == "") && nrow(panels) == 1) {
    return(NULL)
  }
  scales <- c("fixed", "free_x", "free_y", "free")[1 + free[["x"]] + 2 * free[["y"]]]
  labeller <- strip_labeller(list(panel = wrap_labels(panels$heading, 90 / columns)))
  ggplot2::facet_wrap("panel", ncol = columns, scales = scales, labeller = labeller)
}

# The strips stand in for the axis titles, and each panel's remark gets room above its marks.
panel_matrix <- function(panels) {
  along <- function(position, label) replace(character(max(position)), position, wrap_labels(label, 22))
  labels <- list(row = along(panels$row, panels$y_label), column = along(panels$column, panels$x_label))
  remarks <- panels[nzchar(panels$remark), ]
  remarks$y <- remarks$y_max + 0.16 * (remarks$y_max - remarks$y_min)
  list(
    ggplot2::facet_grid(row ~ column, scales = "free", switch = "both", labeller = strip_labeller(labels)),
    ggplot2::geom_text(
      ggplot2::aes(.data$x_max, .data$y, label = .data$remark), remarks,
      hjust = 1.1, vjust = 1.2, size = 7 / points_per_mm
    ),
    ggplot2::geom_rect(
      ggplot2::aes(xmin = -Inf, xmax = Inf, ymin = -Inf, ymax = Inf), panels,
      fill = NA, colour = "grey60", linewidth = 0.3
    ),
    ggplot2::theme(strip.placement = "outside", axis.line = ggplot2::element_blank())
  )
}

strip_labeller <- function(labels) {
  function(facets) Map(function(position, name) lapply(labels[[name]][position], typeset), facets, names(facets))
}

wrap_labels <- function(labels, width) {
  vapply(strsplit(labels, "\n", fixed = TRUE), function(lines) paste(strwrap(lines, width), collapse = "\n"), "")
}

# Deltas and raised digits as plotmath, which every device can draw. The rest stays a string, so it is never parsed.
typeset <- function(label) {
  raised <- "\u2070\u00b9\u00b2\u00b3\u2074\u2075\u2076\u2077\u2078\u2079"
  if (!grepl(sprintf("[%s]", raised), label) || grepl("\n", label, fixed = TRUE)) {
    return(label)
  }
  pieces <- regmatches(label, gregexpr(sprintf("\u03b4|[%1$s]+|[^\u03b4%1$s]+", raised), label))[[1]]
  as_math <- function(piece) {
    digits <- chartr(raised, "0123456789", piece)
    if (piece == "\u03b4") quote(delta) else if (digits != piece) call("^", "", digits) else piece
  }
  as.call(c(quote(paste), lapply(pieces, as_math)))
}

figure_theme <- function() {
  ggplot2::theme_classic(base_size = 9) +
    ggplot2::theme(
      axis.text = ggplot2::element_text(colour = "grey15"),
      strip.background = ggplot2::element_blank(),
      strip.text = ggplot2::element_text(size = ggplot2::rel(0.9)),
      panel.spacing = grid::unit(5, "mm"),
      legend.key.size = grid::unit(4.5, "mm"),
      legend.title = ggplot2::element_text(size = ggplot2::rel(0.8)),
      plot.margin = ggplot2::margin(6, 8, 6, 6)
    )
}
