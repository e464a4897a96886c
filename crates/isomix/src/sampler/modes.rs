//! Tells the posterior's separate modes apart, each with a Gaussian that approximates it.

use fearless_simd::prelude::*;
use nalgebra::{DMatrix, DVector};

use super::chains::Chains;
use super::climb;
use super::metric::{Shape, eigen, scale_columns};
use super::peaks::Peak;
use crate::density::Need;
use crate::lanes::{CHAINS, Lanes, splat};

/// Coordinates are scaled so that none is much wider than 1; no precision is taken as less than this.
const LEAST_PRECISION: f64 = 0.25;

/// The precision that a held coordinate is given until draws show better.
const HELD_PRECISION: f64 = 25.0;

/// A mode whose approximate mass is this many nats below the largest is ignored.
const NEGLIGIBLE: f64 = 10.0;

/// A ridge with an SD below this is so thin that its curving matters.
const STIFF: f64 = 0.05;

const MOST_MODES: usize = 32;

/// A peak with the Gaussian that has its curvature.
#[derive(Debug, Clone)]
pub struct Mode {
    pub centre: Vec<f64>,
    pub shape: Shape,
    /// The log determinant of the shape's root.
    pub log_volume: f64,
    pub log_mass: f64,
    /// The directions across its ridge, in the dense coordinates. They are orthogonal, and one SD long.
    pub stiff: Vec<Vec<f64>>,
}

/// The distinct modes that have any mass, the largest first, among `peaks` that have the highest first.
pub fn distinguish<S: Simd>(chains: &mut Chains<'_, S>, peaks: &[Peak]) -> Vec<Mode> {
    let (mut modes, high) = (Vec::new(), peaks.partition_point(|peak| peak.value > peaks[0].value - 3.0 * NEGLIGIBLE));
    extend(chains, &mut modes, &peaks[..high]);
    modes.sort_by(|a, b| b.log_mass.total_cmp(&a.log_mass));
    let least = modes[0].log_mass - NEGLIGIBLE;
    modes.into_iter().take(MOST_MODES).filter(|mode| mode.log_mass >= least).collect()
}

/// Adds the peaks that are none of `modes`, whatever their mass, so that chains can jump out of them.
pub fn extend<S: Simd>(chains: &mut Chains<'_, S>, modes: &mut Vec<Mode>, peaks: &[Peak]) {
    for peak in peaks {
        if is_new(chains, peak, modes) {
            modes.push(Mode::new(chains, peak));
        }
    }
}

fn is_new<S: Simd>(chains: &mut Chains<'_, S>, peak: &Peak, modes: &[Mode]) -> bool {
    modes.len() < 2 * MOST_MODES
        && modes.iter().all(|mode| mode.distance(&peak.x) > 1.0)
        && modes.iter().all(|mode| is_parted(chains, peak, mode))
}

/// Whether the straight way from a peak to a mode dips by more than trajectories cross easily.
fn is_parted<S: Simd>(chains: &mut Chains<'_, S>, peak: &Peak, mode: &Mode) -> bool {
    let along = Lanes::simd_from(chains.density.simd, [0.12, 0.3, 0.5, 0.75]);
    let way: Vec<_> = mode.centre.iter().zip(&peak.x).map(|(to, from)| along * (to - from)).collect();
    place(chains, &peak.x, &way, 1.0);
    chains.trial.value.simd_gt(peak.value.min(mode.log_mass - mode.log_volume) - 1.0).any_false()
}

impl Mode {
    fn new<S: Simd>(chains: &mut Chains<'_, S>, peak: &Peak) -> Self {
        let (precision, rest) = curvature(chains, &peak.x);
        let (values, vectors) = eigen(precision);
        let roots = values.map(|value| value.abs().max(LEAST_PRECISION).sqrt());
        let power = |factors: &DVector<f64>| scale_columns(vectors.clone(), factors) * vectors.transpose();
        let sds = rest.iter().map(|precision| precision.max(1.0).sqrt().recip()).collect();
        let shape = Shape { root: power(&roots.map(f64::recip)), inverse_root: power(&roots), sds };
        let log_volume = -roots.iter().map(|&root| libm::log(root)).sum::<f64>();
        let stiff = vectors.column_iter().zip(&roots).filter(|(_, root)| **root > STIFF.recip());
        let stiff = stiff.map(|(vector, root)| vector.iter().map(|entry| entry / root).collect()).collect();
        Self { stiff, centre: peak.x.clone(), shape, log_volume, log_mass: peak.value + log_volume }
    }

    /// The Mahalanobis distance of `x` in the dense coordinates.
    fn distance(&self, x: &[f64]) -> f64 {
        let offset = DVector::from_fn(self.shape.root.nrows(), |i, _| x[i] - self.centre[i]);
        (&self.shape.inverse_root * offset).norm()
    }
}

