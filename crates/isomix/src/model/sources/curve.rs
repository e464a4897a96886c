//! The posterior of one tracer of a source that changes, given that source's own samples.
//!
//! ```text
//! sample = f(x) + u_x + Normal(0, σ²)      f: a level plus a Matérn 3/2 process with SD a and length scale ℓ
//! u_x    ~ Normal(0, b²)                   the nugget: what all samples at x have in common
//! ```
//!
//! `ℓ`, `a / σ` and `b / σ` take their values on a grid. Each node of it is weighted by its marginal likelihood, so a
//! draw includes the doubt about how smooth the curve is, and nothing is tuned.

use nalgebra::Matrix2;

use super::markov::{Evidence, Observation, Process, transitions};
use super::sd::{LogPrior, SdPosterior};
use crate::random::Random;

/// The SD of `ln a` around that of the typical size, and of `ln(b / σ)` around that of a half.
const LOG_SD: f64 = 1.25;
const TYPICAL_NUGGET: f64 = 0.5;

/// The powers of two that `a / σ` and `b / σ` can be.
const AMPLITUDES: std::ops::RangeInclusive<i32> = -4..=10;
const NUGGETS: std::ops::RangeInclusive<i32> = -4..=7;

/// The longest length scale, over the extent of the points. Such a curve is nearly a line.
const LONGEST: f64 = 4.0;

/// Nodes whose weight is below this fraction of the greatest are dropped.
const NEGLIGIBLE: f64 = 1e-3;

/// The places on the covariate where a source was sampled or is met.
#[derive(Debug, Clone)]
pub(super) struct Points {
    /// In order.
    pub values: Vec<f64>,
    /// The number of mixtures that meet it at each.
    pub mixtures: Vec<f64>,
}

/// One node of the grid.
#[derive(Debug, Clone, Copy)]
struct Node {
    /// The index of its length scale.
    length: usize,
    /// `(a / σ)²` and `(b / σ)²`.
    variance: f64,
    nugget: f64,
    sd: SdPosterior,
    weight: f64,
}

/// The posterior of a curve, in the user's units.
#[derive(Debug, Clone)]
pub(crate) struct Curve {
    /// What is taken off the observations, to keep their precision.
    origin: f64,
    /// One for each point.
    observations: Vec<Observation>,
    /// The part of a point's nugget variance that is drawn. The mixtures' own scatter stands for the rest, which for
    /// a single mixture is all: to draw that too would count it twice, and pull the shares towards an even diet.
    shared: Vec<f64>,
    /// For each length scale.
    transitions: Vec<Vec<Matrix2<f64>>>,
    nodes: Vec<Node>,
    /// The mean and the variance at each point.
    pub(super) moments: Vec<(f64, f64)>,
    /// The typical SD of a sample around the curve.
    pub spread: f64,
}

impl Curve {
    /// Given an observation at each point, the degrees of freedom and the sum of squares `within` them, the prior of
    /// σ and the typical size of `a`.
    pub(super) fn new(
        points: &Points,
        mut observations: Vec<Observation>,
        within: (f64, f64),
        (prior, typical): (LogPrior, f64),
    ) -> Self {
        let origin = observations.iter().find(|seen| seen.count > 0.0).map_or(0.0, |seen| seen.mean);
        observations.iter_mut().for_each(|seen| seen.mean -= origin);
        let is_seen = |(_, seen): &(f64, Observation)| seen.count > 0.0;
        let (visited, seen): (Vec<f64>, Vec<_>) =
            points.values.iter().copied().zip(observations.iter().copied()).filter(is_seen).unzip();
        let lengths = length_scales(&points.values, &visited);
        let mut curve = Self {
            origin,
            observations,
            shared: points.mixtures.iter().map(|count| 1.0 - count.max(1.0).recip()).collect(),
            transitions: lengths.iter().map(|&length| transitions(&points.values, length)).collect(),
            nodes: weighed_nodes(&lengths, (&visited, &seen), within, (prior, typical)),
            moments: Vec::new(),
            spread: 0.0,
        };
        let log_spread = |node: &Node| node.weight * libm::log(node.sd.mode * (1.0 + node.nugget).sqrt());
        curve.spread = libm::exp(curve.nodes.iter().map(log_spread).sum());
        curve.moments = curve.average_moments();
        curve
    }

