# A figure's marks. Sources, chains and levels are mapped to scales. Halos, priors and the like have a fixed look, so
# that no scale of the user's changes them.

# ggplot2's sizes are in millimetres, and R draws lines and symbols at three quarters of theirs.
points_per_mm <- 72.27 / 25.4
drawn_size <- function(points) points / points_per_mm / 0.75

is_area <- function(layer) layer$geom %in% c("polygon", "ribbon", "rect")

# One ggplot2 layer, or one for each fixed look.
draw_layer <- function(layer, figure) {
  first <- figure$series[layer$series[1], ]
  if (nzchar(first$variable)) {
    return(build_layer(layer, if (!layer$main) layer$data, mapped_look(layer, first, figure), figure))
  }
  lapply(unique(layer$series), function(index) {
    data <- if (!layer$main) layer$data[layer$series == index, , drop = FALSE]
    build_layer(layer, data, fixed_look(layer, figure$series[index, ]), figure)
  })
}

fixed_look <- function(layer, series) {
  params <- switch(layer$geom,
    point = list(colour = series$colour, fill = series$colour, shape = series$pch),
    line = ,
    segment = list(colour = series$colour, linetype = series$linetype),
    text = list(colour = series$colour),
    list(fill = series$colour)
  )
  list(params = params, in_legend = FALSE)
}

mapped_look <- function(layer, series, figure) {
  role <- figure$roles[[series$variable]]
  aesthetics <- switch(role,
    area = "fill",
    second = c("fill", "symbol"),
    first = c("colour", if (is_area(layer)) "fill", if (layer$geom == "point") "shape")
  )
  mapping <- sapply(aesthetics, function(aesthetic) as.name(series$variable), simplify = FALSE)
  is_line <- layer$geom %in% c("line", "segment")
  in_legend <- if (series$key == "none") series$variable %in% names(figure$facets) else !is_line || series$key == "line"
  list(mapping = mapping, in_legend = in_legend, unless_faceted = if (series$key == "none") series$variable)
}

build_layer <- function(layer, data, look, figure) {
  # Rows of estimates step aside for each other when the user puts several panels into one.
  is_dodged <- layer$main && is_discrete(figure, "y") && length(layer$shifts) == 0
  form <- layer_form(layer, is_dodged)
  columns <- Map(column_call, layer$columns[form$places], list(layer$data), form$places)
  shifted <- form$places[form$places %in% names(layer$shifts)]
  mapping <- c(
    stats::setNames(columns, names(form$places)),
    stats::setNames(lapply(layer$shifts[shifted], as.name), sprintf("shift_%s", names(shifted))),
    if (layer$geom == "text") list(label = quote(label)),
    if (!is.null(layer$data[["path"]])) list(group = quote(path)),
    if (is_dodged) list(group = dodging_order(names(figure$facets))),
    look$mapping
  )
  position <- if (is_dodged) ggplot2::position_dodge(0.7) else if (length(shifted) > 0) position_shift() else "identity"
  geom <- one_coloured(form$geom, "symbol" %in% names(mapping))
  built <- ggplot2::layer(
    geom = geom, stat = "identity", position = position, data = data, mapping = as_aes(mapping),
    params = c(form$params, look$params, list(alpha = layer$opacity, na.rm = TRUE)),
    inherit.aes = FALSE, check.aes = FALSE, show.legend = if (look$in_legend) NA else FALSE
  )
  if (look$in_legend && !is.null(look$unless_faceted)) legend_unless_faceted(built, look$unless_faceted) else built
}

as_aes <- function(mapping) do.call(ggplot2::aes, mapping, envir = topenv())

dodging_order <- function(columns) {
  if (length(columns) == 0) 1 else bquote(-as.integer(interaction(..(lapply(columns, as.name)))), splice = TRUE)
}

# The geom, the place that each of its aesthetics takes, and its sizes.
layer_form <- function(layer, is_dodged) {
  size <- drawn_size(layer$size)
  form <- function(geom, places, ...) list(geom = geom, places = places, params = list(...))
  at <- c(x = "x", y = "y")
  switch(if (is_dodged && layer$geom == "segment") "range" else layer$geom,
    point = form(ggplot2::GeomPoint, at, size = size * 0.85, stroke = 0.4),
    line = form(ggplot2::GeomPath, at, linewidth = size),
    segment = form(ggplot2::GeomSegment, c(at, xend = "xend", yend = "yend"), linewidth = size),
    range = form(ggplot2::GeomLinerange, c(xmin = "x", xmax = "xend", y = "y"), linewidth = size, orientation = "y"),
    polygon = form(ggplot2::GeomPolygon, at, linetype = "blank"),
    ribbon = form(ggplot2::GeomRibbon, c(x = "x", ymin = "y", ymax = "yend"), linetype = "blank", orientation = "x"),
    rect = form(ggplot2::GeomRect, c(xmin = "x", xmax = "xend", ymin = "y", ymax = "yend"), linetype = "blank"),
    text = form(ggplot2::GeomText, at, size = layer$size / points_per_mm)
  )
}

# A geom that is filled with its colour unless a fill is given, so that one colour scale restyles everything. With
# `is_second`, it takes its colour from `fill` and its shape from `symbol`, which gives it a legend of its own.
one_coloured <- function(geom, is_second) {
  defaults <- geom$default_aes
  defaults[c("fill", "symbol")] <- list(NA, 1)
  force(is_second)
  ggplot2::ggproto(NULL, geom, default_aes = defaults, use_defaults = function(self, data, ...) {
    data <- ggplot2::ggproto_parent(geom, self)$use_defaults(data, ...)
    if (is_second) {
      data[c("colour", "shape")] <- data[c("fill", "symbol")]
    } else {
      data$fill <- ifelse(is.na(data$fill), data$colour, data$fill)
    }
    data
  })
}

# Moves marks from their level of a discrete axis, as ridges and bars need.
position_shift <- function() {
  ggplot2::ggproto(NULL, ggplot2::PositionIdentity, compute_layer = function(data, params, layout) {
    for (shift in grep("^shift_", names(data), value = TRUE)) {
      place <- sub("shift_", "", shift, fixed = TRUE)
      data[[place]] <- data[[place]] + data[[shift]]
      # The user's limits can leave a level out.
      data <- data[!is.na(data[[place]]), , drop = FALSE]
    }
    data
  })
}
