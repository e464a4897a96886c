//! Sources that change along a column.

use super::*;

const ALONG: &str = "sources_along = 'Day'\ndiscrimination = 0";
const BY_DAY: &str = "Day,d13C\n5,-22\n25,-21\n45,-20\n";
const DATED: &str = "Source,Day,d13C\nAlgae,50,-14\nAlgae,0,-18\nAlgae,0,-17\nAlgae,20,-16\nPeat,,-28\nPeat,all,-27\n";

/// By profile, each visit's position and sample size.
fn visits(study: &Study) -> Vec<Vec<(f64, f64)>> {
    let of = |profile: &isomix::study::Profile| {
        profile.visits.iter().map(|visit| (visit.at, visit.data.moments(0, study.tracers.len()).2)).collect()
    };
    study.profiles.iter().map(of).collect()
}

#[test]
fn samples_are_grouped_by_position_and_a_blank_source_is_constant() {
    let given = input(BY_DAY, DATED).set(ALONG);
    assert_eq!(visits(&given.read()), [vec![(0.0, 2.0), (20.0, 1.0), (50.0, 1.0)], vec![]]);
    assert_eq!(visits(&given.clone().set("summarise_sources = true").read()), visits(&given.read()));
    assert_eq!(given.note("sources_extrapolated"), "");
}

#[test]
fn summaries_have_a_row_for_each_position_and_may_be_dated() {
    let sources = "Source,Day,d13C,SD d13C,n\nAlgae,2021-03-01,-18,1,4\nAlgae,2021-03-21,-15,1,2\nPeat,,-28,1,9\n";
    let mixtures = "Day,d13C\n14/03/2021,-22\n15/03/2021,-21\n";
    let study = input(mixtures, sources).set(ALONG).read();
    assert_eq!(visits(&study)[0], [(18687.0, 4.0), (18707.0, 2.0)]);
    assert_eq!(study.along().unwrap().numbers, Some(vec![18700.0, 18701.0]));
    assert_eq!(study.profiles[0].data.moments(0, 1), (-17.0, 3.2f64.sqrt(), 6.0));
    input(mixtures, sources).refused("`sources_along`");
    input(BY_DAY, sources).set(ALONG).refused("this holds dates, and the mixtures' holds numbers");
}

#[test]
fn what_has_no_curve_is_refused() {
    input(BY_DAY, DATED.replace("Algae,20", "Algae,")).set(ALONG).refused("leave it blank in every row");
    input(BY_DAY, DATED.replace("Algae,20", "Algae,May")).set(ALONG).refused("`May`");
    input(BY_DAY, SAMPLES).set(ALONG).refused("Day");
    input(BY_DAY, DATED).set(ALONG).set("preset = 'mixsiar'").refused("`source_means = \"cut\"`");
    input(BY_DAY, DATED).set(ALONG).set("sources_by = 'Day'").refused("also in `sources_by`");
    clean().set("sources_along = 'Season'").refused("holds labels");
}

#[test]
fn mixtures_beyond_the_samples_are_named() {
    let warning = input(format!("{BY_DAY}200,-19\n"), DATED).set(ALONG).note("sources_extrapolated");
    assert!(warning.contains("1 mixture for `Algae`, sampled from 0 to 50"), "{warning}");
}

#[test]
fn a_change_that_no_setting_speaks_of_is_pointed_out() {
    let sources = |change: f64, seed: u64| {
        let mut random = isomix::random::Random::new(seed, 0);
        let row = |day: u32| {
            let wave = change * (f64::from(day) / 5.0).sin();
            format!(
                "Algae,{day},{}\nPeat,{day},{}\n",
                wave - 16.0 + 0.5 * random.normal(),
                -28.0 + 0.5 * random.normal()
            )
        };
        input(BY_DAY, format!("Source,Day,d13C\n{}", (0..30).map(|day| 2 * day).map(row).collect::<String>()))
            .set("tracers = 'd13C'")
    };
    assert!(sources(2.0, 0).note("sources_drift").contains("Set `sources_along = \"Day\"`"));
    assert_eq!(sources(2.0, 0).set("pool_sources = 'Day'").note("sources_drift"), "");
    sources(2.0, 0).set("formula = '~ Day'").refused("set `sources_along = \"Day\"`");
    let alarms = (0..300).filter(|&seed| !sources(0.0, seed).note("sources_drift").is_empty()).count();
    assert!(alarms <= 3, "{alarms}");
}