/// Minus the Hessian at `x` by central differences: all of it for the dense coordinates, and for the
/// rest an estimate of its diagonal from random signs.
fn curvature<S: Simd>(chains: &mut Chains<'_, S>, x: &[f64]) -> (DMatrix<f64>, Vec<f64>) {
    const PROBES: usize = 12;
    let (simd, coordinates) = (chains.density.simd, chains.density.coordinates.clone());
    let (dense, zero) = (coordinates.dense, splat(simd, 0.0));
    let mut direction = vec![zero; x.len()];
    place(chains, x, &direction, 0.0);
    let slacks = (0..chains.walls.all.len()).map(|wall| chains.walls.slack(wall, chains.density.shares())[0]);
    let step = slacks.fold(1e-2, f64::min) * 1e-3;
    let mut precision = DMatrix::zeros(dense, dense);
    for first in (0..dense).step_by(CHAINS) {
        let columns = first..dense.min(first + CHAINS);
        direction.fill(zero);
        columns.clone().for_each(|column| direction[column][column - first] = 1.0);
        let change = difference(chains, x, &direction, step);
        columns.for_each(|column| (0..dense).for_each(|row| precision[(row, column)] = change[row][column - first]));
    }
    precision = (&precision + precision.transpose()) / 2.0;
    for &(held, _) in coordinates.held.iter().filter(|(held, _)| *held < dense) {
        precision.row_mut(held).fill(0.0);
        precision.column_mut(held).fill(0.0);
        precision[(held, held)] = HELD_PRECISION;
    }
    let mut rest = vec![0.0; x.len() - dense];
    direction.fill(zero);
    for _ in 0..if rest.is_empty() { 0 } else { PROBES } {
        direction[dense..].iter_mut().for_each(|sign| sign.fill_with(|| (chains.random.uniform() - 0.5).signum()));
        let change = difference(chains, x, &direction, step);
        for (i, sum) in (dense..).zip(&mut rest) {
            *sum += (change[i] * direction[i]).iter().sum::<f64>() / (PROBES * CHAINS) as f64;
        }
    }
    (precision, rest)
}

/// Evaluates the trial at `x + step × direction`.
fn place<S: Simd>(chains: &mut Chains<'_, S>, x: &[f64], direction: &[Lanes<S>], step: f64) {
    for ((trial, &x), &direction) in chains.trial.x.iter_mut().zip(x).zip(direction) {
        *trial = direction * step + x;
    }
    climb::evaluate(chains.density.simd, chains, &[], Need::Estimate);
}

/// How fast the gradient falls along `direction`.
fn difference<S: Simd>(chains: &mut Chains<'_, S>, x: &[f64], direction: &[Lanes<S>], step: f64) -> Vec<Lanes<S>> {
    place(chains, x, direction, -step);
    let behind = chains.trial.gradient.clone();
    place(chains, x, direction, step);
    behind.iter().zip(&chains.trial.gradient).map(|(&behind, &ahead)| (behind - ahead) * (0.5 / step)).collect()
}

/// The number of modes that have real mass beside the first, which is the largest and counts too.
pub fn rivals(modes: &[Mode]) -> usize {
    modes.iter().filter(|mode| mode.log_mass > modes[0].log_mass - 3.0).count()
}

/// Starts the chains in turn from each of `modes`, `spread` times as widely as its Gaussian,
/// or less where the density would otherwise be far below any that they will meet.
pub fn start<S: Simd>(chains: &mut Chains<'_, S>, modes: &[Mode], spread: f64) {
    let (simd, size) = (chains.density.simd, chains.current.x.len());

    let mut offsets = vec![splat(simd, 0.0); size];
    for chain in 0..CHAINS {
        let Mode { centre, shape, .. } = &modes[chain % modes.len()];
        let dense = &shape.root * DVector::from_fn(shape.root.nrows(), |_, _| spread * chains.random.normal());
        let rest: Vec<f64> = shape.sds.iter().map(|sd| sd * chains.random.normal()).collect();
        for (i, &offset) in dense.iter().chain(&rest).enumerate() {
            (chains.trial.x[i][chain], offsets[i][chain]) = (centre[i], offset);
        }
    }
    chains.evaluate_trial(simd);
    chains.current.clone_from(&chains.trial);
    let (centres, lowest) = (chains.current.x.clone(), chains.current.value - (20.0 + 2.0 * size as f64));
    let mut waiting = lowest.is_finite();
    for attempt in 0..30 {
        for ((trial, &centre), &offset) in chains.trial.x.iter_mut().zip(&centres).zip(&offsets) {
            *trial = centre + offset * 0.7f64.powi(attempt);
        }
        chains.evaluate_trial(simd);
        let placed = waiting & chains.trial.value.simd_gt(lowest);
        chains.current.take(placed, &chains.trial);
        waiting &= !placed;
        if waiting.all_false() {
            break;
        }
    }
}
