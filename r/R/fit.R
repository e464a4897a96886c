#' Fit a mixing model
#'
#' Estimates the share of each source in the mixtures. Four chains run until they have converged, so there is no
#' length to choose. A fit that reaches the limit first is returned with a warning of class `isomix_not_converged`.
#' A long fit shows its progress and can be interrupted.
#'
#' Everything is joined by name, never by position. `NA` in a tracer drops that cell alone. Groups and sources come
#' in the order of a factor's levels, and otherwise in the order of the table.
#'
#' @param mixtures A data frame, or the path of a CSV file or workbook, with a row for each mixture and a column for
#'   each tracer. Or else a whole study: an [isomix_study()] or the path of an `analysis.toml`, whose settings the
#'   other arguments override.
#' @param sources A data frame or a path, with a row for each sample, or a row for each source with columns such as
#'   `Meand13C`, `SDd13C` and `n`.
#' @param discrimination A data frame or a path with each source's shift and its SD, or a named vector such as
#'   `c(d13C = 1, d15N = 3.4)`. By default none is applied.
#' @param formula How the shares vary, as in `~ Sex + Length + (1 | Region/Pack)`.
#' @param ... Any other [settings][isomix_settings], such as `by = "Site"`, `prior = c(Deer = 2, Salmon = 1)` or
#'   `seed = 2`.
#' @param threads The most threads to use. The default is the option `isomix.threads`, or one for each core.
#'
#' @section Seeds:
#' The random numbers come from the setting `seed`, whose default is fixed. The same study and seed give the same
#' draws in every session, with any number of threads, and from the command line and Python. [set.seed()] has no
#' effect on a fit, and a fit leaves R's random numbers as they were. For a fit that follows [set.seed()], pass
#' `seed = sample.int(1e9, 1)`. [isomix_simulate()] does that by default.
#'
#' @return An object of class `isomix_fit`. Its element `converged` says whether it did, and `seconds` how long
#'   the library took. It holds its data and its draws, so it can be kept with [saveRDS()] and sent to and from
#'   parallel workers.
#' @seealso [summary.isomix_fit()], [isomix_plot()], [isomix_resolve()], [isomix_draws], [isomix_save()]
#' @examples
#' fit <- isomix(foxes, fox_prey, fox_discrimination, formula = ~ Season + (1 | Den))
#' fit
#'
#' isomix(
#'   foxes, fox_prey, c(d13C = 1, d15N = 3.4),
#'   by = "Season", prior = c(Lemming = 2, Goose = 1, Seal = 1)
#' )
#' @export
isomix <- function(mixtures = NULL, sources = NULL, discrimination = NULL, formula = NULL, ..., threads = NULL) {
  fit_study(new_study(mixtures, sources, discrimination, formula, ...), threads)
}

#' Fit again with other settings
#'
#' @param object A fit from [isomix()] or [isomix_open()].
#' @param formula. A new formula, in which `.` stands for the old one. `NULL` removes it.
#' @param ... Tables or [settings][isomix_settings] to change. `NULL` restores a default.
#' @param newdata Other mixtures.
#' @inheritParams isomix
#' @return A new fit. Tables that were given as paths are read again.
#' @examples
#' fit <- isomix(foxes, fox_prey, fox_discrimination, formula = ~Season)
#' larger <- update(fit, ~ . + Mass)
#' formula(larger)
#' nobs(update(fit, newdata = foxes[1:20, ]))
#' @export
update.isomix_fit <- function(object, formula., ..., newdata = NULL, threads = NULL) { # nolint: object_name_linter.
  changes <- c(list(...), without_nulls(list(mixtures = newdata)))
  if (!missing(formula.)) {
    changes <- c(changes, list(formula = revised_formula(object, formula.)))
  }
  fit_study(with_settings(base_study(object, names(changes)), changes), threads)
}

revised_formula <- function(fit, new) {
  if (!inherits(new, "formula") || !"." %in% all.vars(new)) {
    return(new)
  }
  stats::update.formula(stats::formula(fit), stats::as.formula(call("~", new[[length(new)]])))
}

#' @export
#' @importFrom stats formula
formula.isomix_fit <- function(x, ...) {
  stats::as.formula(sub("^\\s*~?", "~", c(x$about$formula, "1")[1]), globalenv())
}

#' @export
#' @importFrom stats nobs
nobs.isomix_fit <- function(object, ...) object$about$mixtures

fit_study <- function(study, threads) {
  reply <- call_on_study("fit", study, threads = threads)
  fit <- new_fit(reply$held, study)
  fit$seconds <- reply$seconds
  fit
}

# The pointer lives in an environment, so that a fit that has been unserialised is decoded only once. Its parent is
# the package's namespace, which R then loads: a worker or a new session would otherwise lack the fit's methods.
new_fit <- function(held, study = NULL) {
  answer <- plain_answer(held$answer)
  fit <- list(converged = held$converged, about = held$about, answer = answer, study = study, bytes = held$bytes)
  fit$cache <- list2env(held["pointer"], parent = topenv())
  raise_warnings(answer$notes)
  structure(fit, class = "isomix_fit")
}

is_fit <- function(x) inherits(x, "isomix_fit")

pointers <- function(fits) {
  Map(function(fit, name) {
    if (!is_fit(fit)) {
      refuse(name, "this is not a fit", "Give what `isomix()` or `isomix_open()` returned.")
    }
    if (!call_library("is_live", pointer = fit$cache$pointer)) {
      fit$cache$pointer <- call_library("restore", bytes = fit$bytes)
    }
    fit$cache$pointer
  }, fits, names(fits))
}
