withr::local_options(isomix.threads = 2, isomix.progress = FALSE, .local_envir = teardown_env())

# The library's own tests say when it should warn.
unwarned <- function(code) suppressWarnings(code, classes = "isomix_warning")

fit_foxes <- function(mixtures = foxes, ...) unwarned(isomix(mixtures, fox_prey, fox_discrimination, ...))
shares <- function(fit) as.data.frame(summary(fit))

seasonal <- fit_foxes(formula = ~Season)
one_diet <- fit_foxes()

# Minutes of work, unless something stops it.
endless <- quote(
  isomix::isomix(isomix::foxes, isomix::fox_prey, isomix::fox_discrimination, ~ Season * Mass + (1 | Fox), ess = 5e5)
)
