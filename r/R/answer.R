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
  answer <- if (is_fit(x)) own_answer(x) else attr(x, "answer")
  answer %||% refuse("x", "this is neither a fit nor a whole answer", "Give it as isomix returned it.")
}

# A fit that saveRDS() kept under a release without average diets is asked again.
own_answer <- function(fit) {
  if (!is.null(fit$answer$text$summary$rows)) {
    return(fit$answer)
  }
  plain_answer(call_on_subject("ask", "summary", list(fit = fit), list())$answer)
}

plain_answer <- function(answer) {
  list(tables = lapply(answer$tables, list2DF), notes = list2DF(answer$notes), text = answer$text)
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
print.isomix_answer <- function(x, digits = NULL, ...) {
  answer <- attr(x, "answer")
  shown <- attr(x, "shown")
  if (!identical(as.data.frame(x), answer$tables[[shown[1]]])) {
    print(as.data.frame(x), digits = digits, ...)
    return(invisible(x))
  }
  print_answer(answer, shown, digits)
  others <- setdiff(names(answer$tables), shown)
  if (length(others) > 0) cat("\nMore in isomix_tables():", toString(others), "\n")
  invisible(x)
}

#' @export
print.isomix_fit <- function(x, digits = NULL, ...) {
  print_answer(own_answer(x), names(x$answer$tables), digits, brief = TRUE)
  invisible(x)
}

print_answer <- function(answer, shown, digits, brief = FALSE) {
  notes <- answer$notes
  understood <- notes$kind == "understood"
  shown <- Filter(function(name) nrow(answer$tables[[name]]) > 0, shown)
  print_notes(notes[understood, ])
  for (name in shown) {
    if (name != shown[1] || any(understood)) cat("\n")
    if (length(shown) > 1) cat(name, ":\n", sep = "")
    print_table(answer$tables[[name]], answer$text[[name]], digits, brief)
  }
  if (!all(understood) && length(shown) > 0) cat("\n")
  print_notes(notes[!understood, ])
}

# The library has chosen the columns and written the cells. With `digits`, R writes the numbers itself.
print_table <- function(table, text, digits, brief) {
  cells <- list2DF(if (brief) text$cells[text$brief] else text$cells)
  rows <- seq_len(min(nrow(cells), if (brief) 60, max(1, getOption("max.print") %/% ncol(cells))))
  if (!is.null(digits)) cells <- table[text$rows %||% rows, intersect(names(cells), names(table)), drop = FALSE]
  print(cells[rows, , drop = FALSE], digits = digits, row.names = FALSE)
  if (length(rows) < nrow(table)) cat("... and", nrow(table) - length(rows), "more rows\n")
}

print_notes <- function(notes) {
  text <- paste0(ifelse(notes$kind == "warning", "Warning: ", ""), notes$text)
  writeLines(strwrap(text, width = getOption("width"), exdent = 2))
}
