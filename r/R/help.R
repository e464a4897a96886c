#' The settings of a study
#'
#' Each is an argument of [isomix()], [isomix_study()], [isomix_check()] and [update()][update.isomix_fit], and has
#' the same name and default in an `analysis.toml`, on the command line and in Python. A table is a data frame or a
#' path. Named vectors serve where a list has one value for each name.
#'
#' @eval settings_help()
#' @return `isomix_settings()` returns this list as a data frame.
#' @examples
#' head(isomix_settings())
#'
#' isomix(foxes, fox_prey, fox_discrimination,
#'   keep_mixtures = list(Season = "summer"),
#'   prior_counts = c(Lemming = 40, Goose = 25, Seal = 5),
#'   constraints = "Seal <= 0.5"
#' )
#' @export
isomix_settings <- function() {
  settings <- list2DF(call_library("catalogue")$settings)
  code <- gregexpr("`[[{][^`]*`|`false`|`true`", settings$help)
  regmatches(settings$help, code) <- lapply(regmatches(settings$help, code), toml_as_r)
  settings
}

toml_as_r <- function(code) {
  spellings <- c("{ " = "list(", " }" = ")", "[" = "c(", "]" = ")", "`false`" = "`FALSE`", "`true`" = "`TRUE`")
  for (toml in names(spellings)) code <- gsub(toml, spellings[[toml]], code, fixed = TRUE)
  code
}

# roxygen2 calls these two, so that the help pages say what the library does.

settings_help <- function() {
  settings <- isomix_settings()
  c("@section Settings:", sprintf("* `%s`: %s", settings$name, settings$help))
}

figures_help <- function() {
  figures <- call_library("catalogue")$figures
  options <- gsub("(\\w+)", "`\\1`", figures$options)
  c("@section Figures:", sprintf("* `\"%s\"`: %s Options: %s.", figures$name, figures$about, options))
}
