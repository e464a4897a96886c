//! Sources as ranges, with correlations and with weights, and discrimination from samples.

use isomix::fit::unwatched;
use isomix::questions::{QUESTIONS, Subject, ask};
use isomix::study::ProfileData;
use isomix::{Fit, files, methods, plotting, whatif};

use crate::*;

const RANGES: &str = "Source,min d13C,max d13C,min d15N,max d15N\nDeer,-29,-23,1,4\nSalmon,-21,-18,9,15\n";
const CORRELATED: &str = "Source,d13C,SD d13C,d15N,SD d15N,cor d13C d15N\nDeer,-26,3,3,2,0.8\nSalmon,-18,2,12,3,-0.5\n";
const RAIN: &str = "Source,Amount,d13C,d15N\nDeer,1,-26,3\nDeer,2,-27,3.5\nDeer,5,-25.5,2\nDeer,2,-24,4\n\
    Salmon,,-19,12\nSalmon,,-20,13.5\nSalmon,,-19.5,12\n";

fn weighted(sources: &str) -> Input {
    input(MIXTURES, sources).set("source_weights = 'Amount'")
}

fn moments(input: &Input, profile: usize, j: usize) -> [f64; 3] {
    let study = input.read();
    study.profiles[profile].data.moments(j, study.tracers.len()).into()
}

fn correlations(input: &Input, profile: usize) -> Vec<f64> {
    match &input.read().profiles[profile].data {
        ProfileData::Summary { correlations: Some(matrix), .. } => matrix.clone(),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    let is_close = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9);
    assert!(is_close, "{found:?} is not {expected:?}");
}

/// Some samples of a source, and the row of means, SDs, `n` and the correlation that they come to.
fn samples_and_summary(name: &str, samples: &[[f64; 2]]) -> [String; 2] {
    let n = samples.len() as f64;
    let mean = [0, 1].map(|j| samples.iter().map(|sample| sample[j]).sum::<f64>() / n);
    let covariance =
        |j: usize, l: usize| samples.iter().map(|x| (x[j] - mean[j]) * (x[l] - mean[l])).sum::<f64>() / (n - 1.0);
    let sd = [0, 1].map(|j| covariance(j, j).sqrt());
    let summary =
        format!("{name},{},{},{},{},{n},{}\n", mean[0], sd[0], mean[1], sd[1], covariance(0, 1) / sd[0] / sd[1]);
    [samples.iter().map(|[a, b]| format!("{name},{a},{b}\n")).collect(), summary]
}

/// The same three sources as samples and as summaries with correlations.
fn both_forms() -> [Input; 2] {
    let sources = [
        samples_and_summary(
            "Deer",
            &[[-28.0, 1.0], [-27.0, 3.5], [-25.5, 3.0], [-24.0, 6.0], [-26.0, 2.5], [-23.0, 5.5]],
        ),
        samples_and_summary("Salmon", &[[-21.0, 10.0], [-20.0, 12.5], [-17.5, 14.0], [-18.0, 12.0], [-19.0, 11.0]]),
        samples_and_summary("Seal", &[[-15.0, 17.0], [-14.0, 15.0], [-12.5, 15.5], [-16.0, 18.0], [-13.0, 14.0]]),
    ];
    let headers = ["Source,d13C,d15N\n", "Source,d13C,SD d13C,d15N,SD d15N,n,cor d13C d15N\n"];
    [0, 1].map(|form| input(MIXTURES, sources.iter().fold(headers[form].to_owned(), |all, one| all + &one[form])))
}

