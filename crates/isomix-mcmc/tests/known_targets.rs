//! The sampler on targets whose answers are known. Tolerances are in Monte Carlo errors.

use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::prelude::*;
use isomix_mcmc::diagnostics::{Summariser, Summary};
use isomix_mcmc::lanes::{CHAINS, Lanes, splat, with_lanes};
use isomix_mcmc::random::Random;
use isomix_mcmc::{
    Chains, Draws, Error, Join, Layout, Need, Run, Stop, Target, UntilEss, Wall, Walls, Watcher, unwatched,
};

const ESS: f64 = 2000.0;
const SEEDS: [u64; 3] = [1, 2, 3];

/// The log density of one chain, given its first stage if it is cut. It writes the gradient.
type LogDensity<'a> = &'a (dyn Fn(&[f64], f64, &mut [f64]) -> f64 + Sync);

/// A target that is evaluated chain by chain.
#[derive(Clone)]
struct Scalar<'a, S: Simd> {
    layout: Layout,
    log_density: LogDensity<'a>,
    /// Starts are this many times as wide as the default.
    start_width: f64,
    /// If any, the coordinates are all but the last of these.
    proportions: Vec<Lanes<S>>,
    /// A standard normal first stage: as drawn, and as conditioned on.
    drawn: [f64; CHAINS],
    first_stage: [f64; CHAINS],
    /// With one, it claims to be so costly that a run has two branches.
    join: Option<Join>,
}

impl<S: Simd> Target<S> for Scalar<'_, S> {
    fn layout(&self) -> Layout {
        self.layout.clone()
    }

    fn evaluate(&mut self, simd: S, x: &[Lanes<S>], gradient: &mut [Lanes<S>], _: Need) -> Lanes<S> {
        let mut value = splat(simd, 0.0);
        for chain in 0..CHAINS {
            let (point, mut own): (Vec<_>, _) = (x.iter().map(|x| x[chain]).collect(), vec![0.0; x.len()]);
            value[chain] = (self.log_density)(&point, self.first_stage[chain], &mut own);
            gradient.iter_mut().zip(own).for_each(|(gradient, own)| gradient[chain] = own);
        }
        if let Some((last, first)) = self.proportions.split_last_mut() {
            first.copy_from_slice(x);
            *last = x.iter().fold(splat(simd, 1.0), |rest, &x| rest - x);
        }
        value
    }

    fn cost(&self, _: Need) -> f64 {
        if self.join.is_some() { 1e5 } else { 100.0 }
    }

    fn fork<'a>(&self) -> Option<(Box<dyn Target<S> + 'a>, Join)>
    where
        Self: 'a,
    {
        Some((Box::new(self.clone()), self.join?))
    }

    fn proportions(&self) -> &[Lanes<S>] {
        &self.proportions
    }

    fn initialise(&self, x: &mut [Lanes<S>], _: bool, _: &mut Random) {
        let centre = if self.proportions.is_empty() { 0.0 } else { 0.2 };
        x.iter_mut().for_each(|x| *x = *x * self.start_width + centre);
    }

    fn draw_cut(&mut self, random: Option<&mut Random>) {
        self.drawn = random.map_or([0.0; CHAINS], |random| std::array::from_fn(|_| random.normal()));
        self.first_stage = self.drawn;
    }

    fn share_cut(&mut self, chain: Option<usize>) {
        self.first_stage = chain.map_or(self.drawn, |chain| [self.drawn[chain]; CHAINS]);
    }
}

struct Case<'a> {
    layout: Layout,
    log_density: LogDensity<'a>,
    start_width: f64,
    simplex: usize,
    join: Option<Join>,
}

impl<'a> Case<'a> {
    fn new(size: usize, log_density: LogDensity<'a>) -> Self {
        Self { layout: Layout::new(size), log_density, start_width: 1.0, simplex: 0, join: None }
    }

