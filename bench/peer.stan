// isomix's default likelihood, error structure and priors. With known sources that is the default model. Sources with
// sample sizes are fitted jointly, as by `source_means = "free"`, because one run of Stan cannot sample a cut posterior.
//
// It is tuned for Stan: mixtures are pooled into cells, every step is a matrix operation, group effects are non-centred,
// and the error's covariance and the sources' SDs are integrated out.
data {
  int<lower=2> sources;
  int<lower=1> tracers;
  int<lower=1> cells;
  vector[cells] count;
  matrix[cells, tracers] cell_mean;
  matrix[cells, tracers] cell_squares;

  matrix[cells, tracers] cell_factor;           // the SDs of a cell's replicates over the pooled ones
  matrix[tracers, tracers] scatter;             // within cells, after division by those
  real<lower=0> prior_weight;
  vector[tracers] prior_centre;

  matrix[sources - 1, sources] basis;           // orthonormal rows that sum to zero
  int<lower=0> columns;
  matrix[cells, columns] design;
  int<lower=0> factors;
  int<lower=0> levels;
  array[factors, cells] int level_of;
  array[levels] int factor_of;

  matrix[sources, tracers] source_mean;
  matrix[sources, tracers] source_sd;
  real<lower=0> samples;                        // of each source; 0 when the sources are known
  row_vector[tracers] discrimination_sd;
  row_vector[tracers] residual_sd;              // for known sources; zeros for the moderated error
}
transformed data {
  int estimated = samples > 0;
  int shifted = max(discrimination_sd) > 0;
  int moderated = max(residual_sd) == 0;
  matrix[sources, tracers] source_variance = square(source_sd);
  matrix[sources, tracers] standard_error = source_sd / sqrt(fmax(samples, 1));
  matrix[cells, tracers] residual_variance = rep_matrix(square(residual_sd), cells);
  matrix[cells, tracers] cell_weight = diag_pre_multiply(sqrt(count), inv(cell_factor));
  matrix[tracers, tracers] fixed_scatter = add_diag(scatter, prior_weight * prior_centre);
  real posterior_df = tracers - 1 + prior_weight + sum(count);
  vector[sources] ones = rep_vector(1, sources);
  // Products with this stand for rep_matrix of a parameter. That, with updates in place, gives a wrong
  // gradient under --O1 in CmdStan 2.39; after a change, check with its `diagnose` method.
  vector[cells] each_cell = rep_vector(1, cells);
}
parameters {
  simplex[sources] typical;
  matrix[columns, sources - 1] fixed;
  matrix[levels, sources - 1] standard_effect;
  vector<lower=0>[factors] tau;
  matrix[estimated * sources, tracers] standard_mean;
  row_vector[shifted * tracers] standard_shift;
}
model {
  matrix[cells, sources] shares;
  if (columns + factors > 0) {
    matrix[cells, sources] growth = columns > 0 ? design * (fixed * basis) : rep_matrix(0, cells, sources);
    if (factors > 0) {
      matrix[levels, sources] effect = diag_pre_multiply(tau[factor_of], standard_effect) * basis;
      for (f in 1:factors) growth += effect[level_of[f]];
      to_vector(standard_effect) ~ std_normal();
      tau ~ student_t(3, 0, 1);
    }
    matrix[cells, sources] amounts = diag_post_multiply(exp(growth), typical);
    shares = diag_pre_multiply(inv(amounts * ones), amounts);
    to_vector(fixed) ~ std_normal();
  } else {
    shares = each_cell * typical';
  }

  matrix[cells, tracers] mixed;
  if (estimated) {
    mixed = shares * (source_mean + standard_error .* standard_mean);
    to_vector(standard_mean) ~ student_t(samples - 1, 0, 1);
  } else {
    mixed = shares * source_mean;
  }

  matrix[cells, tracers] residual;
  if (shifted) {
    residual = cell_mean - mixed - each_cell * (discrimination_sd .* standard_shift);
    standard_shift ~ std_normal();
  } else {
    residual = cell_mean - mixed;
  }
  if (moderated) {
    target += -0.5 * posterior_df * log_determinant_spd(fixed_scatter + crossprod(cell_weight .* residual));
  } else {
    matrix[cells, tracers] spread = square(shares) * source_variance + residual_variance;
    target += -0.5 * (sum(count' * log(spread)) + sum((cell_squares + diag_pre_multiply(count, square(residual))) ./ spread));
  }
}
