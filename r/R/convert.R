# R's classes become the plain vectors and lists that the compiled library reads.

# Settings or options, with each table among them moved to `frames` and called by its argument's name.
split_frames <- function(values, tables) {
  if (sum(nzchar(names(values))) < length(values)) {
    refuse("...", "an argument has no name", "Name it, as in `by = \"Site\"`.")
  }
  framed <- names(values) %in% tables & vapply(values, is_table, TRUE)
  frames <- lapply(values[framed], plain_columns)
  values[framed] <- as.list(names(frames))
  list(values = lapply(values, plain_value), frames = frames)
}

is_table <- function(value) is.data.frame(value) || is.matrix(value)

plain_value <- function(value) {
  if (is.language(value)) {
    deparse1(value, backtick = !is.name(value))
  } else if (is.matrix(value)) {
    lapply(asplit(value, 1), c)
  } else if (inherits(value, c("POSIXlt", "difftime"))) {
    stats::setNames(plain_column(value), names(value))
  } else if (is.list(value)) {
    lapply(value, plain_value)
  } else if (is.table(value)) {
    c(value)
  } else if (is.object(value) && is.atomic(value)) {
    stats::setNames(as.character(value), names(value))
  } else {
    value
  }
}

plain_columns <- function(table) {
  table <- as.data.frame(table)
  one_value_a_row <- function(column) {
    (is.atomic(column) || inherits(column, "POSIXlt")) && length(column) == nrow(table)
  }
  columns <- lapply(Filter(one_value_a_row, as.list(table)), plain_column)
  # A table of numbers alone, as simmr's users have, names its sources by its rows.
  if (is.character(.row_names_info(table, 0L)) && all(vapply(columns, is.numeric, TRUE))) {
    columns <- c(list(name = row.names(table)), columns)
  }
  columns
}

plain_column <- function(column) {
  if (is.factor(column)) {
    if (anyNA(levels(column))) factor(column, exclude = NA) else column
  } else if (inherits(column, "hms")) {
    format(.POSIXct(as.numeric(column), "UTC"), "%H:%M:%S")
  } else if (inherits(column, "difftime")) {
    as.numeric(column, units = "days")
  } else if (is.numeric(column) && !inherits(column, "integer64")) {
    column
  } else {
    as.character(column)
  }
}

plain_path <- function(path) if (is.character(path)) path.expand(as.character(path)) else path
