//! Trajectories bounce off the walls.

use fearless_simd::prelude::*;

use super::metric::Metric;
use super::walls::Walls;
use crate::lanes::{CHAINS, Lanes, add_scaled, dot, splat, zeros};

/// A step that bounces more often than this for each wall has diverged.
const MOST_BOUNCES: usize = 12;

/// Vectors run over the dense coordinates.
pub struct Reflector<S: Simd> {
    /// Wall after wall of its normal `n` in linear coordinates, and of `M n` for the metric's covariance `M`.
    normals: Vec<f64>,
    pushes: Vec<f64>,
    /// `2 / nᵀ M n` by wall.
    weights: Vec<f64>,
    shares: Vec<Lanes<S>>,
    rates: Vec<Lanes<S>>,
    normal: Vec<Lanes<S>>,
}

impl<S: Simd> Reflector<S> {
    pub fn new(simd: S, walls: &Walls, metric: &Metric) -> Self {
        let (dense, sources) = (metric.covariance.nrows(), walls.all.first().map_or(0, |wall| wall.weights.len()));
        let (mut normals, mut pushes, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for wall in walls.all.iter().filter(|_| walls.linear) {
            let normal: Vec<f64> =
                wall.weights[..sources - 1].iter().map(|weight| weight - wall.weights[sources - 1]).collect();
            let push: Vec<f64> =
                (0..dense).map(|i| normal.iter().zip(&metric.covariance.column(i)).map(|(n, m)| n * m).sum()).collect();
            weights.push(2.0 / normal.iter().zip(&push).map(|(n, push)| n * push).sum::<f64>());
            normals.extend(normal);
            pushes.extend(push);
        }
        Self {
            normals,
            pushes,
            weights,
            shares: zeros(simd, sources),
            rates: zeros(simd, sources),
            normal: zeros(simd, dense),
        }
    }

    /// Moves linear coordinates in a straight line for `time`, reflecting exactly at each wall.
    #[inline(always)]
    pub fn drift(
        &mut self,
        walls: &Walls,
        mut time: Lanes<S>,
        x: &mut [Lanes<S>],
        momentum: &mut [Lanes<S>],
        velocity: &mut [Lanes<S>],
    ) {
        let (simd, own, dense) = (time.simd, self.shares.len() - 1, x.len());
        let (shares, rates) = (&mut self.shares[..=own], &mut self.rates[..=own]);
        for _ in 0..MOST_BOUNCES * walls.all.len() {
            let (mut last, mut last_rate) = (splat(simd, 1.0), splat(simd, 0.0));
            for k in 0..own {
                (shares[k], rates[k]) = (x[k], -velocity[k]);
                (last, last_rate) = (last - x[k], last_rate + velocity[k]);
            }
            (shares[own], rates[own]) = (last, last_rate);
            // The first wall is the one with the least slack ÷ rate; the end of the step counts as one.
            let (mut room, mut speed, mut first) = (time, splat(simd, 1.0), splat(simd, -1.0));
            for (index, wall) in walls.all.iter().enumerate() {
                let rate = if index <= own { rates[index] } else { -dot(rates, &wall.weights) };
                let slack = walls.slack(index, shares).max(0.0);
                let sooner = (slack * speed).simd_lt(room * rate);
                (room, speed) = (sooner.select(slack, room), sooner.select(rate, speed));
                first = sooner.select(splat(simd, index as f64), first);
            }
            let bounces = first.simd_ge(0.0);
            if bounces.all_false() {
                return add_scaled(x, time, velocity);
            }
            add_scaled(x, room / speed, velocity);
            time -= room / speed;
            let hit: [usize; CHAINS] = [first[0] as usize, first[1] as usize, first[2] as usize, first[3] as usize];
            let factor = bounces.select(speed * gather(simd, &self.weights, hit, 1, 0), splat(simd, 0.0));
            for (k, momentum) in momentum[..own].iter_mut().enumerate() {
                *momentum -= factor * gather(simd, &self.normals, hit, own, k);
            }
            for (i, velocity) in velocity[..dense].iter_mut().enumerate() {
                *velocity -= factor * gather(simd, &self.pushes, hit, dense, i);
            }
        }
        x[0] = time.simd_gt(0.0).select(splat(simd, f64::NAN), x[0]);
    }

    /// Reflects the momentum of the chains that have stepped over a curved wall, off the one that
    /// they are farthest beyond. That depends on the position alone, so the step stays reversible.
    #[inline(always)]
    pub fn turn_back(
        &mut self,
        walls: &Walls,
        metric: &Metric,
        shares: &[Lanes<S>],
        momentum: &mut [Lanes<S>],
        push: &mut [Lanes<S>],
    ) {
        let (simd, zero) = (shares[0].simd, splat(shares[0].simd, 0.0));
        let mut least = zero;
        for index in 0..walls.all.len() {
            least = least.min(walls.slack(index, shares));
        }
        let outside = least.simd_lt(0.0);
        if outside.all_false() {
            return;
        }
        self.normal.fill(zero);
        for index in 0..walls.all.len() {
            walls.add_normal(
                index,
                shares,
                walls.slack(index, shares).simd_eq(least).select(zero + 1.0, zero),
                &mut self.normal,
            );
        }
        metric.velocity.multiply(simd, &self.normal, push);
        let length = dot(&self.normal, push);
        let factor = (outside & length.simd_gt(0.0)).select(-2.0 * dot(push, momentum) / length, zero);
        add_scaled(&mut momentum[..shares.len()], factor, &self.normal);
    }
}

/// Entry `column` of each chain's own row of a table.
#[inline(always)]
fn gather<S: Simd>(simd: S, table: &[f64], rows: [usize; CHAINS], width: usize, column: usize) -> Lanes<S> {
    let at = |chain: usize| table[rows[chain] * width + column];
    Lanes::simd_from(simd, [at(0), at(1), at(2), at(3)])
}
