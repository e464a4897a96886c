//! A Matérn 3/2 process around an unknown level, in time that is linear in its points.
//!
//! The process and its slope are Markov (Hartikainen and Särkkä 2010), so a Kalman filter gives the likelihood, and a
//! pass backwards the posterior and joint draws. The level has a flat prior: the filter is run on the data and on a
//! column of ones at once, and the level is their generalised least-squares coefficient. Variances are in units of σ².

use nalgebra::{Matrix2, RowVector2, Vector2};

/// What was measured at one point. A count of zero is nothing.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Observation {
    pub mean: f64,
    pub count: f64,
}

/// What takes the process and its slope from each point to the next, for points in order and a length scale.
pub(super) fn transitions(points: &[f64], length: f64) -> Vec<Matrix2<f64>> {
    let transition = |pair: &[f64]| {
        let u = 3f64.sqrt() * (pair[1] - pair[0]) / length;
        Matrix2::new(1.0 + u, u, -u, 1.0 - u) * libm::exp(-u)
    };
    points.windows(2).map(transition).collect()
}

/// A process whose length scale and variances are given.
pub(super) struct Process<'a> {
    pub transitions: &'a [Matrix2<f64>],
    /// The variance of the curve.
    pub variance: f64,
    /// The variance of what the samples of one point have in common, apart from the curve.
    pub nugget: f64,
}

/// The process and its slope at one point.
#[derive(Debug, Clone, Copy)]
pub(super) struct State {
    /// A column for the data, and one for the ones.
    means: Matrix2<f64>,
    covariance: Matrix2<f64>,
}

/// What all observations say.
#[derive(Debug, Clone, Copy)]
pub(super) struct Evidence {
    /// The log likelihood, less the terms in σ.
    pub log_likelihood: f64,
    /// The sum of squares that bears on σ.
    pub squares: f64,
    pub level: f64,
    pub level_variance: f64,
}

