#' The tables and notes of an answer
#'
#' Every question returns its main table as a data frame, of class `isomix_answer`. It also carries the answer's
#' other tables and its notes, which printing shows and these functions return. Its `table` argument picks another
#' table to return instead.
#'
#' @param x An answer or a fit.
#' @return `isomix_tables()` returns a named list of plain data frames. `isomix_notes()` returns a data frame with each
#'   note's `kind` (`understood`, `finding` or `warning`), its stable `code` and its `text`.
#' @examples
#' fit <- isomix(foxes, fox_prey, fox_discrimination)
#' isomix_notes(fit)
#' isomix_tables(isomix_resolve(fit))$correlations
#' @export
isomix_tables <- function(x) answer_of(x)$tables

#' @rdname isomix_tables
#' @export
isomix_notes <- function(x) answer_of(x)$notes

answer_of <- function(x) {
  answer <- if (is_fit(x)) x$answer else attr(x, "answer")
  answer %||% refuse("x", "this is neither a fit nor a whole answer", "Give it as isomix returned it.")
}

plain_answer <- function(answer) {
  list(tables = lapply(answer$tables, list2DF), notes = list2DF(answer$notes))
}

# `shown` names the table that is returned, then the others that printing shows.
new_answer <- function(answer, shown) {
  structure(answer$tables[[shown[1]]], answer = answer, shown = shown, class = c("isomix_answer", "data.frame"))
}

#' @export
as.data.frame.isomix_answer <- function(x, ...) {
  structure(x, answer = NULL, shown = NULL, class = "data.frame")
}

# A part of a table is a plain data frame: the notes speak of the whole.
#' @export
`[.isomix_answer` <- function(x, ...) {
  part <- NextMethod()
  if (inherits(part, "isomix_answer")) as.data.frame(part) else part
}

#' @export
print.isomix_answer <- function(x, digits = 3, ...) {
  answer <- attr(x, "answer")
  shown <- attr(x, "shown")
  if (!identical(as.data.frame(x), answer$tables[[shown[1]]])) {
    print(as.data.frame(x), digits = digits, ...)
    return(invisible(x))
  }
  print_answer(answer$tables[shown], answer$notes, digits)
  others <- setdiff(names(answer$tables), shown)
  if (length(others) > 0) cat("\nMore in isomix_tables():", toString(others), "\n")
  invisible(x)
}

#' @export
print.isomix_fit <- function(x, digits = 3, ...) {
  print_answer(lapply(x$answer$tables, at_a_glance), x$answer$notes, digits, most_rows = 60)
  invisible(x)
}

# The label stands for the columns that spell it out. Empty columns and Monte Carlo errors are left to `summary()`.
at_a_glance <- function(table) {
  first <- match(TRUE, names(table) %in% c("source", "parameter"))
  table <- table[setdiff(c(intersect("group", names(table)), names(table)[first:ncol(table)]), "mcse_mean")]
  table[vapply(table, function(column) !all(is.na(column) | column %in% ""), TRUE)]
}

print_answer <- function(tables, notes, digits, most_rows = Inf) {
  understood <- notes$kind == "understood"
  tables <- Filter(function(table) nrow(table) > 0, tables)
  print_notes(notes[understood, ])
  for (index in seq_along(tables)) {
    if (index > 1 || any(understood)) cat("\n")
    if (length(tables) > 1) cat(names(tables)[index], ":\n", sep = "")
    print_table(tables[[index]], digits, most_rows)
  }
  if (!all(understood) && length(tables) > 0) cat("\n")
  print_notes(notes[!understood, ])
}

print_table <- function(table, digits, most_rows) {
  rows <- min(nrow(table), most_rows, max(1, getOption("max.print") %/% ncol(table)))
  cells <- lapply(utils::head(table, rows), format_column, digits)
  print(list2DF(cells), row.names = FALSE)
  if (rows < nrow(table)) cat("... and", nrow(table) - rows, "more rows\n")
}

# Decimals that suit the column's largest value, so that one share of 1e-20 does not make all the rest unreadable.
format_column <- function(column, digits) {
  text <- if (is.double(column) && !is.object(column)) {
    largest <- max(abs(column[is.finite(column)]), 0)
    magnitude <- if (largest > 0) floor(log10(largest)) else 0
    formatC(column, format = "f", digits = max(0, digits - magnitude - (magnitude != 0)))
  } else {
    as.character(column)
  }
  replace(text, is.na(column), "")
}

print_notes <- function(notes) {
  text <- paste0(ifelse(notes$kind == "warning", "Warning: ", ""), notes$text)
  writeLines(strwrap(text, width = getOption("width"), exdent = 2))
}
