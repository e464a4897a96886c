//! What people know, fitted and compared with quadrature or with an equivalent model.

use isomix::Fit;
use isomix::diagnostics::Summary;
use isomix::fit::unwatched;

use crate::*;

/// Two known sources, so that the posterior of the first one's share is one integral.
const TWO: &str = "Source,Meand13C,SDd13C,Meand15N,SDd15N\nDeer,-26,3,3,2\nSalmon,-18,2,12,3\n";
const MEANS: [[f64; 2]; 2] = [[-26.0, -18.0], [3.0, 12.0]];
const SDS: [[f64; 2]; 2] = [[3.0, 2.0], [2.0, 3.0]];
const PAIR: &str = "d13C,d15N\n-23,6\n-21.5,7.5\n";
const PAIR_VALUES: [(usize, f64); 4] = [(0, -23.0), (1, 6.0), (0, -21.5), (1, 7.5)];

/// The first source's share in each level of `by`.
fn shares(input: &Input) -> Vec<Summary> {
    let fit = Fit::new(input.clone().set("ess = 4000").read(), &unwatched).unwrap();
    assert!(fit.converged(), "{}", input.shown());
    fit.parts.iter().map(|part| part.summary(0, 0)).collect()
}

fn share(input: &Input) -> Summary {
    shares(input)[0]
}

/// Within five Monte Carlo errors. An SD's error is at most 1.5 times a mean's for such tails.
#[track_caller]
fn assert_moments(found: Summary, (mean, sd): (f64, f64), error: f64) {
    let tolerance = 5.0 * found.mcse_mean.hypot(error);
    assert!((found.mean - mean).abs() < tolerance, "the mean {} is not {mean} ± {tolerance}", found.mean);
    assert!((found.sd - sd).abs() < 1.5 * tolerance, "the SD {} is not {sd} ± {}", found.sd, 1.5 * tolerance);
}

#[track_caller]
fn assert_agree(one: &Input, other: &Input) {
    let other = share(&other.clone().set("seed = 2"));
    assert_moments(share(one), (other.mean, other.sd), other.mcse_mean);
}

#[track_caller]
fn assert_exact(found: Summary, density: impl Fn(f64) -> f64) {
    let moment =
        |power: i32| (0..4000).map(|i| (i as f64 + 0.5) / 4000.0).map(|p| p.powi(power) * density(p)).sum::<f64>();
    let mean = moment(1) / moment(0);
    assert_moments(found, (mean, (moment(2) / moment(0) - mean * mean).sqrt()), 0.0);
}

fn normal(residual: f64, variance: f64) -> f64 {
    (-0.5 * residual * residual / variance).exp() / variance.sqrt()
}

fn mix(p: f64, values: [f64; 2]) -> f64 {
    p * values[0] + (1.0 - p) * values[1]
}

fn process(p: f64, sds: [f64; 2]) -> f64 {
    (p * sds[0]).powi(2) + ((1.0 - p) * sds[1]).powi(2)
}

/// The likelihood of values of tracers under the process error.
fn likelihood(p: f64, values: &[(usize, f64)]) -> f64 {
    values.iter().map(|&(j, value)| normal(value - mix(p, MEANS[j]), process(p, SDS[j]))).product()
}

fn known(mixtures: &str) -> Input {
    input(mixtures, TWO).set("error = 'process'")
}

#[test]
fn a_missing_cell_drops_that_cell_only() {
    let found = share(&known("d13C,d15N\n-23,NA\n,7.5\n,\n-20,9"));
    assert_exact(found, |p| likelihood(p, &[(0, -23.0), (1, 7.5), (0, -20.0), (1, 9.0)]));
}

#[test]
fn with_covarying_tracers_a_missing_cell_is_one_measured_with_no_precision() {
    let mixtures = |cells: &str| format!("d13C,SD,d15N,SD\n-23,0,6,0\n-21,0,{cells}\n-22,0,8,0");
    let raw = |cells: &str| input(mixtures(cells), SAMPLES).set("error = 'process'");
    assert_agree(&raw(","), &raw("7,1000"));
}

