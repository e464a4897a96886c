//! Sources that are combined before the fit, and samples that are taken as their summaries.

use isomix::study::ProfileData;

use super::*;

const MARINE: &str = "combine_sources = { Marine = ['Salmon', 'Seal'] }";
const SAMPLES: &str = "Source,d13C,d15N\nSalmon,-19,12\nSalmon,-20,13.5\nSalmon,-19.5,12\nSeal,-14,16\nSeal,-15,\n\
    Seal,-14.5,17\nSeal,-13,16.5\nDeer,-26,3\nDeer,-27,3.5\nDeer,-25.5,2\n";

#[track_caller]
fn assert_near(found: impl IntoIterator<Item = f64>, expected: &[f64]) {
    let found: Vec<f64> = found.into_iter().collect();
    let is_near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9);
    assert!(is_near, "{found:?} is not {expected:?}");
}

/// A source's mean, SD and sample size in a tracer, at a level.
fn moments(study: &Study, level: usize, source: usize, j: usize) -> [f64; 3] {
    study.profiles[study.source_levels[level].profiles[source].unwrap()].data.moments(j, 2).into()
}

#[test]
fn samples_are_pooled_as_if_they_were_renamed() {
    let renamed = SAMPLES.replace("Salmon", "Marine").replace("Seal", "Marine");
    input(MIXTURES, SAMPLES).set(MARINE).same_as(&input(MIXTURES, &renamed));
    input(MIXTURES, SAMPLES).set("combine_sources = { Marine = 'salmon + Seal' }").same_as(&input(MIXTURES, renamed));
    assert!(clean().set(MARINE).note("sources_combined").contains("`Marine` from"));
}

#[test]
fn summaries_pool_to_the_mean_sd_and_n_of_their_samples() {
    let summarised = input(MIXTURES, SAMPLES).set("summarise_sources = true").read();
    assert!(summarised.profiles.iter().all(|profile| matches!(profile.data, ProfileData::Summary { .. })));
    assert_near(moments(&summarised, 0, 1, 1), &[16.5, 0.5, 3.0]);
    let row = |(k, name): (usize, &String)| {
        let numbers = [0, 1].map(|j| moments(&summarised, 0, k, j).map(|number| number.to_string()).join(","));
        format!("{name},{}\n", numbers.join(","))
    };
    let rows: String = summarised.sources.iter().enumerate().map(row).collect();
    let table = format!("Source,Mean d13C,SD d13C,n d13C,Mean d15N,SD d15N,n d15N\n{rows}");
    let (summaries, samples) = (input(MIXTURES, table).set(MARINE).read(), input(MIXTURES, SAMPLES).set(MARINE).read());
    (0..2).for_each(|j| assert_near(moments(&summaries, 0, 0, j), &moments(&samples, 0, 0, j)));
}

#[test]
fn known_sources_are_mixed_in_equal_parts() {
    let study =
        input(MIXTURES, "Source,d13C,SD d13C,d15N,SD d15N\nDeer,-26,1,3,1\nSalmon,-20,1,12,1\nSeal,-14,3,16,1\n");
    let [mean, sd, n] = moments(&study.set(MARINE).read(), 0, 1, 0);
    assert_near([mean, sd * sd], &[-17.0, 5.0 + 9.0]);
    assert!(n.is_nan());
}

