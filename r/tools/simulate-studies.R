# Writes the simulated studies that the vignettes read. Run it from the repository's root.

set.seed(1)
tracers <- c("d13C", "d15N")

# A row for each source, from its means and SDs by tracer.
source_table <- function(means, sds, ...) {
  data.frame(
    Source = rownames(means), ...,
    Meand13C = means[, 1], SDd13C = sds[, 1], Meand15N = means[, 2], SDd15N = sds[, 2]
  )
}

# What `n` samples of each source would give as their summary.
sampled_sources <- function(means, sds, n, ...) {
  observed <- means + sds * rnorm(length(means)) / sqrt(n)
  source_table(round(observed, 2), round(sds * sqrt(rchisq(length(sds), n - 1) / (n - 1)), 2), ..., n = n)
}

discrimination_table <- function(means, shift, sd) {
  source_table(0 * means + rep(shift, each = nrow(means)), 0 * means + sd)
}

# A mixture for each row of `scores`, which are the logs of its shares up to a constant.
mixtures <- function(scores, means, sds, shift) {
  shares <- exp(scores) / rowSums(exp(scores))
  values <- shares %*% means + rep(shift, each = nrow(shares)) + sqrt(shares^2 %*% sds^2) * rnorm(2 * nrow(shares))
  stats::setNames(as.data.frame(round(values, 2)), tracers)
}

write_study <- function(name, ...) {
  folder <- file.path("r/inst/extdata", name)
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  tables <- list(...)
  for (table in names(tables)) {
    write.csv(tables[[table]], file.path(folder, paste0(table, ".csv")), row.names = FALSE, quote = FALSE)
  }
}

# Wolves: three packs in each of three regions, whose prey differ a little.
prey <- rbind(Deer = c(-27, 3), Salmon = c(-20, 12), Seal = c(-14, 16))
spread <- rbind(c(0.8, 1), c(0.7, 0.6), c(0.8, 0.9))
shift <- c(2, 2.8)
regions <- list(Mainland = c(2, 0.2, -1), Inlets = c(1, 0.6, -0.4), Islands = c(0, 0.2, 0.3))
by_region <- Map(function(region, scores, packs) {
  means <- prey + rnorm(6, sd = 0.3)
  pack <- rep(1:3, sample(6:10, 3))
  scores <- t(scores + matrix(rnorm(9, sd = 0.3), 3))[pack, ]
  list(
    mixtures = data.frame(Region = region, Pack = packs[pack], mixtures(scores, means, spread, shift)),
    sources = sampled_sources(means, spread, 20, Region = region)
  )
}, names(regions), regions, split(LETTERS[1:9], rep(1:3, each = 3)))
gather <- function(table) do.call(rbind, lapply(by_region, `[[`, table))
write_study(
  "wolves",
  mixtures = gather("mixtures"), sources = gather("sources"), discrimination = discrimination_table(prey, shift, 0.2)
)

# Geese: ten catches through a winter, in which seagrass gives way to algae and then to grass.
plants <- rbind(Seagrass = c(-11, 6), Algae = c(-14, 12), Grass = c(-30, 4.5))
spread <- rbind(c(1.1, 1.2), c(1.2, 0.9), c(0.7, 1.4))
shift <- c(1.6, 3.5)
group <- rep(1:10, each = 15)
scores <- cbind(1.8 - 0.3 * group, 2 * exp(-((group - 5) / 2)^2) - 1, 3.5 * plogis(1.5 * (group - 7)) - 2)
write_study(
  "geese",
  mixtures = data.frame(Group = group, mixtures(scores, plants, spread, shift)),
  sources = sampled_sources(plants, spread, 15), discrimination = discrimination_table(plants, shift, 0.3)
)

# Alligators: the longer the animal, the more it takes from the sea.
prey <- rbind(Marine = c(-16, 9), Freshwater = c(-26, 5))
spread <- rbind(c(1.5, 1.8), c(2, 1.6))
shift <- c(0.6, 1.2)
size <- round(runif(120, 40, 300))
write_study(
  "alligators",
  mixtures = data.frame(Length = size, mixtures(cbind((size - 210) / 60, 0), prey, spread, shift)),
  sources = sampled_sources(prey, spread, 25), discrimination = discrimination_table(prey, shift, 0.1)
)
