//! What one stretch of warm-up shows of the posterior's shape, and of how far trajectories go.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use nalgebra::DMatrix;

use super::chains::Point;
use super::hamiltonian::Trail;
use super::metric::{Packed, Shape, eigen, scale_columns};
use crate::lanes::{CHAINS, Lanes, splat, zeros};

/// The number of lengths at which each trajectory is measured.
pub const MARKS: usize = 8;

/// Trades move a sparse source's log share below this, so trajectories are not tuned to that part.
const SPARSE_FLOOR: f64 = -5.0;

/// Sums of values and of their squares, by coordinate.
struct Sums<S: Simd>(Vec<[Lanes<S>; 2]>);

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn add(&mut self, values: &[Lanes<S>]) {
        for (sums, &value) in self.0.iter_mut().zip(values) {
            *sums = [sums[0] + value, sums[1] + value * value];
        }
    }

    fn variances(&self, count: f64) -> Vec<f64> {
        let mean = |lanes: Lanes<S>| lanes.iter().sum::<f64>() / count;
        self.0.iter().map(|&[sum, squares]| (mean(squares) - mean(sum).powi(2)).max(0.0)).collect()
    }
}

pub struct Window<S: Simd> {
    pub trail: Trail<S>,
    dense: usize,
    /// By coordinate, the least value that counts.
    floors: Vec<f64>,
    /// What is taken off positions before they are squared.
    origin: Vec<f64>,
    whiten: Packed,
    /// The probe of the position before the trajectory.
    start: Vec<Lanes<S>>,
    probe: Vec<Lanes<S>>,
    offsets: Vec<Lanes<S>>,
    /// The number of draws.
    count: f64,
    position_sums: Sums<S>,
    gradient_sums: Sums<S>,
    /// Draw after draw of the dense coordinates; positions are whitened.
    positions: Vec<f64>,
    gradients: Vec<f64>,
    /// By mark, the trajectories that reached it and their expected squared jumps by coordinate.
    jumps: Vec<(f64, Vec<Lanes<S>>)>,
}

impl<S: Simd> Window<S> {
    /// A window for trajectories of up to `steps` steps from `point`.
    pub fn new(point: &Point<S>, shape: &Shape, sparse: &[usize], steps: usize) -> Self {
        let (simd, size, dense) = (point.value.simd, point.x.len(), shape.root.nrows());
        let mut floors = vec![f64::NEG_INFINITY; size];
        sparse.iter().for_each(|&k| floors[k] = SPARSE_FLOOR);
        let sums = || Sums(vec![[splat(simd, 0.0); 2]; size]);
        let marks = (1..=MARKS).map(|mark| (mark * steps).div_ceil(MARKS)).collect();
        let mut window = Self {
            trail: Trail { marks, positions: vec![zeros(simd, size); MARKS] },
            dense,
            whiten: Packed::new(&shape.inverse_root),
            origin: point.x.iter().zip(&floors).map(|(x, &floor)| x[0].max(floor)).collect(),
            floors,
            start: zeros(simd, size),
            probe: zeros(simd, size),
            offsets: zeros(simd, dense),
            count: 0.0,
            position_sums: sums(),
            gradient_sums: sums(),
            positions: Vec::new(),
            gradients: Vec::new(),
            jumps: vec![(0.0, zeros(simd, size)); MARKS],
        };
        window.measure(simd, &point.x);
        window.start.copy_from_slice(&window.probe);
        window
    }

    /// Sets the probe to a position's offset from the origin. Its dense part is whitened, so that a
    /// slow direction cannot hide behind a fast one of the same coordinates.
    #[simd]
    fn measure(&mut self, simd: S, x: &[Lanes<S>]) {
        for (i, probe) in self.probe.iter_mut().enumerate() {
            *probe = x[i].max(self.floors[i]) - self.origin[i];
        }
        self.offsets.copy_from_slice(&self.probe[..self.dense]);
        self.whiten.multiply(simd, &self.offsets, &mut self.probe);
    }

    /// Takes in the trail of a trajectory of `steps` steps, and the point that its iteration ended at.
    #[simd]
    pub fn add(&mut self, simd: S, steps: usize, acceptance: Lanes<S>, point: &Point<S>) {
        let (possible, positions) = (acceptance.simd_gt(1e-9), std::mem::take(&mut self.trail.positions));
        for (mark, position) in
            positions.iter().enumerate().take(self.trail.marks.partition_point(|&mark| mark <= steps))
        {
            self.measure(simd, position);
            let (reached, sums) = &mut self.jumps[mark];
            *reached += CHAINS as f64;
            for (i, sum) in sums.iter_mut().enumerate() {
                let jump = self.probe[i] - self.start[i];
                *sum += possible.select(jump * jump * acceptance, splat(simd, 0.0));
            }
        }
        self.trail.positions = positions;
        self.measure(simd, &point.x);
        self.start.copy_from_slice(&self.probe);
        self.count += CHAINS as f64;
        self.position_sums.add(&self.start);
        self.gradient_sums.add(&point.gradient);
        for chain in 0..CHAINS {
            self.positions.extend(self.start[..self.dense].iter().map(|x| x[chain]));
            self.gradients.extend(point.gradient[..self.dense].iter().map(|slope| slope[chain]));
        }
    }