    fn process(&self, node: &Node) -> Process<'_> {
        Process { transitions: &self.transitions[node.length], variance: node.variance, nugget: node.nugget }
    }

    /// How far a point's own samples pull its value from `f` to their mean, and the variance that the nugget adds.
    fn nugget_at(&self, node: &Node, point: usize) -> (f64, f64) {
        let information = node.nugget * self.observations[point].count;
        let pull = information / (1.0 + information);
        (pull, node.nugget * (1.0 - pull) * self.shared[point])
    }

    fn average_moments(&self) -> Vec<(f64, f64)> {
        let (mut sums, mut states) = (vec![(0.0, 0.0); self.observations.len()], Vec::new());
        for node in &self.nodes {
            let (process, unit) = (self.process(node), node.sd.root_mean_square().powi(2));
            let evidence = process.filter(&self.observations, &mut states);
            for (point, (mean, variance)) in process.smooth(&mut states, &evidence).into_iter().enumerate() {
                let (pull, added) = self.nugget_at(node, point);
                let mean = mean + pull * (self.observations[point].mean - mean);
                sums[point].0 += node.weight * mean;
                sums[point].1 += node.weight * (mean * mean + unit * ((1.0 - pull).powi(2) * variance + added));
            }
        }
        sums.into_iter().map(|(mean, square)| (self.origin + mean, (square - mean * mean).max(0.0))).collect()
    }

    /// The number of normal deviates that [`Self::draw`] takes.
    pub(super) fn deviates(&self) -> usize {
        1 + 3 * self.observations.len()
    }

    /// One draw of the SD around the curve, and of the source's value at every point.
    pub(super) fn draw(&self, mut deviates: impl Iterator<Item = f64>, random: &mut Random) -> (f64, Vec<f64>) {
        let mut left = random.uniform();
        let is_drawn = |node: &&Node| {
            left -= node.weight;
            left <= 0.0
        };
        let node = self.nodes.iter().find(is_drawn).unwrap_or(&self.nodes[0]);
        let (process, sd, mut states) = (self.process(node), node.sd.mode * node.sd.draw_ratio(random), Vec::new());
        let mut error = || sd * deviates.next().unwrap_or_default();
        let evidence = process.filter(&self.observations, &mut states);
        let mut values = process.draw(&states, &evidence, &mut error);
        for (point, value) in values.iter_mut().enumerate() {
            let (pull, added) = self.nugget_at(node, point);
            *value += self.origin + pull * (self.observations[point].mean - *value) + added.sqrt() * error();
        }
        (sd * (1.0 + node.nugget).sqrt(), values)
    }
}

/// From the longest by halves to the mean gap between the `visited` points. What is quicker than that is the nugget.
fn length_scales(points: &[f64], visited: &[f64]) -> Vec<f64> {
    let span = |values: &[f64]| values[values.len() - 1] - values[0];
    let extent = if span(points) > 0.0 { span(points) } else { 1.0 };
    let gap = if visited.len() > 1 { span(visited) / (visited.len() - 1) as f64 } else { extent };
    let shortest = gap.clamp(1e-4 * extent, extent / LONGEST) * 0.7;
    std::iter::successors(Some(LONGEST * extent), |length| Some(length / 2.0).filter(|&half| half >= shortest))
        .collect()
}

/// The nodes that the observations leave likely, with weights that sum to one.
fn weighed_nodes(
    lengths: &[f64],
    (visited, seen): (&[f64], &[Observation]),
    within: (f64, f64),
    (prior, typical): (LogPrior, f64),
) -> Vec<Node> {
    let (mut nodes, mut states) = (Vec::new(), Vec::new());
    let differ = seen.iter().any(|other| other.mean != seen[0].mean);
    let df = within.0 + if differ { seen.len() as f64 - 1.0 } else { 0.0 };
    for (length, transitions) in lengths.iter().map(|&length| transitions(visited, length)).enumerate() {
        for (amplitude, nugget) in AMPLITUDES.flat_map(|a| NUGGETS.map(move |b| (2f64.powi(a), 2f64.powi(b)))) {
            let process = Process { transitions: &transitions, variance: amplitude.powi(2), nugget: nugget.powi(2) };
            let Evidence { log_likelihood, squares, .. } = process.filter(seen, &mut states);
            // With a / σ fixed, the prior of a is a second one on σ.
            let of_amplitude = LogPrior { mean: libm::log(typical / amplitude), variance: LOG_SD * LOG_SD };
            let (prior, agreement) = prior.times(of_amplitude);
            let sd = SdPosterior::new((((squares + within.1) / df.max(1.0)).sqrt(), df), prior);
            let of_nugget = -0.5 * (libm::log(nugget / TYPICAL_NUGGET) / LOG_SD).powi(2);
            let weight = log_likelihood + sd.log_evidence() + agreement + of_nugget;
            nodes.push(Node { length, variance: process.variance, nugget: process.nugget, sd, weight });
        }
    }
    let best = nodes.iter().map(|node| node.weight).fold(f64::NEG_INFINITY, f64::max);
    nodes.iter_mut().for_each(|node| node.weight = libm::exp(node.weight - best));
    nodes.retain(|node| node.weight > NEGLIGIBLE);
    let total: f64 = nodes.iter().map(|node| node.weight).sum();
    nodes.iter_mut().for_each(|node| node.weight /= total);
    nodes
}