#[test]
fn a_range_is_the_normal_of_the_same_variance() {
    let ranges = input(MIXTURES, RANGES);
    assert_close(&moments(&ranges, 0, 0)[..2], &[-26.0, 3f64.sqrt()]);
    assert_close(&moments(&ranges, 1, 1)[..2], &[12.0, 3f64.sqrt()]);
    assert!(ranges.note("source_ranges").contains("`min d13C`") && ranges.note("column_unused").is_empty());
    assert_eq!(ranges.note("tracers_unused"), "");
    for header in ["Source,d13C_min,d13C_max,Mind15N,Maxd15N", "Source,δ13C minimum,δ13C maximum,d15N.min,d15N.max"] {
        input(MIXTURES, headed(header, RANGES)).same_as(&ranges);
    }
    input(MIXTURES, headed(",d13C,,d15N,\nSource,min,max,min,max", RANGES)).same_as(&ranges);
    let counted = each_line(RANGES, |i, line| format!("{line},{}", ["n", "8", "5"][i]));
    assert_eq!(moments(&input(MIXTURES, counted), 1, 0)[2], 5.0);
    input(MIXTURES, RANGES.replace("-29,-23", "-29,-33")).refused("row 2, column `min d13C`");
    input(MIXTURES, RANGES.replace("-29,-23", "-29,")).refused("Give both ends of the range");
    input(MIXTURES, RANGES.replace("-29,-23", ",")).refused("Every source needs a mean");
    input(MIXTURES, RANGES.replace("Salmon", "Deer") + "Seal,-15,-13,15,17\n").refused("has more than one row");
}

#[test]
fn a_range_never_displaces_what_a_table_gives_otherwise() {
    let with = |header: &str| {
        input(MIXTURES, each_line(SOURCES, |i, line| format!("{line},{}", if i == 0 { header } else { "-30,-10" })))
    };
    with("min d13C,max d13C").same_as(&clean());
    assert!(with("min d13C,max d13C").note("column_unused").contains("the values are given too"));
    let mixed = "Source,d13C,SD d13C,min d13C,max d13C\nDeer,-26,1,-30,-20\nSalmon,,,-21,-15\n";
    assert_close(&moments(&input(MIXTURES, mixed), 0, 0)[..2], &[-26.0, 1.0]);
    assert_close(&moments(&input(MIXTURES, mixed), 1, 0)[..2], &[-18.0, 3f64.sqrt()]);
    let one_each = input(MIXTURES, "Source,d13C,SD d13C,min d15N,max d15N\nDeer,-26,1,1,4\nSalmon,-19,1,9,15\n");
    assert!(
        one_each.read().tracers == ["d13C"]
            && one_each.note("column_unused").contains("tracers = [\"d13C\", \"d15N\"]")
    );
    assert_close(&moments(&one_each.set("tracers = ['d13C', 'd15N']"), 1, 1)[..1], &[12.0]);
    with_column("Time (min)", ["1", "2", "3", "5"]).set("formula = '~ Time'").read();
}

#[test]
fn correlations_are_joined_by_the_names_of_their_tracers() {
    let stated = input(MIXTURES, CORRELATED);
    assert_eq!(correlations(&stated, 1), [1.0, -0.5, -0.5, 1.0]);
    assert!(stated.note("source_correlations").contains("`cor d13C d15N` for d13C and d15N"));
    for header in ["cor", "Correlation", "r d15N d13C", "\"corr(δ13C, δ15N)\"", "d13C_d15N_rho", "cord13Cd15N"] {
        input(MIXTURES, CORRELATED.replace("cor d13C d15N", header)).same_as(&stated);
    }
    let stray = input(MIXTURES, CORRELATED.replace("cor d13C d15N", "cov d13C d15N"));
    assert!(stray.note("column_unused").contains("as in `cor d13C d15N`"));
    input(MIXTURES, CORRELATED.replace("0.8", "1.8")).refused("`1.8` is not between -1 and 1");
    let three = |last: &str| {
        let header = "Source,Ca,SD Ca,Mg,SD Mg,K,SD K,cor Ca Mg,cor K Ca,cor Mg K";
        input(
            "Ca,Mg,K\n3,3,3\n4,3,2\n",
            format!("{header}\nTill,1,1,1,1,1,1,0.5,,0.2\nPeat,5,1,5,1,5,1,0.9,0.8,{last}\n"),
        )
    };
    assert_eq!(correlations(&three("0.7"), 0), [1.0, 0.5, 0.0, 0.5, 1.0, 0.2, 0.0, 0.2, 1.0]);
    three("-0.7").refused("the correlations of `Peat` in `cor Ca Mg`");
    three("").refused("not positive definite");
}

