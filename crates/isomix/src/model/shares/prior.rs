//! Draws from the prior of the shares.

use super::Shares;
use crate::random::{Random, normalise_logs};

impl Shares {
    /// `count` prior draws of the diet that has no effects. They are independent unless the
    /// constraints leave very little room; then they are a well-thinned Markov chain.
    pub fn draw(&self, count: usize, random: &mut Random) -> Vec<Vec<f64>> {
        let mut current = self.inner_diet.clone();
        let mut next = || {
            let tries = if self.constraints.is_empty() { 1 } else { 100 };
            match (0..tries).map(|_| self.draw_unconstrained(random)).find(|shares| self.permits(shares)) {
                Some(shares) => current = shares,
                None => (0..50 * current.len().pow(2)).for_each(|_| self.resplit_pair(&mut current, random)),
            }
            current.clone()
        };
        (0..count).map(|_| next()).collect()
    }

    fn draw_unconstrained(&self, random: &mut Random) -> Vec<f64> {
        if let Some(weights) = &self.dirichlet {
            return random.dirichlet(weights);
        }
        let mut logs = self.normal.draw(random);
        normalise_logs(&mut logs);
        logs.into_iter().map(libm::exp).collect()
    }

    /// A Metropolis step that splits the sum of two shares anew.
    fn resplit_pair(&self, shares: &mut [f64], random: &mut Random) {
        let a = random.index(shares.len());
        let b = (a + 1 + random.index(shares.len() - 1)) % shares.len();
        let weights = self.dirichlet.as_ref().map_or([1.0; 2], |weights| [weights[a], weights[b]]);
        // The softmax of normals, relative to a flat Dirichlet.
        let excess = |shares: &[f64]| if self.dirichlet.is_some() { 0.0 } else { self.normal.log_density(shares) };
        let (old, before, split) = ([shares[a], shares[b]], excess(shares), random.dirichlet(&weights));
        [shares[a], shares[b]] = [split[0] * (old[0] + old[1]), split[1] * (old[0] + old[1])];
        if !(self.permits(shares) && before - excess(shares) < random.exponential()) {
            [shares[a], shares[b]] = old;
        }
    }
}
