#' @description
#' Fit a study with [isomix()], read it with [summary()][summary.isomix_fit] and [plot()][isomix_plot], and ask
#' [isomix_resolve()] what the data support. `vignette("isomix")` walks through a study.
#'
#' @section Options:
#' * `isomix.threads`: the most threads that any call uses. The default is one for each core. Results do not
#'   depend on it.
#' * `isomix.progress`: whether long work shows a progress bar. The default is [interactive()].
#'
#' @section Conditions:
#' Every error has the class `isomix_error`. One that bad input caused is also an `isomix_input_error`, and its
#' element `problems` is a data frame with the `place`, what was `found` and the `remedy` of each.
#'
#' Every warning has the class `isomix_warning`, and `isomix_` with its [note's][isomix_notes] code, such as
#' `isomix_not_converged`. Progress is a message of class `isomix_progress`.
#'
#' @examples
#' tryCatch(
#'   isomix(foxes, fox_prey, formula = ~Seasons),
#'   isomix_input_error = function(error) error$problems
#' )
#' @useDynLib isomix, .registration = TRUE, .fixes = "C_"
#' @aliases isomix-package NULL
#' @keywords internal
"_PACKAGE"

#' A simulated study of what foxes ate
#'
#' The same tables as [isomix_example()] writes.
#'
#' @format `foxes` has the season, den, mass and two tracers of 36 foxes. `fox_prey` has the means, SDs and sample
#'   sizes of three sources, and `fox_discrimination` the shift from each to a fox.
#' @examples
#' head(foxes)
#' fox_prey
"foxes"

#' @rdname foxes
#' @format NULL
"fox_prey"

#' @rdname foxes
#' @format NULL
"fox_discrimination"
