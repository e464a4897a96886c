# Every question and figure takes the same way to the library.

# `subject` is a study, or a named list of fits.
call_on_subject <- function(job, name, subject, options, seed = NULL, ...) {
  parts <- split_frames(without_nulls(options), "newdata")
  settings <- without_nulls(list(seed = seed))
  if (inherits(subject, "isomix_study")) {
    call_on_study(job, with_settings(subject, settings), name = name, options = parts$values, ...)
  } else {
    fits <- pointers(subject)
    call_library(job, name = name, fits = fits, settings = settings, options = parts$values, frames = parts$frames, ...)
  }
}

ask <- function(name, subject, options, table, ...) {
  reply <- call_on_subject("ask", name, subject, options, table = table, ...)
  answer <- plain_answer(reply$answer)
  # A fit has raised its warnings. Only one of them undermines every number.
  raised <- if (is_fit(subject$fit)) subject$fit$answer$notes$text
  raise_warnings(answer$notes[!answer$notes$text %in% raised | answer$notes$code == "not_converged", ])
  new_answer(answer, table %||% utils::head(names(answer$tables), reply$leading))
}

# A fit or a study as it is, or else the study that has `x` as its `table`.
as_subject <- function(x, table) {
  if (is_fit(x)) list(fit = x) else base_study(x) %||% with_settings(empty_study(), stats::setNames(list(x), table))
}