    fn sample(&self, seed: u64, watcher: Watcher<'_>) -> Result<(Draws, Run), Error> {
        let Self { log_density, start_width, join, .. } = *self;
        with_lanes!(simd => {
            let (layout, proportions, drawn) = (self.layout.clone(), vec![splat(simd, 0.0); self.simplex], [0.0; CHAINS]);
            let mut target = Scalar { layout, log_density, start_width, proportions, drawn, first_stage: drawn, join };
            isomix_mcmc::sample(Chains::new(simd, &mut target, Random::new(seed, 0)), None, &mut UntilEss(ESS), watcher)
        })
    }

    /// A run for each seed, all of which have converged.
    fn converged(&self) -> [(Draws, Run); 3] {
        SEEDS.map(|seed| {
            let (draws, run) = self.sample(seed, &unwatched).unwrap();
            assert!(UntilEss(ESS).shortfall(&draws) <= 1.0 && run.is_reliable(), "{run:?}");
            (draws, run)
        })
    }
}

/// Asserts the expectation of a function of the parameters.
#[track_caller]
fn assert_expects(draws: &Draws, exact: f64, function: impl Fn(&[f64]) -> f64) {
    let at = |draw: usize| function(&draws.parameters.iter().map(|column| column[draw]).collect::<Vec<_>>());
    let values: Vec<f64> = (0..draws.len()).map(at).collect();
    let Summary { mean, mcse_mean, .. } = Summariser::new(CHAINS, draws.chain_length()).summarise(&values);
    assert!((mean - exact).abs() < 4.5 * mcse_mean, "{mean} ± {mcse_mean} is not {exact}");
}

/// A stationary AR(1) process with correlation `rho`, whose coordinate `i` has the mean `i / 10` and the SD `sd(i)`.
fn autoregression(x: &[f64], gradient: &mut [f64], rho: f64, sd: fn(usize) -> f64) -> f64 {
    let z = |i: usize| (x[i] - i as f64 / 10.0) / sd(i);
    gradient[0] = -z(0) / sd(0);
    let mut value = -0.5 * z(0) * z(0);
    for i in 1..x.len() {
        let innovation = z(i) - rho * z(i - 1);
        let pull = innovation / (1.0 - rho * rho);
        (gradient[i], gradient[i - 1]) = (-pull / sd(i), gradient[i - 1] + rho * pull / sd(i - 1));
        value -= 0.5 * innovation * pull;
    }
    value
}

#[test]
fn a_correlated_gaussian_whose_scales_span_three_orders_of_magnitude() {
    let sd = |i: usize| 10f64.powf(-(i as f64) / 3.0);
    for (draws, _) in Case::new(10, &|x, _, gradient| autoregression(x, gradient, 0.99, sd)).converged() {
        let z = |x: &[f64], i: usize| (x[i] - i as f64 / 10.0) / sd(i);
        for i in [0, 4, 9] {
            assert_expects(&draws, 0.0, |x| z(x, i));
            assert_expects(&draws, 0.99f64.powi(i as i32), |x| z(x, 0) * z(x, i));
        }
        assert_expects(&draws, 0.02, |x| (z(x, 5) - z(x, 4)).powi(2));
    }
}

#[test]
fn a_large_correlated_gaussian_with_a_mostly_diagonal_metric() {
    let mut case = Case::new(250, &|x, _, gradient| autoregression(x, gradient, 0.6, |_| 0.5));
    case.layout.dense = 5;
    for (draws, _) in case.converged() {
        assert_expects(&draws, 20.0, |x| x[200]);
        assert_expects(&draws, 0.6 * 0.25, |x| (x[100] - 10.0) * (x[101] - 10.1));
        assert_expects(&draws, 62.5, |x| (0..250).map(|i| (x[i] - i as f64 / 10.0).powi(2)).sum());
    }
}

/// Neal's funnel: `v ~ Normal(0, width²)` and four `x ~ Normal(0, e^v)`.
fn funnel(x: &[f64], gradient: &mut [f64], width: f64) -> f64 {
    let (v, precision) = (x[0], (-x[0]).exp());
    let squares = precision * x[1..].iter().map(|x| x * x).sum::<f64>();
    gradient[0] = -v / (width * width) - 2.0 + 0.5 * squares;
    (1..5).for_each(|i| gradient[i] = -x[i] * precision);
    -0.5 * (v / width).powi(2) - 2.0 * v - 0.5 * squares
}

