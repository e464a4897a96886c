# A figure's scales of colour and shape, and their legends.

# The first column that series stand for has `colour` and `shape`, or `fill` if it has only areas. A second one, as the
# mixtures' groups are beside the sources, has `fill` and `symbol`.
series_roles <- function(figure) {
  variables <- setdiff(figure$series$variable, "")
  has_only_areas <- function(variable) all(vapply(layers_of(variable, figure), is_area, TRUE))
  roles <- ifelse(vapply(variables, has_only_areas, TRUE), "area", c("first", "second")[seq_along(variables)])
  stats::setNames(as.list(roles), variables)
}

layers_of <- function(variable, figure) {
  Filter(function(layer) variable %in% figure$series$variable[layer$series], figure$layers)
}

draw_legends <- function(figure) {
  leaves_fill <- all(figure$roles == "first")
  list(lapply(names(figure$roles), series_scales, figure), if (leaves_fill) no_fill(), fixed_legend(figure))
}

series_scales <- function(variable, figure) {
  series <- figure$series[figure$series$variable == variable, ]
  role <- figure$roles[[variable]]
  layers <- layers_of(variable, figure)
  shape <- if ("point" %in% vapply(layers, `[[`, "", "geom")) "shape"
  looks <- list(colour = series$colour, fill = series$colour, shape = series$pch, symbol = series$pch)
  aesthetics <- list(first = c("colour", shape), second = c("fill", "symbol"), area = "fill")[[role]]
  scale <- function(aesthetic) {
    ggplot2::scale_discrete_manual(aesthetic, values = stats::setNames(looks[[aesthetic]], series$name))
  }
  title <- if (nzchar(series$heading[1])) series$heading[1]
  titled <- union(aesthetics, if (any(vapply(layers, is_area, TRUE))) "fill")
  list(lapply(aesthetics, scale), do.call(ggplot2::labs, stats::setNames(rep(list(title), length(titled)), titled)))
}

no_fill <- function() {
  scale <- ggplot2::scale_fill_manual(values = character(), na.value = NA, guide = "none")
  ggplot2::ggproto(NULL, scale, map = function(x, ...) rep(NA, length(x)))
}

# The keys of the fixed looks, on a scale of their own that belongs to a layer with no marks.
fixed_legend <- function(figure) {
  series <- figure$series[figure$series$variable == "" & figure$series$key != "none", ]
  if (nrow(series) == 0) {
    return(NULL)
  }
  opacity <- function(index) Find(function(layer) index %in% layer$series, figure$layers)$opacity
  series$opacity <- vapply(series$series, opacity, 0)
  geom <- ggplot2::ggproto(
    NULL, ggplot2::GeomBlank,
    default_aes = ggplot2::aes(look = 1), draw_key = function(data, params, size) draw_key(series[data$look, ])
  )
  list(
    ggplot2::layer(
      geom = geom, stat = "identity", position = "identity", inherit.aes = FALSE, show.legend = NA,
      data = data.frame(look = factor(series$name, series$name)), mapping = as_aes(list(look = quote(look)))
    ),
    ggplot2::scale_discrete_manual(
      "look",
      name = NULL, values = seq_len(nrow(series)), labels = function(names) wrap_labels(names, 26),
      guide = ggplot2::guide_legend(order = 98)
    )
  )
}

draw_key <- function(series) {
  paint <- grid::gpar(col = series$colour, fill = series$colour, alpha = series$opacity)
  switch(series$key,
    point = grid::pointsGrob(0.5, 0.5, series$pch, grid::unit(2.6, "mm"), default.units = "npc", gp = paint),
    line = grid::segmentsGrob(0.1, 0.5, 0.9, 0.5, gp = grid::gpar(col = series$colour, lty = series$linetype)),
    area = grid::rectGrob(width = 0.8, height = 0.6, gp = grid::gpar(col = NA, fill = paint$fill, alpha = paint$alpha))
  )
}

# While each source has a panel, the titles name the colours. Under other facets a legend must.
legend_unless_faceted <- function(layer, variable) {
  force(variable)
  ggplot2::ggproto(NULL, layer, setup_layer = function(self, data, plot) {
    facets <- unlist(lapply(as.list(plot$facet$params)[c("facets", "rows", "cols")], names))
    self$show.legend <- if (variable %in% facets) FALSE else NA
    ggplot2::ggproto_parent(layer, self)$setup_layer(data, plot)
  })
}
