//! Draws from the prior.

use super::{Model, Noise, Parameter, PositivePrior, Values};
use crate::random::{Random, normalise_logs};

impl PositivePrior {
    /// One draw.
    pub fn draw(self, random: &mut Random) -> f64 {
        match self {
            Self::LogNormal(sd) => libm::exp(sd * random.normal()),
            Self::HalfT(scale) => scale * random.normal().abs() / (random.chi_squared(3.0) / 3.0).sqrt(),
            Self::Uniform(bound) => bound * random.uniform(),
            Self::Gamma { shift, shape, rate } => shift + random.gamma(shape) / rate,
        }
    }
}

impl Model {
    /// `count` prior draws of the diet that has no effects. They are independent unless the
    /// constraints leave very little room; then they are a well-thinned Markov chain.
    pub fn prior_shares(&self, count: usize, random: &mut Random) -> Vec<Vec<f64>> {
        let mut current = self.inner_diet.clone();
        let mut next = || {
            let tries = if self.constraints.is_empty() { 1 } else { 100 };
            match (0..tries).map(|_| self.unconstrained_shares(random)).find(|shares| self.allows(shares)) {
                Some(shares) => current = shares,
                None => (0..50 * current.len().pow(2)).for_each(|_| self.trade(&mut current, random)),
            }
            current.clone()
        };
        (0..count).map(|_| next()).collect()
    }

    fn unconstrained_shares(&self, random: &mut Random) -> Vec<f64> {
        if let Some(weights) = &self.options.dirichlet {
            return random.dirichlet(weights);
        }
        let mut logs = self.study.simmr_prior().draw(random);
        normalise_logs(&mut logs);
        logs.into_iter().map(libm::exp).collect()
    }

    /// A Metropolis step that splits the sum of two shares anew.
    fn trade(&self, shares: &mut [f64], random: &mut Random) {
        let a = random.index(shares.len());
        let b = (a + 1 + random.index(shares.len() - 1)) % shares.len();
        let weights = self.options.dirichlet.as_ref().map_or([1.0; 2], |weights| [weights[a], weights[b]]);
        // The softmax of normals, relative to a flat Dirichlet.
        let excess = |shares: &[f64]| match self.options.dirichlet {
            Some(_) => 0.0,
            None => self.study.simmr_prior().log_density(shares),
        };
        let (old, before, split) = ([shares[a], shares[b]], excess(shares), random.dirichlet(&weights));
        [shares[a], shares[b]] = [split[0] * (old[0] + old[1]), split[1] * (old[0] + old[1])];
        if !(self.allows(shares) && before - excess(shares) < random.exponential()) {
            [shares[a], shares[b]] = old;
        }
    }

    /// Sets the diet's effects and their τ to a draw from their prior.
    pub fn draw_effects(&self, values: &mut Values, random: &mut Random) {
        values.tau.fill_with(|| self.options.tau.draw(random));
        for (index, effect) in values.effects.chunks_mut(values.p0.len()).enumerate() {
            let sd = self.effect_scale(index).map_or(self.fixed_effect_sd(index), |scale| values.tau[scale]);
            draw_effect(effect, sd, random);
        }
    }

    /// Every parameter drawn from its prior, given the diet that has no effects. Summarised sources
    /// are drawn given their summaries. A raw source's prior is too wide to draw from, so its SDs
    /// stay as measured, without correlations, and its mean is drawn given them.
    pub fn prior_values(&self, p0: Vec<f64>, random: &mut Random) -> Values {
        let mut values = self.measured_values(p0);
        self.draw_effects(&mut values, random);
        self.draw_noise(&mut values, random);
        for (profile, source) in self.sources.iter().enumerate() {
            for (tracer, marginal) in source.marginals.iter().enumerate().filter(|(_, marginal)| marginal.df > 0.0) {
                let ratio = ((marginal.count - 1.0) / random.chi_squared(marginal.df)).sqrt();
                values.set(Parameter::SourceSd { profile, tracer }, marginal.sd * ratio * self.scale.sd[tracer]);
            }
            self.draw_source_mean(profile, &mut values, random);
        }
        if self.cuts_sources() {
            self.draw_cut_sources(&mut values, random);
        }
        self.discrimination_errors().into_iter().for_each(|parameter| values.set(parameter, random.normal()));
        values
    }

