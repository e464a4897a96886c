# A figure's panels, axes and theme.

draw_panels <- function(figure) {
  overview <- figure$figure
  title <- function(label) if (nzchar(label) && !overview$matrix) typeset(label)
  list(
    lapply(c("x", "y"), axis_room, figure),
    lapply(c("x", "y"), axis_scale, figure),
    ggplot2::labs(x = title(overview$x_label), y = title(overview$y_label)),
    figure_theme(),
    if (overview$matrix) panel_matrix(figure) else panel_flow(figure)
  )
}

axis_limits <- function(axis, figure) figure$panels[paste0(axis, c("_min", "_max"))]

is_free <- function(axis, figure) nrow(unique(axis_limits(axis, figure))) > 1

# Stretches an axis to the library's limits, less the margin that ggplot2 adds. A discrete one has all levels, in order.
axis_room <- function(axis, figure) {
  if (is_discrete(figure, axis)) {
    name <- figure$figure[[paste0(axis, "_variable")]]
    levels <- figure$levels[[name]]
    rows <- if (!all(levels %in% figure$data[[name]])) list2DF(stats::setNames(list(factor(levels, levels)), name))
    mapping <- as_aes(stats::setNames(list(column_call(name, figure$data, axis)), axis))
    return(ggplot2::geom_blank(mapping, rows, inherit.aes = FALSE))
  }
  limits <- axis_limits(axis, figure)
  margin <- (limits[[2]] - limits[[1]]) / 22
  room <- data.frame(limit = as_axis(c(limits[[1]] + margin, limits[[2]] - margin), axis, figure))
  room <- if (is_free(axis, figure)) cbind(room, figure$panel_data, row.names = NULL) else unique(room)
  ggplot2::geom_blank(as_aes(stats::setNames(list(quote(limit)), axis)), room, inherit.aes = FALSE)
}

axis_scale <- function(axis, figure) {
  scale <- function(kind, ...) getExportedValue("ggplot2", paste("scale", axis, kind, sep = "_"))(...)
  ticks <- unique(figure$ticks[figure$ticks$axis == axis, c("at", "label")])
  shortest <- function(breaks) format(breaks, drop0trailing = TRUE, trim = TRUE, scientific = FALSE, digits = 12)
  switch(figure$panels[[paste0(axis, "_scale")]][1],
    discrete = scale("discrete", labels = function(labels) wrap_labels(labels, 40)),
    number = if (figure$panels[[paste0(axis, "_named")]][1]) {
      scale("continuous", breaks = ticks$at, labels = ticks$label)
    } else if (nrow(figure$panels) > 1) {
      scale("continuous", n.breaks = 4, labels = shortest)
    } else {
      scale("continuous", breaks = pretty, labels = shortest)
    }
  )
}

panel_flow <- function(figure) {
  if (all(figure$panels$heading == "") && nrow(figure$panels) == 1) {
    return(NULL)
  }
  columns <- figure$figure$columns
  facets <- if (ncol(figure$facets) > 0) lapply(names(figure$facets), as.name) else list(pair = "")
  ggplot2::facet_wrap(
    do.call(ggplot2::vars, facets, envir = topenv()),
    ncol = columns, labeller = strip_labeller(figure$facets, wrap_labels(figure$panels$heading, 90 / columns)),
    scales = c("fixed", "free_x", "free_y", "free")[1 + is_free("x", figure) + 2 * is_free("y", figure)]
  )
}

# Each panel's heading, or its values if the user has changed them.
strip_labeller <- function(facets, headings) {
  spell <- function(values) do.call(paste, c(unname(values), sep = ", "))
  force(headings)
  function(values) {
    found <- if (ncol(facets) > 0) headings[match(spell(values), spell(facets))] else headings
    list(lapply(ifelse(is.na(found), spell(values), found), typeset))
  }
}

# The strips stand in for the axis titles, and each panel's remark gets room above its marks.
#' @importFrom ggplot2 .data
panel_matrix <- function(figure) {
  panels <- cbind(figure$panels, figure$panel_data)
  remarks <- panels[nzchar(panels$remark), ]
  remarks$y <- remarks$y_max + 0.12 * (remarks$y_max - remarks$y_min)
  labeller <- function(values) lapply(values, function(labels) lapply(wrap_labels(as.character(labels), 22), typeset))
  list(
    ggplot2::facet_grid(down ~ across, scales = "free", switch = "both", labeller = labeller),
    ggplot2::geom_text(
      ggplot2::aes(.data$x_max, .data$y, label = .data$remark), remarks,
      hjust = 1, vjust = 1, size = 7 / points_per_mm, inherit.aes = FALSE
    ),
    ggplot2::geom_rect(
      ggplot2::aes(xmin = -.data$edge, xmax = .data$edge, ymin = -.data$edge, ymax = .data$edge),
      cbind(panels, edge = Inf),
      fill = NA, colour = "grey60", linewidth = 0.3, inherit.aes = FALSE
    ),
    ggplot2::theme(strip.placement = "outside", axis.line = ggplot2::element_blank())
  )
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