#[test]
fn known_correlations_give_the_posterior_of_a_quadrature() {
    let study = input("d13C,d15N\n-25,8.5\n-20,4\n", CORRELATED).set("error = 'process'\ness = 8000").read();
    let found = Fit::new(study, &unwatched).unwrap().parts[0].summary(0, 0);
    let density = |p: f64| {
        let (a, b) = (p * p, (1.0 - p) * (1.0 - p));
        let (carbon, nitrogen, both) = (9.0 * a + 4.0 * b, 4.0 * a + 9.0 * b, 4.8 * a - 3.0 * b);
        let determinant = carbon * nitrogen - both * both;
        let of = |[x, y]: [f64; 2]| {
            let (x, y) = (x + 18.0 + 8.0 * p, y - 12.0 + 9.0 * p);
            (-0.5 * (nitrogen * x * x - 2.0 * both * x * y + carbon * y * y) / determinant).exp() / determinant.sqrt()
        };
        of([-25.0, 8.5]) * of([-20.0, 4.0])
    };
    let moment =
        |power| (0..4000).map(|i| (f64::from(i) + 0.5) / 4000.0).map(|p| p.powi(power) * density(p)).sum::<f64>();
    let mean = moment(1) / moment(0);
    assert!((found.mean - mean).abs() < 5.0 * found.mcse_mean, "{found:?} is not {mean}");
    assert!((found.sd - (moment(2) / moment(0) - mean * mean).sqrt()).abs() < 7.5 * found.mcse_mean, "{found:?}");
}

#[test]
fn a_summary_with_correlations_says_all_that_its_samples_do() {
    let marine = "combine_sources = { Marine = ['Salmon', 'Seal'] }";
    for settings in ["", "source_means = 'free'", marine] {
        let [samples, summaries] = both_forms().map(|form| {
            let study = form.set(settings).set("error = 'process'\ness = 4000").read();
            Fit::new(study, &unwatched).unwrap().parts[0].summary(0, 0)
        });
        let tolerance = 5.0 * samples.mcse_mean.hypot(summaries.mcse_mean);
        assert!((samples.mean - summaries.mean).abs() < tolerance, "{samples:?} {summaries:?} {settings}");
        assert!((samples.sd - summaries.sd).abs() < 1.5 * tolerance, "{samples:?} {summaries:?} {settings}");
    }
    let [samples, summaries] = both_forms().map(|form| form.set(marine));
    let pooled = samples.read().profiles[1].data.samples().unwrap().as_chunks().0.to_vec();
    let expected: f64 = samples_and_summary("", &pooled)[1].trim().rsplit(',').next().unwrap().parse().unwrap();
    assert_close(&correlations(&summaries, 1), &[1.0, expected, expected, 1.0]);
}

#[test]
fn weighted_samples_have_a_weighted_mean_and_an_effective_size() {
    // Σ w = 10, Σ w² = 34 and Σ w (x − mean)² = 9.225.
    let expected = [-25.55, (9.225f64 / (10.0 - 3.4)).sqrt(), 100.0 / 34.0];
    assert_close(&moments(&weighted(RAIN), 0, 0), &expected);
    assert_close(&moments(&weighted(RAIN).set("summarise_sources = true"), 0, 0), &expected);
    let note = weighted(RAIN).note("source_weights");
    assert!(note.contains("of 4 for `Deer`") && note.contains("count alike: `Salmon`"), "{note}");
    assert_eq!(moments(&input(MIXTURES, RAIN.replace("Amount", "Weight")), 0, 0)[2], 4.0);
    assert_close(&moments(&weighted(&RAIN.replace("-25.5,2", "-25.5,")), 0, 1)[..1], &[3.6]);
    weighted(&format!("{RAIN}Deer,0,-22,5\n")).same_as(&weighted(RAIN));
    let with_contents =
        each_line(RAIN, |i, line| format!("{line},{}", ["Conc C", "40", "45", "50", "40"].get(i).unwrap_or(&"45")));
    assert_close(&weighted(&with_contents).read().source_levels[0].concentration.as_ref().unwrap()[..1], &[46.0]);
}

