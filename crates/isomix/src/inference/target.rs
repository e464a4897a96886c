//! A model's density as the sampler's target.

use std::collections::HashSet;

use fearless_simd::Simd;
use isomix_mcmc::{Join, Layout, Need, Target, Wall, Walls};

use super::convergence::first_watched;
use super::sparse::sparse_sources;
use crate::base::parallel;
use crate::density::{Density, Form};
use crate::lanes::{CHAINS, Lanes};
use crate::model::Model;
use crate::model::shares::DietPrior;
use crate::random::Random;
use crate::study::Constraint;

/// The Dirichlet weight of an extreme start, in which one source dominates.
const UNEVEN: f64 = 0.3;

/// Coordinates have SDs of about 1 at most, so modes that differ by this much in one are far out in each other's tails.
const APART: f64 = 10.0;

/// How many times fewer effective draws than the shares are enough: of a source's SD or correlation, which the
/// stopping rule does not watch, and of any other coordinate that is neither dense nor an effect.
const SOURCE_SHAPE_RATIO: f64 = 5.0;
const OTHER_RATIO: f64 = 2.0;

#[derive(Clone)]
pub struct Posterior<'m, S: Simd> {
    density: Density<'m, S>,
    /// The groups whose shares are tested for drift.
    monitored: Vec<usize>,
    /// The standard error of each parameter that is cut.
    cut_errors: Vec<f64>,
}

impl<'m, S: Simd> Posterior<'m, S> {
    pub fn new(simd: S, model: &'m Model) -> Self {
        let cut_errors = model.cut_parameters().into_iter().map(|(_, error)| error).collect();
        Self { density: Density::new(simd, model), monitored: first_watched(model), cut_errors }
    }

    /// The coordinates that decide the diets.
    fn diets(&self) -> impl Iterator<Item = usize> {
        (0..self.density.coordinates.shares).chain(self.effects())
    }

    /// The coordinates of the effects that do not follow from the anchors.
    fn effects(&self) -> impl Iterator<Item = usize> {
        let width = self.density.model.study.sources.len() - 1;
        self.density.coordinates.effects.iter().flat_map(move |&(_, offset)| offset..offset + width)
    }
}