    /// For each mark, the effective draws that an iteration would give in the slowest coordinate if
    /// trajectories ended anywhere from a quarter of the way to that mark, and their mean steps.
    /// A coordinate counts `leeway` times as efficient as it is.
    pub fn efficiencies(&self, leeway: &[f64]) -> [(f64, f64); MARKS] {
        let variances = self.position_sums.variances(self.count);
        // A sparse source that stays below its floor does not move.
        let sparse = self.floors.iter().any(|floor| floor.is_finite());
        let squared_jumps: Vec<Vec<f64>> = self
            .jumps
            .iter()
            .map(|(reached, sums)| sums.iter().map(|sum| sum.iter().sum::<f64>() / reached).collect())
            .collect();
        std::array::from_fn(|last| {
            let marks = (last + 1) / 4..=last;
            let count = marks.clone().count() as f64;
            let efficiency = |i: usize| {
                // With ρ = 1 − jump² / 2σ², an autoregressive chain gives (1 − ρ) / (1 + ρ).
                let jump = squared_jumps[marks.clone()].iter().map(|jumps| jumps[i]).sum::<f64>() / count;
                leeway[i] * jump / (4.0 * variances[i] - jump).max(1e-300)
            };
            let moving = (0..variances.len()).filter(|&i| variances[i] > 0.05 || i >= self.dense || !sparse);
            let steps = self.trail.marks[marks.clone()].iter().sum::<usize>() as f64 / count;
            (moving.map(efficiency).fold(1.0, f64::min), steps)
        })
    }

    /// The geometric mean of the draws' covariance and the inverse of the gradients', which is the
    /// covariance itself for a Gaussian however few the draws. Both are shrunk towards `old` by how
    /// little `effective` draws can say. Gradients do not show walls, so when the posterior is
    /// `walled` the shape is never wider than the draws.
    pub fn shape(&self, old: &Shape, effective: f64, walled: bool) -> Shape {
        let prior = 3.0 + 0.25 * self.dense as f64;
        let doubt = prior / (prior + effective);
        let narrowing = |ratio: f64| ratio.max(if walled { 1.0 } else { 1e-4 }).sqrt().sqrt();
        let spread = covariance(self.columns(&self.positions), doubt);
        let steepness = covariance(old.root.transpose() * self.columns(&self.gradients), doubt);
        let Some(factor) = spread.cholesky().map(|factor| factor.unpack()) else { return old.clone() };
        let (ratios, vectors) = eigen(factor.transpose() * steepness * &factor);
        let narrowed = ratios.map(narrowing);
        let root = &old.root * &factor * scale_columns(vectors.clone(), &narrowed.map(f64::recip));
        let undone = factor.solve_lower_triangular_unchecked(&old.inverse_root);
        let inverse_root = scale_columns(vectors, &narrowed).transpose() * undone;
        let (positions, gradients) =
            (self.position_sums.variances(self.count), self.gradient_sums.variances(self.count));
        let doubt = 3.0 / (3.0 + effective);
        let sd = |(i, &old): (usize, &f64)| {
            let (spread, steepness) = (positions[i] / (old * old), gradients[i] * old * old);
            old * ((spread + doubt) / (steepness + doubt)).sqrt().sqrt()
        };
        let shape = Shape { root, inverse_root, sds: (self.dense..).zip(&old.sds).map(sd).collect() };
        let finite = shape.root.iter().chain(&shape.inverse_root).chain(&shape.sds).all(|entry| entry.is_finite());
        if finite { shape } else { old.clone() }
    }

    fn columns(&self, draws: &[f64]) -> DMatrix<f64> {
        DMatrix::from_column_slice(self.dense, draws.len() / self.dense, draws)
    }
}

/// The covariance of the columns of `draws`, shrunk towards the identity. The few draws that lie
/// very far out are pulled in, since gradients near a wall have no variance to estimate.
fn covariance(mut draws: DMatrix<f64>, doubt: f64) -> DMatrix<f64> {
    let (mean, (size, count)) = (draws.column_mean(), draws.shape());
    draws.column_iter_mut().for_each(|mut draw| draw -= &mean);
    let norms = draws.map(|entry| entry * entry).row_sum_tr();
    let mut sorted = norms.as_slice().to_vec();
    let most = 16.0 * *sorted.select_nth_unstable_by(count * 3 / 4, f64::total_cmp).1;
    let draws = scale_columns(draws, &norms.map(|norm| (most / norm).min(1.0).sqrt()));
    &draws * draws.transpose() * ((1.0 - doubt) / count as f64) + DMatrix::identity(size, size) * doubt
}