#[test]
fn the_unit_of_weights_does_not_matter_and_equal_ones_are_none() {
    let with = |amounts: [f64; 4]| {
        let rows = ["-26,3", "-27,3.5", "-25.5,", "-24,4"].iter().zip(amounts);
        let deer: String = rows.map(|(row, amount)| format!("Deer,{amount},{row}\n")).collect();
        format!("Source,Amount,d13C,d15N\n{deer}{}", &RAIN[RAIN.find("Salmon").unwrap()..])
    };
    for settings in ["", "source_means = 'free'"] {
        let draws = |input: Input| {
            Fit::new(input.set(settings).read(), &unwatched).unwrap().parts.remove(0).draws.get().parameters.clone()
        };
        let plain = draws(input(MIXTURES, with([1.0; 4])));
        assert_eq!(draws(weighted(&with([0.37; 4]))), plain);
        let uneven = draws(weighted(&with([1.0, 2.0, 5.0, 2.0])));
        assert_eq!(draws(weighted(&with([1000.0, 2000.0, 5000.0, 2000.0]))), uneven);
        assert_ne!(uneven, plain);
    }
}

#[test]
fn members_are_combined_by_their_total_weights() {
    let snow = format!("{RAIN}Elk,20,-23,5\nElk,10,-22,6\n");
    let land = weighted(&snow).set("combine_sources = { Land = ['Deer', 'Elk'] }");
    land.same_as(&weighted(&snow.replace("Deer", "Land").replace("Elk", "Land")));
    weighted(&snow).set("combine_sources = { Wet = ['Salmon', 'Elk'] }").refused("some members of `Wet` have");
}

#[test]
fn weights_that_make_no_sense_are_refused() {
    weighted(&RAIN.replace("Deer,5", "Deer,-5")).refused("A weight must be zero or more");
    weighted(&RAIN.replace("Deer,5", "Deer,")).refused("`Deer` has a weight in other rows");
    weighted(&RAIN.replace("Salmon,,", "Salmon,0,")).refused("every sample of `Salmon` has a weight of zero");
    weighted(SAMPLES).refused("Amount");
    input(MIXTURES, SOURCES).set("source_weights = 'n'").refused("one row of means for each");
    let dated = |table: &str| {
        each_line(table, |i, line| format!("{line},{}", if i == 0 { "Day".into() } else { i.to_string() }))
    };
    let changing = input(dated(MIXTURES), dated(RAIN)).set("source_weights = 'Amount'\nsources_along = 'Day'");
    changing.refused("`Deer` changes along `sources_along`");
}