#[test]
fn measurement_error_adds_to_the_variance() {
    let found = share(&known("d13C,SD,d15N,SD\n-23,0.5,6,4\n-19,3,7.5,"));
    let terms = [(0, -23.0, 0.5), (1, 6.0, 4.0), (0, -19.0, 3.0), (1, 7.5, 0.0)];
    assert_exact(found, |p| {
        terms.iter().map(|&(j, y, sd)| normal(y - mix(p, MEANS[j]), process(p, SDS[j]) + sd * sd)).product()
    });
}

#[test]
fn a_summary_gives_the_posterior_of_its_sample() {
    let (sample, summary) = ("d13C,d15N\n-24,4\n-22,10\n-20,7", "Meand13C,SDd13C,Meand15N,SDd15N,n\n-22,2,7,3,3");
    let values = [(0, -24.0), (0, -22.0), (0, -20.0), (1, 4.0), (1, 7.0), (1, 10.0)];
    assert_exact(share(&known(summary)), |p| likelihood(p, &values));
    for error in ["", "error = 'additive'"] {
        assert_agree(&input(summary, SOURCES).set(error), &input(sample, SOURCES).set(error));
    }
}

#[test]
fn free_sources_with_one_sample_or_no_spread_are_known() {
    let share = |input: &Input| share(&input.clone().set("source_means = 'free'"));
    let single = each_line(TWO, |i, line| format!("{line},{}", if i == 0 { "n" } else { "1" }));
    assert_exact(share(&known(PAIR).table("sources", single)), |p| likelihood(p, &PAIR_VALUES));
    for sources in [
        "Source,d13C,d15N\nDeer,-26,3\nSalmon,-18,12",
        "Source,d13C,SD,d15N,SD,n\nDeer,-26,0,3,0,9\nSalmon,-18,0,12,0,9",
    ] {
        let found = share(&input(PAIR, sources).set("residual_sd = 2"));
        assert_exact(found, |p| PAIR_VALUES.iter().map(|&(j, y)| normal(y - mix(p, MEANS[j]), 4.0)).product());
    }
}

#[test]
fn a_free_source_of_one_raw_sample_borrows_the_others_spread() {
    // Deer has so many samples, with SD 2, that it is all but known. Salmon's mean is as uncertain as one sample.
    let samples = format!("Source,d13C\n{}Salmon,-18", "Deer,-28\nDeer,-24\n".repeat(5000));
    let found = share(&input("d13C\n-21", samples).set("source_means = 'free'"));
    assert_exact(found, |p| normal(-21.0 - mix(p, MEANS[0]), process(p, [2.0, 8f64.sqrt()])));
}

#[test]
fn two_similar_mixtures_are_not_far_vaguer_than_one() {
    for sources in [SOURCES, TWO, SAMPLES] {
        let [one, two] =
            ["d13C,d15N\n-22,7.5", "d13C,d15N\n-22,7.5\n-22.1,7.6"].map(|table| share(&input(table, sources)).sd);
        assert!(two < 1.25 * one, "the SD grows from {one} to {two}");
    }
}

#[test]
fn discrimination_shifts_the_sources_and_its_error_is_shared_or_not() {
    let shifted =
        |setting: &str| known("d13C\n-21\n-19.5\n-20").set("tracers = 'd13C'\ntrophic_steps = 2").set(setting);
    let table = "Source,d13C,SD\nSalmon,0.5,1\nDeer,1.5,2";
    let (means, sds) = ([-23.0, -17.0], [8f64.sqrt(), 2f64.sqrt()]);
    let given = |p: f64, shift: f64, variance: f64| -> f64 {
        [-21.0, -19.5, -20.0].iter().map(|y| normal(y - mix(p, means) - shift, process(p, SDS[0]) + variance)).product()
    };
    let independent = shifted("discrimination_error = 'independent'").table("discrimination", table);
    assert_exact(share(&independent), |p| given(p, 0.0, process(p, sds)));
    let over_z = |p: f64| {
        (-60..=60).map(|i| i as f64 / 10.0).map(|z| normal(z, 1.0) * given(p, z * mix(p, [4.0, 2.0]), 0.0)).sum()
    };
    assert_exact(share(&shifted("").table("discrimination", table)), over_z);
}