impl Process<'_> {
    fn predict(&self, state: &State, transition: &Matrix2<f64>) -> State {
        let stationary = Matrix2::identity() * self.variance;
        let covariance = transition * (state.covariance - stationary) * transition.transpose() + stationary;
        State { means: transition * state.means, covariance }
    }

    /// Sets `states` to the state at each point, given the observations up to it.
    pub fn filter(&self, observations: &[Observation], states: &mut Vec<State>) -> Evidence {
        let mut state = State { means: Matrix2::zeros(), covariance: Matrix2::identity() * self.variance };
        let (mut products, mut log_determinant) = (Matrix2::zeros(), 0.0);
        states.clear();
        for (point, observation) in observations.iter().enumerate() {
            if point > 0 {
                state = self.predict(&state, &self.transitions[point - 1]);
            }
            if observation.count > 0.0 {
                let variance = state.covariance.m11 + self.nugget + observation.count.recip();
                let surprise = RowVector2::new(observation.mean, 1.0) - state.means.row(0);
                let gain = state.covariance.column(0) / variance;
                state.means += gain * surprise;
                state.covariance -= gain * gain.transpose() * variance;
                products += surprise.transpose() * surprise / variance;
                log_determinant += libm::log(variance);
            }
            states.push(state);
        }
        let level = products.m12 / products.m22;
        Evidence {
            log_likelihood: -0.5 * (log_determinant + libm::log(products.m22)),
            squares: (products.m11 - level * products.m12).max(0.0),
            level,
            level_variance: products.m22.recip(),
        }
    }

    /// The prediction of the next point from a filtered state, and the regression of that state on the next.
    fn regression(&self, state: &State, point: usize) -> (State, Matrix2<f64>) {
        let transition = &self.transitions[point];
        let next = self.predict(state, transition);
        (next, state.covariance * transition.transpose() * next.covariance.try_inverse().unwrap_or_default())
    }

    /// The curve's mean and variance at each point, given the filtered `states` (Rauch, Tung and Striebel 1965).
    pub fn smooth(&self, states: &mut [State], evidence: &Evidence) -> Vec<(f64, f64)> {
        for point in (0..states.len() - 1).rev() {
            let ((predicted, gain), next) = (self.regression(&states[point], point), states[point + 1]);
            states[point].means += gain * (next.means - predicted.means);
            states[point].covariance += gain * (next.covariance - predicted.covariance) * gain.transpose();
        }
        let moments = |state: &State| {
            let of_level = 1.0 - state.means.m12;
            let variance = state.covariance.m11.max(0.0) + of_level * of_level * evidence.level_variance;
            (state.means.m11 + of_level * evidence.level, variance)
        };
        states.iter().map(moments).collect()
    }

    /// One joint draw of the curve at every point, from the last to the first (Carter and Kohn 1994). It takes one
    /// `error` with SD σ, and then two for each point.
    pub fn draw(&self, states: &[State], evidence: &Evidence, mut error: impl FnMut() -> f64) -> Vec<f64> {
        let level = evidence.level + evidence.level_variance.sqrt() * error();
        let (less_level, mut curve) = (Vector2::new(1.0, -level), vec![0.0; states.len()]);
        let mut next: Option<Vector2<f64>> = None;
        for (point, state) in states.iter().enumerate().rev() {
            let (mut mean, mut covariance) = (state.means * less_level, state.covariance);
            if let Some(next) = next {
                let (predicted, gain) = self.regression(state, point);
                mean += gain * (next - predicted.means * less_level);
                covariance -= gain * predicted.covariance * gain.transpose();
            }
            // Close to the next point the slope has the larger variance, so it is the pivot.
            let (shared, own, slope_sd) = (error(), error(), covariance.m22.max(0.0).sqrt());
            let with_slope = if slope_sd > 0.0 { covariance.m12 / slope_sd } else { 0.0 };
            let rest = (covariance.m11 - with_slope * with_slope).max(0.0).sqrt();
            let drawn = mean + Vector2::new(with_slope * shared + rest * own, slope_sd * shared);
            (curve[point], next) = (level + drawn.x, Some(drawn));
        }
        curve
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;

    #[test]
    fn the_filter_the_smoother_and_the_draws_are_those_of_the_dense_process() {
        let (points, length, variance, nugget) = ([0.0, 1.0, 1.001, 4.0, 4.5, 9.0, 30.0], 5.0, 6.0, 0.3);
        let seen = [(1, 0.4, 3.0), (3, 2.5, 1.0), (4, 1.9, 8.0), (5, -1.0, 2.0)];
        let kernel = |a: usize, b: usize| {
            let u = 3f64.sqrt() * f64::abs(points[a] - points[b]) / length;
            variance * (1.0 + u) * (-u).exp()
        };
        // A level with this variance is as good as one with a flat prior.
        let wide = 1e7;
        let noise = |a: usize, b: usize| f64::from(a == b) * (nugget + 1.0 / seen[a].2);
        let among = DMatrix::from_fn(4, 4, |a, b| wide + kernel(seen[a].0, seen[b].0) + noise(a, b));
        let across = DMatrix::from_fn(7, 4, |a, b| wide + kernel(a, seen[b].0));
        let (data, factor) = (DVector::from_fn(4, |a, _| seen[a].1), among.cholesky().unwrap());
        let mean = &across * factor.solve(&data);
        let covariance =
            DMatrix::from_fn(7, 7, |a, b| wide + kernel(a, b)) - &across * factor.solve(&across.transpose());

        let mut observations = [Observation::default(); 7];
        seen.iter().for_each(|&(point, mean, count)| observations[point] = Observation { mean, count });
        let (transitions, mut states) = (transitions(&points, length), Vec::new());
        let process = Process { transitions: &transitions, variance, nugget };
        let evidence = process.filter(&observations, &mut states);
        let close = |a: f64, b: f64| assert!((a - b).abs() < 1e-4, "{a} is not {b}");
        close(evidence.squares, data.dot(&factor.solve(&data)));
        close(evidence.log_likelihood, -0.5 * (factor.determinant() / wide).ln());

        // A draw is linear in its errors, so one error at a time gives a root of its covariance.
        let response = |chosen: usize| {
            let mut errors = (0..).map(|index| f64::from(index == chosen));
            DVector::from_vec(process.draw(&states, &evidence, || errors.next().unwrap())) - &mean
        };
        let root = DMatrix::from_columns(&Vec::from_iter((0..15).map(response)));
        (&root * root.transpose()).iter().zip(&covariance).for_each(|(&a, &b)| close(a, b));
        for (point, found) in process.smooth(&mut states, &evidence).into_iter().enumerate() {
            close(found.0, mean[point]);
            close(found.1, covariance[(point, point)]);
        }
    }
}
