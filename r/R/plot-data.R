# A figure's marks as tidy data frames, under the names of the user's columns.

# The library's tables, with the levels of each column and the layers' data. The main layers share one data frame.
tidy_figure <- function(tables) {
  figure <- tables[c("figure", "panels", "ticks", "series", "facets", "layers")]
  figure$levels <- split(tables$levels$level, tables$levels$variable)
  figure$facets <- as_factors(tables$facets[-1], figure$levels)
  figure$panel_data <- if (figure$figure$matrix) matrix_cells(tables$panels) else figure$facets
  layers <- unname(split(tables$layers, seq_len(nrow(tables$layers))))
  figure$layers <- lapply(layers, function(layer) tidy_layer(as.list(layer), tables[[layer$layer]], figure))
  main <- lapply(Filter(function(layer) layer$main, figure$layers), `[[`, "data")
  figure$data <- Reduce(function(data, more) cbind(data, more[setdiff(names(more), names(data))]), main)
  figure
}

as_factors <- function(data, levels) {
  for (column in intersect(names(data), names(levels))) {
    if (is.character(data[[column]])) data[[column]] <- factor(data[[column]], levels[[column]])
  }
  data
}

matrix_cells <- function(panels) {
  along <- function(position, label) factor(label, unique(label[order(position)]))
  data.frame(across = along(panels$column, panels$x_label), down = along(panels$row, panels$y_label))
}

# A layer with its `data`, the `series` of each row, and the `columns` that hold `x`, `y`, `xend` and `yend`. On a
# discrete axis those are factors, and `shifts` names the columns that say how far a mark is from its level.
tidy_layer <- function(layer, marks, figure) {
  places <- intersect(c("x", "y", "xend", "yend"), names(marks))
  data <- as_factors(marks[setdiff(names(marks), c("panel", "series", "name", "path", places))], figure$levels)
  if (figure$figure$matrix) data <- cbind(data, figure$panel_data[marks$panel, ], row.names = NULL)
  columns <- shifts <- character()
  for (place in places) {
    axis <- substr(place, 1, 1)
    placed <- if (is_discrete(figure, axis)) place_on_levels else place_on_numbers
    found <- placed(marks, place, layer[[place]], data, figure)
    if (place != axis && identical(marks[[place]], marks[[axis]]) && is.null(found$shift)) {
      columns[place] <- columns[[axis]]
      next
    }
    columns[place] <- found$name
    data[[found$name]] <- found$values
    if (!is.null(found$shift)) {
      shifts[place] <- paste0(place, "_shift")
      data[[shifts[[place]]]] <- found$shift
    }
  }
  data$path <- marks$path
  c(layer, list(data = data, series = marks$series, columns = columns, shifts = shifts))
}

is_discrete <- function(figure, axis) figure$panels[[paste0(axis, "_scale")]][1] == "discrete"

place_on_numbers <- function(marks, place, name, data, figure) {
  taken <- c(names(data), "path")
  list(name = make.unique(c(taken, name), "_")[length(taken) + 1], values = as_axis(marks[[place]], place, figure))
}

# A mark that has no level, such as a band behind all rows, reaches from edge to edge.
place_on_levels <- function(marks, place, name, data, figure) {
  axis <- substr(place, 1, 1)
  name <- figure$figure[[paste0(axis, "_variable")]]
  ticks <- figure$ticks[figure$ticks$axis == axis, ]
  levels <- if (axis == "x") factor(ticks$label[match(marks$x, ticks$at)], figure$levels[[name]]) else data[[name]]
  if (is.null(levels)) {
    return(list(name = paste0(place, "_edge"), values = ifelse(marks[[place]] > max(ticks$at), Inf, -Inf)))
  }
  shift <- marks[[place]] - ticks$at[match(levels, ticks$label)]
  list(name = name, values = levels, shift = if (any(shift != 0)) shift)
}

# Dates that span only a few days are times.
as_axis <- function(values, place, figure) {
  axis <- figure$panels[1, paste0(substr(place, 1, 1), c("_scale", "_min", "_max"))]
  if (axis[[1]] != "date") values else if (axis[[3]] - axis[[2]] > 5) .Date(values) else .POSIXct(values * 86400, "UTC")
}

# The column's place on an axis. ggplot2 draws the first level at the bottom, and a figure has it on top.
column_call <- function(name, data, place) {
  if (startsWith(place, "y") && is.factor(data[[name]])) call("first_on_top", as.name(name)) else as.name(name)
}

first_on_top <- function(values) factor(values, rev(levels(as.factor(values))))
