#' Save a fit with its report, and open one
#'
#' `isomix_save()` writes the folder that `isomix fit --out` does: the fit, its tables as CSV and as a workbook, and
#' `report.html`. It overwrites only files that isomix wrote. A fit that R, Python or the command saved opens in all
#' three, and in every later release.
#'
#' A saved fit has its settings, but only the rows and columns that it used. So [update()][update.isomix_fit] reads
#' an opened fit's files again, and first makes sure that they still have its data. Tables that were data frames, or
#' that have moved or changed, are given again, as in `update(fit, ~Season, mixtures = foxes, sources = fox_prey)`.
#' [saveRDS()] keeps data frames whole.
#'
#' @param fit A fit from [isomix()].
#' @param folder The folder of results. `isomix_open()` also takes the file `fit.isomix` in it.
#' @return `isomix_save()` returns the folder invisibly, and `isomix_open()` the fit.
#' @examples
#' folder <- isomix_save(isomix(foxes, fox_prey, fox_discrimination), tempfile())
#' list.files(folder)
#' isomix_open(folder)
#' @export
isomix_save <- function(fit, folder) {
  raise_warnings(call_library("save", fits = pointers(list(fit = fit)), folder = plain_path(folder)))
  invisible(folder)
}

#' @rdname isomix_save
#' @export
isomix_open <- function(folder) {
  reply <- call_library("open", folder = plain_path(folder))
  fit <- new_fit(reply$held)
  fit$saved_settings <- reply$settings
  fit
}

# The study of an opened fit. Its paths may lead to other files by now, so they count only if they give its own data.
saved_study <- function(fit, replaced) {
  study <- with_settings(empty_study(), fit$saved_settings)
  tables <- intersect(call_library("table_keys"), names(Filter(is.character, study$settings)))
  needed <- setdiff(tables, replaced)
  if (length(needed) > 0 && !call_on_study("has_same_data", study, fits = pointers(list(fit = fit)))) {
    refuse(
      needed[1], "this opened fit was made from data frames, or from files that have moved or changed",
      sprintf("Give %s again. Its other settings are kept.", toString(sprintf("`%s`", needed)))
    )
  }
  study
}