#[test]
fn discrimination_from_samples_is_that_of_one_more() {
    let factors = |table: &str, settings: &str| {
        let level = clean().table("discrimination", table).set(settings).read().discrimination.remove(0);
        [level.mean[1], level.sd[1]]
    };
    let samples = "d13C,d15N\n1,2\n0,3\n2,3\n1,3\n1,4\n1,\n";
    let (sd, summary) = (0.5f64.sqrt(), format!("d13C,SD d13C,d15N,SD d15N,n\n1,0.5,3,{},5\n", 0.5f64.sqrt()));
    for table in [samples, &summary] {
        assert_close(&factors(table, ""), &[3.0, sd * f64::sqrt(1.2 * 2.0)]);
        assert_close(&factors(table, "preset = 'mixsiar'"), &[3.0, sd]);
        assert!(!clean().table("discrimination", table).note("discrimination_sampled").is_empty());
    }
    assert_close(&factors("Source,d13C,d15N\nall,1,2\nall,1,3\nDeer,2,4\n", ""), &[4.0, 0.0]);
    let seasons = "Source,Season,d13C,d15N\nall,summer,1,2\nall,winter,1,3\nall,winter,2,4\n";
    clean().table("discrimination", seasons).refused("discrimination_by = \"Season\"");
    let levels = clean().table("discrimination", seasons).set("discrimination_by = 'Season'").read().discrimination;
    assert_close(&[levels[0].mean[1], levels[1].mean[1]], &[2.0, 3.5]);
}

#[test]
fn each_form_is_saved_described_drawn_asked_about_and_simulated() {
    let by_season = |table: &str| {
        each_line(table, |i, line| match i {
            0 => format!("{line},Season"),
            _ => format!("{line},summer\n{line},winter"),
        })
    };
    let [_, summaries] = both_forms();
    let on_days = |table: &str| {
        each_line(table, |i, line| if i == 0 { format!("{line},Day") } else { format!("{line},1\n{line},9") })
    };
    let changing = input(on_days(MIXTURES), on_days(CORRELATED));
    let forms = [
        (input(MIXTURES, RANGES), "given as ranges"),
        (input(MIXTURES, by_season(CORRELATED)).set("by = 'Season'"), "given, and taken as known"),
        (changing.set("sources_along = 'Day'"), "shrunk towards those of all sources"),
        (summaries.clone(), "shrunk towards those of all sources"),
        (summaries.set("source_means = 'free'"), "estimated from those given"),
        (weighted(&by_season(RAIN)).set("sources_by = 'Season'"), "weighted by Amount"),
        (clean().table("discrimination", "d13C,d15N\n1,2\n0,3\n0.5,2\n"), "those of a new value"),
    ];
    for (form, words) in forms {
        let fit =
            files::from_bytes(&files::to_bytes(&Fit::new(form.read(), &unwatched).unwrap()).unwrap(), "fit").unwrap();
        assert!(methods::methods(&fit).paragraph.contains(words), "{words}");
        for exhibit in plotting::gallery(&fit) {
            plotting::figure(exhibit.name, Subject::Fit(&fit), &exhibit.options, &unwatched).unwrap();
        }
        for question in
            QUESTIONS.iter().filter(|question| ["check", "diagnose", "sensitivity", "plan"].contains(&question.name))
        {
            let options = (question.name == "plan").then(|| ("studies".into(), 2.into())).into_iter().collect();
            ask(question.name, Subject::Fit(&fit), &options, &Tables::new(), &unwatched).unwrap();
        }
        let diet = [("Deer".into(), 0.5), ("Salmon".into(), 0.5)].into();
        let answer = whatif::simulate(&fit.study, &whatif::SimulateOptions { diet, ..Default::default() }).unwrap();
        let mut again = Input::default();
        for (name, bytes) in whatif::simulated_files(&answer) {
            match name.as_str() {
                "analysis.toml" => again.toml = String::from_utf8(bytes).unwrap(),
                _ => drop(again.tables.insert(name, Data::Bytes(bytes))),
            }
        }
        assert_eq!(essence(again.read())["profiles"], essence(form.read())["profiles"], "{words}");
    }
}

#[test]
fn each_form_can_be_read_without_mixtures() {
    for (sources, settings) in [(RANGES, ""), (CORRELATED, ""), (RAIN, "source_weights = 'Amount'")] {
        let alone = Input::default().table("sources", sources).set(settings);
        let settings = Settings::from_map(Settings::parse_toml(&alone.toml, "").unwrap()).unwrap();
        assert_eq!(whatif::read_study(settings, &alone.tables).unwrap().tracers, ["d13C", "d15N"]);
    }
}