    fn draw_cut_sources(&self, values: &mut Values, random: &mut Random) {
        let (scale, mut drawn) = (&self.scale, vec![(0.0, 0.0); self.tracers()]);
        for (profile, source) in self.sources.iter().enumerate() {
            source.draw(random, &mut drawn);
            for (tracer, (sd, mean)) in drawn.iter().enumerate() {
                values.set(Parameter::SourceSd { profile, tracer }, sd * scale.sd[tracer]);
                values.set(Parameter::SourceMean { profile, tracer }, scale.centre[tracer] + mean * scale.sd[tracer]);
            }
        }
        self.correlate_sources(values);
    }

    fn draw_noise(&self, values: &mut Values, random: &mut Random) {
        let (tracers, units) = (self.tracers(), &self.scale.sd);
        let covariance = match &self.noise {
            Noise::Known(_) => return,
            Noise::Multiplicative(prior) => return values.xi.fill_with(|| prior.draw(random)),
            Noise::Additive(priors) => {
                let variances = priors.iter().map(|prior| prior.draw(random).powi(2));
                nalgebra::DMatrix::from_diagonal(&nalgebra::DVector::from_iterator(tracers, variances))
            }
            // The correlation of a Wishart matrix with 2η + J − 1 degrees of freedom is LKJ(η).
            Noise::Residual => {
                let matrix = wishart(tracers, tracers as f64 + 3.0, random);
                let factors: Vec<f64> =
                    (0..tracers).map(|j| PositivePrior::HalfT(1.0).draw(random) / matrix[(j, j)].sqrt()).collect();
                matrix.map_with_location(|j, l, entry| entry * factors[j] * factors[l])
            }
            Noise::Moderated { .. } | Noise::InverseWishart { .. } => {
                let Some((df, root)) = self.inverse_wishart() else { return };
                let precision = wishart(tracers, df, random);
                &root
                    * precision.clone().cholesky().map_or(precision * f64::NAN, |factor| factor.inverse())
                    * root.transpose()
            }
        };
        values.residual = covariance.map_with_location(|j, l, entry| entry * units[j] * units[l]).as_slice().to_vec();
    }
}

impl Model {
    /// The degrees of freedom and the Cholesky factor of the scale matrix, if the residual covariance is
    /// inverse Wishart.
    pub(crate) fn inverse_wishart(&self) -> Option<(f64, nalgebra::DMatrix<f64>)> {
        let tracers = self.tracers();
        match &self.noise {
            Noise::InverseWishart { df, scale } => {
                Some((*df, nalgebra::DMatrix::identity(tracers, tracers) * scale.sqrt()))
            }
            Noise::Moderated { weight, centre } => {
                let scale = nalgebra::DMatrix::from_row_slice(tracers, tracers, centre) * *weight;
                Some((tracers as f64 - 1.0 + weight, nalgebra::Cholesky::new_unchecked(scale).unpack()))
            }
            _ => None,
        }
    }
}

/// Fills `effect` with what a normal effect of this SD adds to each source's log share.
pub fn draw_effect(effect: &mut [f64], sd: f64, random: &mut Random) {
    effect.fill_with(|| sd * random.normal());
    let mean = effect.iter().sum::<f64>() / effect.len() as f64;
    effect.iter_mut().for_each(|value| *value -= mean);
}

/// A Wishart matrix with identity scale, by Bartlett's decomposition.
fn wishart(size: usize, df: f64, random: &mut Random) -> nalgebra::DMatrix<f64> {
    let factor = nalgebra::DMatrix::from_fn(size, size, |j, l| match j.cmp(&l) {
        std::cmp::Ordering::Less => 0.0,
        std::cmp::Ordering::Equal => random.chi_squared(df - j as f64).sqrt(),
        std::cmp::Ordering::Greater => random.normal(),
    });
    &factor * factor.transpose()
}