#[test]
fn the_combined_source_makes_the_mixture_that_its_members_would() {
    let sources = "Source,Site,d13C,SD d13C,d15N,SD d15N,n,Conc d13C,Conc d15N\nDeer,all,-26,1,3,1,5,45,10\n\
        Salmon,a,-20,1,12,1,9,50,12\nSeal,a,-14,1,16,1,3,60,4\nSalmon,b,-21,1,11,1,2,50,12\nSeal,b,-15,1,17,1,8,55,5\n";
    let given = input(MIXTURES.replace("Season", "Site").replace("summer", "a").replace("winter", "b"), sources)
        .table(
            "discrimination",
            "Source,d13C,SD d13C,d15N,SD d15N\nDeer,1,0.1,3,0.1\nSalmon,2,0.2,4,0.3\nSeal,0.5,0.6,2,0.9\n",
        )
        .set("sources_by = 'Site'");
    let mixture = |study: &Study, level: usize, shares: &[f64], j: usize| {
        let weight = |k: usize| shares[k] * study.source_levels[level].concentration.as_ref().unwrap()[2 * k + j];
        let value = |k: usize| moments(study, level, k, j)[0] + study.discrimination[0].mean[2 * k + j];
        (0..shares.len()).map(|k| weight(k) * value(k)).sum::<f64>() / (0..shares.len()).map(weight).sum::<f64>()
    };
    let (apart, combined) = (given.read(), given.set(MARINE).read());
    for (level, salmon) in [(0, 0.75), (1, 0.2)] {
        let expected = [0, 1].map(|j| mixture(&apart, level, &[0.4, 0.6 * salmon, 0.6 * (1.0 - salmon)], j));
        assert_near([0, 1].map(|j| mixture(&combined, level, &[0.4, 0.6], j)), &expected);
    }
    let (salmon, seal) = (11.0 * 12.0, 3.0 * 4.0 + 8.0 * 5.0);
    assert_near([combined.discrimination[0].sd[3]], &[(0.3 * salmon + 0.9 * seal) / (salmon + seal)]);
}

#[test]
fn other_tables_and_settings_name_the_members_or_the_combined_source() {
    let with = |line: &str| clean().set(MARINE).set(line);
    with("prior = { Deer = 3, Salmon = 2, Seal = 0.5 }").same_as(&with("prior = { Deer = 3, Marine = 2.5 }"));
    with("prior_counts = { Deer = 3, Seal = 7 }").same_as(&with("prior_counts = { Deer = 3, Marine = 7 }"));
    with("truth = { Deer = 0.25, Salmon = 0.25, Seal = 0.5 }").same_as(&with("truth = { Deer = 0.25, Marine = 0.75 }"));
    assert_eq!(with("").read().prior, [[1.0, 1.0]]);
    for text in ["Salmon + Seal < 0.7", "Marine < 0.7"] {
        assert_eq!(with(&format!("constraints = ['{text}']")).read().constraints[0].weights, [0.0, 1.0]);
    }
    let numbers = with("discrimination = { Deer = { d13C = 1, d15N = 3 }, Marine = { d13C = 2, d15N = 4 } }");
    assert_eq!(numbers.read().discrimination[0].mean, [1.0, 3.0, 2.0, 4.0]);
    numbers.same_as(&with("").table("discrimination", "Source,d13C,d15N\nMarine,2,4\nDeer,1,3\n"));
}

#[test]
fn a_level_has_the_combined_source_if_it_has_any_member() {
    let sources = "Source,Season,d13C,SD d13C,d15N,SD d15N,n\nDeer,all,-26,1,3,1,5\nElk,all,-24,1,2,1,5\n\
        Salmon,summer,-20,1,12,1,9\nSeal,all,-14,1,16,1,3\n";
    let given = input(MIXTURES, sources).set("sources_by = 'Season'").set(MARINE);
    assert_eq!([0, 1].map(|level| moments(&given.read(), level, 2, 0)[2]), [12.0, 3.0]);
    assert_eq!(given.set("absent = { Marine = ['winter'] }").read().source_levels[1].profiles[2], None);
}

#[test]
fn what_cannot_be_combined_is_refused() {
    let combine = |lists: &str| clean().set(&format!("combine_sources = {{ {lists} }}"));
    combine("Marine = ['Salmon', 'Seel']").refused("Did you mean `Seal`?");
    combine("Marine = ['Salmon']").refused("fewer than two members");
    combine("Seal = ['Salmon', 'Seal']").refused("a name that no other source has");
    combine("A = ['Salmon', 'Seal'], B = ['Seal', 'Deer']").refused("`Seal` is listed twice");
    combine("Food = ['Salmon', 'Seal', 'Deer']").refused("leaves a single source");
    let with = |line: &str| clean().set(MARINE).set(line);
    with("constraints = ['Seal < 0.2']").refused("no shares of their own");
    with("prior = { Marine = 2, Seal = 1 }").refused("Give one entry for `Marine`");
    with("prior = { Salmon = 3, Seal = -1 }").refused("must be positive");
    with("prior_means = { Deer = 0.5, Seal = 0.5 }").refused("one for each member");
    with("prior_means = { Deer = 0.5, Marine = 0.5 }\nprior_sds = { Deer = 0.1, Salmon = 0.1, Seal = 0.1 }")
        .refused("do not add up");
}