#[test]
fn a_funnel() {
    let mut case = Case::new(5, &|x, _, gradient| funnel(x, gradient, 1.5));
    case.layout.held = vec![(0, 0.0)];
    for (draws, _) in case.converged() {
        assert_expects(&draws, 0.0, |x| x[0]);
        assert_expects(&draws, 2.25, |x| x[0] * x[0]);
        assert_expects(&draws, 0.022_75, |x| f64::from(x[0] < -3.0));
    }
}

#[test]
fn a_simplex_with_a_wall() {
    // Dirichlet(1, 1, 3), with p₀ ≤ p₁: the sum of those two is Beta(2, 3), and p₀ is uniform on its first half.
    let mut case = Case::new(2, &|x, _, gradient| {
        gradient.fill(-2.0 / (1.0 - x[0] - x[1]));
        2.0 * (1.0 - x[0] - x[1]).ln()
    });
    (case.simplex, case.start_width) = (3, 0.1);
    case.layout.walls = Walls::linear(3, vec![Wall { weights: vec![1.0, -1.0, 0.0], bound: 0.0 }]);
    for (draws, _) in case.converged() {
        let [first, second] = [0, 1].map(|k| &draws.parameters[k]);
        assert!(first.iter().zip(second).all(|(a, b)| 0.0 < *a && a < b && a + b < 1.0));
        assert_expects(&draws, 0.1, |x| x[0]);
        assert_expects(&draws, 0.3, |x| x[1]);
        assert_expects(&draws, 0.1, |x| f64::from(x[0] < 0.05 * (x[0] + x[1])));
    }
}

/// A mixture of spherical Gaussians, each as its log weight, its centre in every coordinate, and its SD.
fn mixture(x: &[f64], gradient: &mut [f64], components: &[[f64; 3]]) -> f64 {
    let log = |&[weight, centre, sd]: &[f64; 3]| {
        weight - x.iter().map(|x| 0.5 * ((x - centre) / sd).powi(2) + sd.ln()).sum::<f64>()
    };
    let mut logs: Vec<f64> = components.iter().map(log).collect();
    let value = isomix_mcmc::random::normalise_logs(&mut logs);
    for (&[_, centre, sd], log) in components.iter().zip(logs) {
        gradient.iter_mut().zip(x).for_each(|(gradient, x)| *gradient -= log.exp() * (x - centre) / (sd * sd));
    }
    value
}

#[test]
fn two_modes_of_unequal_weight_and_width() {
    // No trajectory crosses the valley, which is hundreds of nats deep. The lighter mode is the higher.
    let components = [[0.8f64.ln(), -1.0, 0.06], [0.2f64.ln(), 0.5, 0.03]];
    for (draws, run) in Case::new(3, &|x, _, gradient| mixture(x, gradient, &components)).converged() {
        assert_eq!(run.maxima, 2);
        assert!(run.jumps > 100, "{run:?}");
        assert!(draws.parameters[0].chunks(draws.chain_length()).all(|chain| chain.iter().any(|&x| x > 0.0)));
        assert_expects(&draws, 0.2, |x| f64::from(x[0] > 0.0));
        assert_expects(&draws, 0.2 * 0.03f64.powi(2), |x| f64::from(x[0] > 0.0) * (x[1] - 0.5).powi(2));
    }
}

#[test]
fn a_cut_posterior_has_all_the_variance_of_its_first_stage() {
    // x ~ Normal(φ, sd²) given φ ~ Normal(0, 1). The narrow one moves by a thousand SDs at each draw.
    for sd in [0.5, 1e-3] {
        let log_density =
            |x: &[f64], first_stage: f64, gradient: &mut [f64]| mixture(x, gradient, &[[0.0, first_stage, sd]]);
        let mut case = Case::new(2, &log_density);
        case.layout.cut = Some(0);
        for (draws, _) in case.converged() {
            assert_expects(&draws, 1.0 + sd * sd, |x| x[0] * x[0]);
            assert_expects(&draws, 2.0 * sd * sd, |x| (x[0] - x[1]).powi(2));
        }
    }
}

