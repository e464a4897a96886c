#' The draws, for the posterior and bayesplot packages
#'
#' The variables are the rows of the summary, such as `share[Season=winter,Seal]`, and of the other parameters, such
#' as `tau[Den]`. Levels of `by` are thinned to the length of the shortest.
#'
#' @param x A fit from [isomix()].
#' @param variable The variables to keep. `"share"` stands for all the shares.
#' @param regex Whether `variable` is a regular expression.
#' @param ... Must be empty.
#' @return A [posterior::draws] object.
#' @examples
#' fit <- isomix(foxes, fox_prey, fox_discrimination)
#' draws <- as_draws_df(fit, variable = "share")
#' posterior::summarise_draws(draws)
#' mean(draws$`share[Lemming]` > draws$`share[Goose]`)
#' @name isomix_draws
NULL

#' @rdname isomix_draws
#' @export
as_draws_array.isomix_fit <- function(x, variable = NULL, regex = FALSE, ...) {
  refuse_dots(...)
  reply <- call_library("draws", fits = pointers(list(x = x)))
  draws <- as_draws_array(array(reply$values, reply$dim, list(NULL, NULL, reply$variables)))
  if (is.null(variable)) draws else posterior::subset_draws(draws, variable = variable, regex = regex)
}

#' @rdname isomix_draws
#' @export
as_draws.isomix_fit <- function(x, ...) as_draws_array(x, ...)

#' @rdname isomix_draws
#' @export
as_draws_df.isomix_fit <- function(x, ...) as_draws_df(as_draws_array(x, ...))

#' @rdname isomix_draws
#' @export
as_draws_matrix.isomix_fit <- function(x, ...) as_draws_matrix(as_draws_array(x, ...))

#' @rdname isomix_draws
#' @export
as_draws_list.isomix_fit <- function(x, ...) as_draws_list(as_draws_array(x, ...))

#' @rdname isomix_draws
#' @export
as_draws_rvars.isomix_fit <- function(x, ...) {
  draws <- as_draws_array(x, ...)
  reply <- call_library("draws", fits = pointers(list(x = x)), ndraws = 4)
  kept <- match(posterior::variables(draws), reply$variables)
  values <- matrix(draws, ncol = length(kept))
  columns <- split(seq_along(kept), factor(reply$bases[kept], unique(reply$bases[kept])))
  as_rvar <- function(own) labelled_rvar(values[, own, drop = FALSE], reply$labels[kept[own]], dim(draws)[2])
  as_draws_rvars(lapply(columns, as_rvar))
}

# posterior would find the labels by splitting names at commas, and take those that are digits for positions.
labelled_rvar <- function(values, labels, chains) {
  labels <- do.call(rbind, labels)
  levels <- lapply(asplit(labels, 2), function(column) unique(as.character(column)))
  strides <- cumprod(c(1, lengths(levels)))
  places <- vapply(seq_along(levels), function(axis) match(labels[, axis], levels[[axis]]) - 1, numeric(nrow(labels)))
  cells <- matrix(NA_real_, nrow(values), strides[length(strides)])
  cells[, 1 + matrix(places, nrow(labels)) %*% utils::head(strides, -1)] <- values
  posterior::rvar(array(cells, c(nrow(values), lengths(levels)), c(list(NULL), levels)), nchains = chains)
}

#' Log-likelihood, predictive draws and LOO
#'
#' Rows are draws, chain after chain, and match those of [as_draws_matrix()][isomix_draws]. Mixtures are in the order
#' of their table, without any that the fit left out.
#'
#' @param object,x A fit from [isomix()].
#' @param ndraws The most draws to use, evenly spaced within each of the four chains. The default is all.
#' @param ... For `loo()`, more fits to compare with, or arguments of [loo::loo()]. Otherwise it must be empty.
#' @return `log_lik()` returns a matrix of draws by mixtures, and `posterior_predict()` an array of draws by mixtures
#'   by tracers. `loo()` returns a [loo::loo()] object, or for several fits their [loo::loo_compare()].
#' @seealso [isomix_compare()], which also mends high Pareto k values.
#' @examples
#' fit <- isomix(foxes, fox_prey, fox_discrimination, formula = ~Season)
#' dim(log_lik(fit))
#' dim(posterior_predict(fit, ndraws = 100))
#' loo(fit)
#' @name isomix_log_lik
NULL

#' @rdname isomix_log_lik
#' @export
log_lik.isomix_fit <- function(object, ndraws = NULL, ...) {
  refuse_dots(...)
  reply <- call_library("log_lik", fits = pointers(list(object = object)), ndraws = ndraws)
  structure(reply$values, dim = reply$dim)
}

#' @rdname isomix_log_lik
#' @export
posterior_predict.isomix_fit <- function(object, ndraws = NULL, ...) {
  refuse_dots(...)
  reply <- call_library("posterior_predict", fits = pointers(list(object = object)), ndraws = ndraws)
  tracers <- object$about$tracers
  structure(reply$values, dim = c(reply$dim, length(tracers)), dimnames = list(NULL, NULL, tracers))
}

#' @rdname isomix_log_lik
#' @export
loo.isomix_fit <- function(x, ..., ndraws = NULL) {
  arguments <- list(x, ...)
  fitted <- vapply(arguments, is_fit, TRUE)
  fits <- named_fits(arguments[fitted], substitute(list(x, ...))[c(TRUE, fitted)])
  results <- Map(loo_of, fits, names(fits), MoreArgs = list(ndraws = ndraws, arguments = arguments[!fitted]))
  if (length(results) == 1) results[[1]] else loo::loo_compare(results)
}

loo_of <- function(fit, name, ndraws, arguments) {
  reply <- call_library("log_lik", fits = pointers(list(x = fit)), ndraws = ndraws)
  shape <- c(reply$dim[1] / reply$chains, reply$chains, reply$dim[2])
  values <- structure(reply$values, dim = shape)
  # A mixture far from the sources has a likelihood that underflows, and efficiency does not depend on its scale.
  scaled <- function(mixture) exp(values[, , mixture] - max(values[, , mixture]))
  arguments$r_eff <- arguments$r_eff %||%
    loo::relative_eff(structure(vapply(seq_len(shape[3]), scaled, numeric(reply$dim[1])), dim = shape))
  structure(do.call(function(...) loo::loo(values, ...), arguments), model_name = name)
}
