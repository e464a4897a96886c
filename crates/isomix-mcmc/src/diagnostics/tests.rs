use super::*;

/// The draws of `posterior.R`.
fn draws(shape: &str, chains: usize, length: usize, memory: f64) -> Vec<f64> {
    let (mut state, mut draws) = (1u64, Vec::new());
    for chain in 1..=chains {
        let mut value = 0.0;
        for i in 1..=length {
            state = state * 48271 % 2147483647;
            value = memory * value + state as f64 / 2147483647.0 - 0.5;
            draws.push(match shape {
                "ties" => (value * 8.0).floor(),
                "apart" => value + chain as f64,
                "wider" => value * chain as f64,
                "spike" => (200.0 * (value - 0.5)).exp(),
                "constant" => 0.1,
                "infinite" if i == 7 => f64::INFINITY,
                "missing" if i == 7 => f64::NAN,
                _ => value,
            });
        }
    }
    draws
}

#[test]
fn summaries_equal_those_of_r() {
    for line in include_str!("posterior.csv").lines() {
        let (shape, numbers) = line.split_once(',').unwrap();
        let numbers: Vec<f64> = numbers.split(',').map(|number| number.parse().unwrap()).collect();
        let (chains, length) = (numbers[0] as usize, numbers[1] as usize);
        let mut summariser = Summariser::new(chains, length);
        summariser.summarise(&draws("wider", chains, length, 0.1));
        let s = summariser.summarise(&draws(shape, chains, length, numbers[2]));
        let got = [s.mean, s.sd, s.lower, s.median, s.upper, s.mcse_mean, s.rhat, s.ess_bulk, s.ess_tail];
        for (&got, &want) in got.iter().zip(&numbers[3..]) {
            let close = got == want || (got - want).abs() <= 1e-9 * want.abs() || (got.is_nan() && want.is_nan());
            assert!(close, "{line}: {got} is not {want}");
        }
    }
}

#[test]
fn any_interval_can_be_had() {
    let draws: Vec<f64> = (0..=100).rev().map(f64::from).collect();
    let summary = Summariser::new(1, 101).summarise_with_interval(&draws, 0.5);
    assert_eq!((summary.lower, summary.upper), (25.0, 75.0));
    assert_eq!(quantile(&[1.0, 2.0, 4.0], 0.75), 3.0);
}

#[test]
fn chains_too_short_to_diagnose_are_still_summarised() {
    assert!(Summariser::new(4, 0).summarise(&[]).mean.is_nan());
    for length in 1..6 {
        let summary = Summariser::new(2, length).summarise(&draws("plain", 2, length, 0.0));
        assert!(summary.lower < summary.upper && summary.ess_bulk.is_nan());
    }
}

#[test]
fn chains_stuck_apart_are_not_taken_for_a_constant() {
    let draws: Vec<f64> = (0..400).map(|i| f64::from(i / 100)).collect();
    let summary = Summariser::new(4, 100).summarise(&draws);
    assert!(summary.rhat > 100.0 && summary.ess_bulk < 10.0);
}

#[test]
fn the_normal_quantile_inverts_the_distribution_function() {
    for z in [-30.0, -8.0, -3.0, -1.0, 0.2, 2.5] {
        assert!((normal_quantile(libm::erfc(-z / 2f64.sqrt()) / 2.0) - z).abs() < 1e-13);
    }
}