#[test]
fn discrimination_by_tissue_is_the_same_as_correcting_each_mixture() {
    let tissues = known("Tissue,d13C,d15N\nhair,-20,10\nblood,-20.5,9.5").set("discrimination_by = 'Tissue'");
    let found =
        share(&tissues.set("discrimination = { blood = { d13C = 1, d15N = 2 }, hair = { d13C = 3, d15N = 4 } }"));
    assert_exact(found, |p| likelihood(p, &PAIR_VALUES));
}

#[test]
fn priors_weigh_the_likelihood() {
    let beta = |a: f64, b: f64| move |p: f64| p.powf(a - 1.0) * (1.0 - p).powf(b - 1.0) * likelihood(p, &PAIR_VALUES);
    assert_exact(
        share(&known(PAIR).set("prior_counts = { Salmon = 90, Deer = 10 }\nprior_strength = 10")),
        beta(2.0, 10.0),
    );
    assert_exact(
        share(&known(PAIR).set("prior_means = { Deer = 0.8, Salmon = 0.2 }\nprior_sds = 0.1")),
        beta(12.0, 3.0),
    );
    let sites = known("Site,d13C,d15N\na,-23,6\nb,-23,6\na,-21.5,7.5\nb,-21.5,7.5").set("by = 'Site'");
    let found = shares(&sites.set("prior = { b = { Deer = 9, Salmon = 2 }, a = { Deer = 1, Salmon = 6 } }"));
    assert_exact(found[0], beta(1.0, 6.0));
    assert_exact(found[1], beta(9.0, 2.0));
}

#[test]
fn constraints_cut_the_posterior() {
    let within = |low: f64, high: f64| move |p: f64| f64::from(low < p && p < high) * likelihood(p, &PAIR_VALUES);
    assert_exact(share(&known(PAIR).set("constraints = 'Salmon > Deer'")), within(0.0, 0.5));
    assert_exact(share(&known(PAIR).set("constraints = ['Deer >= 0.6', 'Deer < 3 * Salmon']")), within(0.6, 0.75));
}

#[test]
fn constraints_hold_with_a_sparse_prior_and_three_sources() {
    let sources = format!("{TWO}Seal,-14,1,16,1");
    let settings =
        "prior = { Seal = 0.2, Deer = 1, Salmon = 1 }\nconstraints = ['Seal <= 0.1', 'Salmon + Seal > 0.8 * Deer']";
    let found = share(&known(PAIR).table("sources", sources).set(settings));
    // With seal = u⁵, the prior's spike at zero is flat in u.
    let seals = Vec::from_iter((0..400).map(|i| 0.1 * ((i as f64 + 0.5) / 400.0).powi(5)));
    let joint = |deer: f64, seal: f64| -> f64 {
        let salmon = 1.0 - deer - seal;
        let term = |&(j, y): &(usize, f64)| {
            let mean = deer * MEANS[j][0] + salmon * MEANS[j][1] + seal * [-14.0, 16.0][j];
            normal(y - mean, (deer * SDS[j][0]).powi(2) + (salmon * SDS[j][1]).powi(2) + seal * seal)
        };
        f64::from(salmon > 0.0 && salmon + seal > 0.8 * deer) * PAIR_VALUES.iter().map(term).product::<f64>()
    };
    assert_exact(found, |deer| seals.iter().map(|&seal| joint(deer, seal)).sum());
}

#[test]
fn the_simmr_preset_takes_its_prior_means_and_sds() {
    let simmr = |means: &str| {
        known(PAIR).set(&format!("preset = 'simmr'\nprior_means = {means}\nprior_sds = {{ Deer = 0.3, Salmon = 0.4 }}"))
    };
    // The logit is the difference of the two normals.
    let prior = |p: f64| normal((p / (1.0 - p)).ln() + 1.5, 0.25) / (p * (1.0 - p));
    assert_exact(share(&simmr("{ Salmon = 1, Deer = -0.5 }")), |p| prior(p) * likelihood(p, &PAIR_VALUES));
    let centred = known(PAIR).set("preset = 'simmr'\nprior_sds = 2").read().simmr_prior();
    assert_eq!((centred.means, centred.sds), (vec![0.0; 2], vec![2.0; 2]));
    simmr("{ Deer = 0.3, Salmon = 0.7 }").refused("these look like shares");
}
