# The one way into the compiled library, and the conditions that come out of it.

call_library <- function(job, ..., threads = NULL) {
  bar <- progress_bar()
  on.exit(bar$clear())
  arguments <- list(..., threads = threads %||% default_threads(), progress = bar$show)
  reply <- .Call(C_dispatch, job, arguments)
  if (!is.null(reply$error)) {
    stop(library_error(reply$error$message, list2DF(reply$error$problems)))
  }
  reply$value
}

# CRAN's checks allow two cores, which they say as they do to the parallel package.
default_threads <- function() {
  is_limited <- !tolower(Sys.getenv("_R_CHECK_LIMIT_CORES_")) %in% c("", "false")
  getOption("isomix.threads", if (is_limited) 2)
}

library_error <- function(message, problems) {
  errorCondition(message, problems = problems, class = c(if (nrow(problems) > 0) "isomix_input_error", "isomix_error"))
}

# For the faults that only R's own arguments can have.
refuse <- function(place, found, remedy) {
  place <- sprintf("`%s`", place)
  stop(library_error(sprintf("%s: %s\n  %s", place, found, remedy), data.frame(place, found, remedy)))
}

refuse_dots <- function(...) {
  if (...length() > 0) {
    name <- c(...names()[nzchar(...names())], "...")[1]
    refuse(name, "there is no such argument", "Remove it. The help page lists the arguments.")
  }
}

raise_warnings <- function(notes) {
  for (row in which(notes$kind == "warning")) {
    warning(warningCondition(notes$text[row], class = c(paste0("isomix_", notes$code[row]), "isomix_warning")))
  }
}

progress_bar <- function() {
  width <- 0
  say <- function(text) {
    message(structure(list(message = text), class = c("isomix_progress", "message", "condition")))
  }
  show <- function(line) {
    width <<- nchar(line)
    say(paste0("\r", line))
  }
  list(
    show = if (isTRUE(getOption("isomix.progress", interactive()))) show,
    clear = function() if (width > 0) say(paste0("\r", strrep(" ", width), "\r"))
  )
}

`%||%` <- function(value, default) if (is.null(value)) default else value

without_nulls <- function(values) values[!vapply(values, is.null, TRUE)]