#[test]
fn a_landscape_whose_highest_maximum_few_starts_reach_is_not_reliable() {
    // Rastrigin's function in six dimensions, so steep that each maximum is far below the next.
    let mut case = Case::new(6, &|x, _, gradient| {
        gradient.iter_mut().zip(x).for_each(|(gradient, x)| *gradient = -40.0 * x - 6000.0 * (6.0 * x).sin());
        x.iter().map(|x| -20.0 * x * x + 1000.0 * (6.0 * x).cos()).sum()
    });
    case.start_width = 10.0;
    assert!(case.sample(1, &unwatched).unwrap().1.unexplored);
}

#[test]
fn a_seed_decides_the_draws_and_a_watcher_can_cancel() {
    let case = Case::new(5, &|x, _, gradient| funnel(x, gradient, 1.0));
    let [first, again, other] = [1, 1, 2].map(|seed| case.sample(seed, &unwatched).unwrap().0);
    assert!(first == again && first != other);
    let reports = AtomicUsize::new(0);
    assert_eq!(case.sample(1, &|_| reports.fetch_add(1, Ordering::Relaxed) < 2), Err(Error::Cancelled));
}

#[test]
fn two_branches_give_the_posterior_and_the_same_draws_on_one_thread_as_on_two() {
    static JOINS: AtomicUsize = AtomicUsize::new(0);
    let in_turn: Join = |one, other| _ = (one(), other(), JOINS.fetch_add(1, Ordering::Relaxed));
    let at_once: Join = |one, other| std::thread::scope(|scope| _ = (scope.spawn(other), one()));
    let log_density =
        |x: &[f64], first_stage: f64, gradient: &mut [f64]| mixture(x, gradient, &[[0.0, first_stage, 0.5]]);
    for (cut, variance) in [(None, 0.25), (Some(0), 1.25)] {
        let [serial, parallel] = [in_turn, at_once].map(|join| {
            let mut case = Case::new(2, &log_density);
            (case.layout.cut, case.join) = (cut, Some(join));
            case.converged()
        });
        assert!(JOINS.swap(0, Ordering::Relaxed) > 0 && serial == parallel);
        for (draws, _) in serial {
            assert_expects(&draws, variance, |x| x[0] * x[0]);
            assert_expects(&draws, 0.5, |x| (x[0] - x[1]).powi(2));
            let mut values = draws.parameters[0].clone();
            values.dedup();
            let moves = values.len();
            values.sort_by(f64::total_cmp);
            values.dedup();
            assert_eq!(values.len(), moves, "the branches share their random numbers");
        }
    }
}

#[test]
fn a_density_that_is_nowhere_a_number_is_an_error() {
    assert_eq!(Case::new(2, &|_, _, _| f64::NAN).sample(1, &unwatched), Err(Error::ZeroDensity));
}

#[test]
fn a_cut_posterior_on_a_thin_curved_ridge_that_no_gaussian_describes() {
    // x₀ ~ Normal(0, 1), and x₁ is within 0.002 of a parabola in it that the first stage shifts by ten times that.
    let mut case = Case::new(2, &|x, first_stage, gradient| {
        let residual = (x[1] - 0.05 * x[0] * x[0] - 0.02 * first_stage) / 0.002;
        (gradient[0], gradient[1]) = (residual * 50.0 * x[0] - x[0], -residual / 0.002);
        -0.5 * (x[0] * x[0] + residual * residual)
    });
    case.layout.cut = Some(0);
    for (draws, _) in case.converged() {
        assert_expects(&draws, 0.0, |x| x[0]);
        assert_expects(&draws, 1.0, |x| x[0] * x[0]);
        assert_expects(&draws, 4.04e-4, |x| (x[1] - 0.05 * x[0] * x[0]).powi(2));
    }
}

#[test]
fn a_log_density_too_large_to_show_small_differences_still_has_a_mode() {
    let case = Case::new(2, &|x, _, gradient| mixture(x, gradient, &[[0.0, 0.0, 1.0]]) - 1e20);
    assert!(case.sample(1, &unwatched).is_ok_and(|(_, run)| run.maxima > 0));
}
