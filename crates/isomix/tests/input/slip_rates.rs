//! How often simulated studies are stopped, with one slip and with none. `docs/evidence.md` gives the rates.
//!
//!     ISOMIX_SEED=1000 cargo test --test input slip_rates -- --nocapture

use isomix::random::Random;

use crate::*;

const STUDIES: u64 = 1000;

/// A value of each of two tracers.
type Pair = [f64; 2];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Normal,
    /// Student's t with 4 degrees of freedom.
    HeavyTailed,
    /// Log-normal amounts, with a log SD from 0.1 to 1.
    Elements,
    /// One source is labelled with ¹⁵N, log-normally around 100 to 3,000‰.
    Labelled,
    /// Normal values of tracers that are no δ values, with means from 0 to 10, so that some cross zero.
    NearZero,
}

/// The mixtures, and three to five sources of 3 to 20 samples.
fn simulate(kind: Kind, random: &mut Random) -> (Vec<Pair>, Vec<(usize, Pair)>) {
    let (mut samples, mut centres) = (Vec::new(), Vec::new());
    for source in 0..3 + random.index(3) {
        let mut between = |low: f64, high: f64| low + (high - low) * random.uniform();
        let mut laws =
            [(between(-30.0, -12.0), between(0.3, 1.5), false), (between(2.0, 17.0), between(0.3, 1.5), false)];
        match kind {
            Kind::Elements => laws = [0; 2].map(|_| (between(1.0, 5.0), between(0.1, 1.0), true)),
            Kind::Labelled if source == 0 => laws[1] = (between(4.6, 8.0), between(0.1, 1.0), true),
            Kind::NearZero => laws = [0; 2].map(|_| (between(0.0, 10.0), between(0.3, 1.5), false)),
            _ => {}
        }
        for _ in 0..3 + random.index(18) {
            let draw = |(centre, sd, is_log): (f64, f64, bool)| {
                let tail = if kind == Kind::HeavyTailed { (4.0 / random.chi_squared(4.0)).sqrt() } else { 1.0 };
                let value = centre + sd * tail * random.normal();
                (100.0 * if is_log { value.exp() } else { value }).round() / 100.0
            };
            samples.push((source, laws.map(draw)));
        }
        centres.push(samples[samples.len() - 1].1);
    }
    let diet = random.dirichlet(&vec![2.0; centres.len()]);
    let mean = |j: usize| centres.iter().zip(&diet).map(|(centre, share)| share * centre[j]).sum::<f64>();
    ((0..10).map(|_| [0, 1].map(|j| mean(j) * (1.0 + 0.03 * random.normal()))).collect(), samples)
}

/// The fractions of studies that are refused, and that are only warned of.
fn rates(kind: Kind, has_slip: bool) -> [f64; 2] {
    let first = std::env::var("ISOMIX_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut counts = [0.0; 2];
    for seed in first..first + STUDIES {
        let random = &mut Random::new(seed, kind as u64);
        let (mixtures, mut samples) = simulate(kind, random);
        if has_slip {
            let (row, j) = (random.index(samples.len()), random.index(2));
            let value = &mut samples[row].1[j];
            // Only a negative number has a minus sign to lose.
            *value *= [10.0, 0.1, if kind == Kind::Elements { 1000.0 } else { -1.0 }]
                [random.index(if *value < 0.0 || kind == Kind::Elements { 3 } else { 2 })];
        }
        let header = if matches!(kind, Kind::Elements | Kind::NearZero) { "Zn,Pb" } else { "d13C,d15N" };
        let mixtures: String = mixtures.iter().map(|[a, b]| format!("{a},{b}\n")).collect();
        let sources: String = samples.iter().map(|(k, [a, b])| format!("S{k},{a},{b}\n")).collect();
        match input(format!("{header}\n{mixtures}"), format!("Source,{header}\n{sources}")).try_read() {
            Err(_) => counts[0] += 1.0,
            Ok(study) => counts[1] += f64::from(study.notes.iter().any(|note| note.code == "odd_value")),
        }
    }
    let [refused, warned] = counts.map(|count| count / STUDIES as f64);
    println!("{kind:?}, slip {has_slip}: {:.1}% refused, {:.1}% warned of", 100.0 * refused, 100.0 * warned);
    [refused, warned]
}

#[test]
fn most_slips_are_caught() {
    for (kind, least) in [(Kind::Normal, 0.85), (Kind::HeavyTailed, 0.8), (Kind::Elements, 0.3)] {
        assert!(rates(kind, true).iter().sum::<f64>() > least);
    }
}

#[test]
fn sound_studies_are_seldom_stopped() {
    for kind in [Kind::Normal, Kind::HeavyTailed, Kind::Elements, Kind::Labelled, Kind::NearZero] {
        let [refused, warned] = rates(kind, false);
        assert!(refused < 0.015 && warned < 0.1);
    }
}
