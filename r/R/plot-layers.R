# A figure's marks and its legend. Colour is the one scale that the series have, so that replacing it restyles all.

# ggplot2's sizes are in millimetres, and R draws lines and symbols at three quarters of theirs.
points_per_mm <- 72.27 / 25.4
drawn_size <- function(points) points / points_per_mm / 0.75

# Series of one name and colour share a level of the colour scale.
name_series <- function(series) {
  look <- paste(series$name, series$colour)
  first <- which(!duplicated(look))
  first <- first[order(!look[first] %in% look[series$key != "none"])]
  levels <- make.unique(series$name[first], " ")
  series$level <- factor(levels[match(look, look[first])], levels)
  series
}

place_marks <- function(marks, panels, series) {
  for (column in intersect(c("x", "xend", "y", "yend"), names(marks))) {
    marks[[column]] <- marks[[column]] + panels[[paste0(substr(column, 1, 1), "_offset")]][marks$panel]
  }
  marks[c("series", "pch", "linetype")] <- series[marks$series, c("level", "pch", "linetype")]
  marks[c("row", "column")] <- panels[marks$panel, c("row", "column")]
  marks
}

#' @importFrom ggplot2 .data
draw_layer <- function(layer, marks) {
  columns <- function(...) lapply(list(...), as.name)
  filled <- function(opacity) list(fill = bquote(ggplot2::after_scale(ggplot2::alpha(colour, .(opacity)))))
  draw <- function(geom, mapping, ...) {
    mapping <- do.call(ggplot2::aes, c(columns(colour = "series"), mapping))
    geom(mapping = mapping, data = marks, alpha = layer$opacity, show.legend = FALSE, ...)
  }
  at <- columns(x = "x", y = "y")
  size <- drawn_size(layer$size)
  fill <- filled(layer$opacity)
  switch(layer$geom,
    point = draw(ggplot2::geom_point, c(at, columns(shape = "pch"), fill), size = size * 0.85, stroke = 0.4),
    line = draw(ggplot2::geom_path, c(at, columns(group = "path", linetype = "linetype")), linewidth = size),
    segment = draw(
      ggplot2::geom_segment, c(at, columns(xend = "xend", yend = "yend", linetype = "linetype")),
      linewidth = size
    ),
    polygon = draw(ggplot2::geom_polygon, c(at, columns(group = "path"), fill), linetype = "blank"),
    ribbon = draw(
      ggplot2::geom_ribbon, c(columns(x = "x", ymin = "y", ymax = "yend", group = "path"), fill),
      linetype = "blank"
    ),
    rect = draw(
      ggplot2::geom_rect, c(columns(xmin = "x", xmax = "xend", ymin = "y", ymax = "yend"), fill),
      linetype = "blank"
    ),
    text = draw(ggplot2::geom_text, c(at, columns(label = "label")), size = layer$size / points_per_mm)
  )
}

# One layer with no marks draws every key, each in its own way.
draw_legend <- function(series, marks) {
  entries <- legend_entries(series)
  colours <- stats::setNames(series$colour, series$level)[!duplicated(series$level)]
  headings <- setdiff(entries$level, names(colours))
  looks <- list(key = entries$key, shape = entries$pch, linetype = entries$linetype)
  list(
    ggplot2::geom_point(
      ggplot2::aes(NA_real_, NA_real_, colour = .data$series), marks,
      na.rm = TRUE, key_glyph = draw_key, show.legend = nrow(entries) > 0
    ),
    ggplot2::scale_colour_manual(
      values = c(colours, stats::setNames(rep("transparent", length(headings)), headings)),
      limits = c(names(colours), headings), breaks = entries$level, labels = entries$name,
      guide = if (nrow(entries) > 0) ggplot2::guide_legend(override.aes = looks) else "none"
    ),
    ggplot2::scale_shape_identity(),
    ggplot2::scale_linetype_identity(),
    ggplot2::labs(colour = attr(entries, "title"))
  )
}

# A legend has one title, so the headings after the first stand among its entries, with no key.
legend_entries <- function(series) {
  keyed <- series[series$key != "none", ]
  keyed <- keyed[!duplicated(keyed$level), ]
  keyed$level <- as.character(keyed$level)
  keyed$heading <- sub("(.)$", "\\1:", keyed$heading)
  sections <- unname(split(keyed, factor(keyed$heading, unique(keyed$heading))))
  headed <- Map(function(section, index) {
    heading <- section[1, ]
    heading[c("level", "name", "key")] <- list(paste("heading", index), heading$heading, "none")
    rbind(if (index > 1) heading, section)
  }, sections, seq_along(sections))
  title <- if (nrow(keyed) > 0 && nzchar(keyed$heading[1])) keyed$heading[1]
  structure(do.call(rbind, c(list(keyed[0, ]), headed)), title = title)
}

draw_key <- function(data, params, size) {
  data[c("fill", "linewidth")] <- list(data$colour, 0.6)
  switch(data[["key"]] %||% "point",
    point = ggplot2::draw_key_point(data, params, size),
    line = ggplot2::draw_key_path(data, params, size),
    area = grid::rectGrob(width = 0.8, height = 0.6, gp = grid::gpar(col = NA, fill = data$colour, alpha = 0.6)),
    grid::nullGrob()
  )
}