impl<S: Simd> Target<S> for Posterior<'_, S> {
    fn layout(&self) -> Layout {
        let (model, coordinates) = (self.density.model, &self.density.coordinates);
        let mut ess_ratios = vec![OTHER_RATIO; coordinates.size];
        self.effects().chain(0..coordinates.dense).for_each(|index| ess_ratios[index] = 1.0);
        coordinates.source_shapes.iter().for_each(|block| ess_ratios[block.clone()].fill(SOURCE_SHAPE_RATIO));
        Layout {
            size: coordinates.size,
            dense: coordinates.dense,
            parameters: model.parameters.len(),
            walls: if coordinates.linear() {
                Walls::linear(model.study.sources.len(), walls(model))
            } else {
                let (moving, reach) = self.density.moving_walls();
                Walls::softmax(model.study.sources.len(), walls(model)).with_computed(moving, reach)
            },
            held: coordinates.held.clone(),
            leading: self.diets().collect(),
            // The mixtures' own covariance can be put down to any one raw source.
            expects_modes: model.covaries(),
            long_tailed: sparse_sources(model),
            ess_ratios,
            // Only one diet's slab is straight. A chain from the middle of a curved one would seldom reach its ends.
            has_laplace_approximation: coordinates.linear()
                && model.extent.design.is_none()
                && coordinates.held.is_empty()
                && !coordinates.holds_noise,
            cut: model.is_cut().then_some(self.cut_errors.len()),
        }
    }

    fn evaluate(&mut self, simd: S, x: &[Lanes<S>], gradient: &mut [Lanes<S>], need: Need) -> Lanes<S> {
        self.density.evaluate(simd, x, gradient, need)
    }

    fn cost(&self, need: Need) -> f64 {
        self.density.cost(need)
    }

    fn parameters(&mut self, x: &[Lanes<S>], values: &mut [Lanes<S>], random: &mut Random) {
        self.density.parameters(self.density.simd, x, values, random);
    }

    fn proportions(&self) -> &[Lanes<S>] {
        self.density.shares()
    }

    fn initialise(&self, x: &mut [Lanes<S>], extreme: bool, random: &mut Random) {
        let (coordinates, weight) = (&self.density.coordinates, if extreme { UNEVEN } else { 1.0 });
        self.effects().for_each(|index| x[index] *= 2.0);
        // At the mean concentrations, every start meets the constraints on fractions.
        let reach = self.density.moving_walls().1.max(coordinates.shares);
        x[coordinates.shares..reach].iter_mut().for_each(|x| *x *= 0.0);
        for chain in 0..CHAINS {
            let x = x[..coordinates.shares].iter_mut().map(|x| &mut x[chain]);
            if let Form::Anchors(_) = coordinates.form {
                x.for_each(|x| *x = random.normal() / weight.sqrt());
            } else {
                let shares =
                    self.density.model.shares.diets.iter().flat_map(|prior| random_diet(prior, weight, random));
                x.zip(shares).for_each(|(x, share)| *x = if coordinates.linear() { share } else { libm::log(share) });
            }
        }
    }

    fn set_searching(&mut self, searching: bool) {
        self.density.hold_noise(searching);
    }

    fn reparameterise(&mut self, modes: &mut [Vec<f64>], rivals: usize) -> bool {
        // A slab follows the sources' means and the noise. Where modes differ in those, the coordinates that
        // straighten the slabs of one can hide the others.
        let diets: HashSet<usize> = self.diets().collect();
        let differs =
            |mode: &Vec<f64>| (0..mode.len()).any(|i| (mode[i] - modes[0][i]).abs() > APART && !diets.contains(&i));
        let have_one_slab = !modes[..rivals].iter().any(differs);
        self.density.recentre(modes) | (have_one_slab && self.density.straighten(modes))
    }

    fn reset(&mut self) {
        self.density = Density::new(self.density.simd, self.density.model);
    }

    fn is_approximate(&self) -> bool {
        self.density.is_sketched()
    }

    fn refine(&mut self) {
        self.density.refine();
    }

    fn fork<'a>(&self) -> Option<(Box<dyn Target<S> + 'a>, Join)>
    where
        Self: 'a,
    {
        Some((Box::new(self.clone()), |one, other| _ = parallel::join(one, other)))
    }

    fn draw_cut(&mut self, random: Option<&mut Random>) {
        match random {
            Some(random) => self.density.draw_sources(random),
            None => self.density.measured_sources(),
        }
    }

    fn cut_offset(&mut self, x: &[Lanes<S>], offset: &mut [Lanes<S>]) -> bool {
        self.density.unfollowed(x, offset)
    }

    fn share_cut(&mut self, chain: Option<usize>) {
        self.density.share_sources(chain);
    }

    /// The scores are for each standard error of the parameter.
    fn cut_scores(&mut self, x: &[Lanes<S>], scratch: &mut [Lanes<S>], scores: &mut [Lanes<S>]) {
        let derivatives = self.density.source_scores(x, scratch).zip(&self.cut_errors);
        scores.iter_mut().zip(derivatives).for_each(|(score, (derivative, &error))| *score = derivative * error);
    }

    fn monitored(&mut self, x: &[Lanes<S>], values: &mut Vec<Lanes<S>>) {
        self.density.push_shares(self.density.simd, x, &self.monitored, values);
    }
}

/// Each diet's constraints, on the shares of all the diets in a row.
fn walls(model: &Model) -> Vec<Wall> {
    let (diets, sources) = (&model.shares.diets, model.study.sources.len());
    let wall = |diet: usize, constraint: &Constraint| {
        let mut weights = vec![0.0; diets.len() * sources];
        weights[diet * sources..][..sources].copy_from_slice(&constraint.weights);
        Wall { weights, bound: constraint.bound }
    };
    let is_fixed = model.moving_constraints().is_empty();
    let fixed =
        |diet: usize| diets[diet].constraints.iter().filter(move |limit| is_fixed || limit.fractions.is_empty());
    (0..diets.len()).flat_map(|diet| fixed(diet).map(move |limit| wall(diet, limit))).collect()
}

/// A draw from a symmetric Dirichlet, pulled towards the prior's inner diet until it meets the constraints.
pub fn random_diet(prior: &DietPrior, weight: f64, random: &mut Random) -> Vec<f64> {
    let mut shares = random.dirichlet(&vec![weight; prior.inner_diet.len()]);
    for pull in (0..=20).map(|step| (0.02 + 0.05 * f64::from(step)).min(1.0)) {
        shares.iter_mut().zip(&prior.inner_diet).for_each(|(share, inner)| *share += pull * (inner - *share));
        if prior.permits(&shares) {
            break;
        }
    }
    shares
}
