//! Sources that differ by a column that the mixtures have too, and levels made of several columns.

use isomix::Fit;
use isomix::fit::unwatched;
use isomix::formula::Design;
use isomix::insight::{PredictOptions, predict};

use crate::*;

/// [`SAMPLES`] once for each of `levels`, each time one higher in δ15N.
fn sampled_at(columns: &str, levels: &[&str]) -> String {
    let rows = |(shift, level): (usize, &&str)| {
        let row = |line: &str| {
            line.rsplit_once(',')
                .map(|(start, last)| format!("{start},{},{level}\n", last.parse::<f64>().unwrap() + shift as f64))
        };
        SAMPLES.lines().skip(1).filter_map(row).collect::<String>()
    };
    format!("Source,d13C,d15N,{columns}\n{}", levels.iter().enumerate().map(rows).collect::<String>())
}

#[test]
fn each_level_meets_its_own_sources() {
    for setting in ["formula = '~ Season'", "formula = '~ (1 | Season)'", "by = 'Season'"] {
        let study = || input(MIXTURES, sampled_at("Season", &["winter", "summer"])).set(setting);
        study().same_as(&study().set("sources_by = 'Season'"));
        assert!(study().note("sources_matched").contains("pool_sources"));
        assert_eq!(study().set("pool_sources = 'Season'").read().profiles.len(), 2);
    }
}

#[test]
fn levels_that_do_not_match_are_refused() {
    let days = with_column("Day", ["13", "43", "13", "43"]).table("sources", sampled_at("Day", &["10", "40"]));
    days.set("formula = '~ Day'").refused("the sources differ in `Day`");
}

#[test]
fn a_trait_of_the_prey_does_not_part_them() {
    let sexed = with_column("Sex", ["f", "m", "f", "m"])
        .table("sources", sampled_at("Sex", &["f", "m"]))
        .set("formula = '~ Sex'");
    assert_eq!(sexed.read().profiles.len(), 2);
    assert!(sexed.note("sources_pooled").contains("`pool_sources = [\"Sex\"]`"));
    for name in ["Sample month", "Growth stage", "Water mass", "Region ID"] {
        let study = with_column(name, ["a", "b", "a", "b"]).table("sources", sampled_at(name, &["a", "b"]));
        assert_eq!(study.set(&format!("formula = '~ `{name}`'")).read().profiles.len(), 4, "{name}");
    }
}

#[test]
fn no_table_ignores_a_column_of_the_formula_in_silence() {
    let seasonal = || clean().set("formula = '~ Season'");
    assert!(seasonal().table("sources", sampled_at("Season", &["winter"])).note("sources_pooled").contains("`Season`"));
    let shifts = |rows: &str| seasonal().table("discrimination", format!("Season,d13C,d15N\n{rows}"));
    shifts("summer,1,3\nwinter,2,3").refused("`discrimination_by = [\"Season\"]`");
    assert!(shifts("summer,1,3").note("column_unused").contains("whatever their `Season`"));
    let contents = || {
        let rows = "Source,Season,%N\nall,summer,10\nDeer,winter,8\nDeer,summer,12\nall,winter,14";
        seasonal().table("concentration", rows)
    };
    contents().refused("the concentrations differ in `Season`");
    let of_deer = |setting: &str| -> Vec<f64> {
        let levels = contents().set(setting).read().source_levels;
        levels.into_iter().map(|level| level.concentration.unwrap()[1]).collect()
    };
    assert_eq!(of_deer("sources_by = ['Season']"), [12.0, 8.0]);
    assert_eq!(of_deer("pool_sources = ['Season']"), [10.0]);
}

fn sites() -> Input {
    with_column("Site", ["a", "a", "b", "b"])
}

#[test]
fn sources_by_takes_several_columns() {
    let nitrogen = |levels: &[&str]| -> Vec<f64> {
        let study =
            sites().table("sources", sampled_at("Site,Season", levels)).set("sources_by = ['Site', 'Season']").read();
        let salmon = |row| &study.profiles[study.source_levels[study.source_level(row)].profiles[1].unwrap()];
        (0..4).map(|row| salmon(row).data.moments(1, 2).0).collect()
    };
    assert_eq!(nitrogen(&["b,winter", "a,summer", "c,summer", "b,summer", "a,winter"]), [13.5, 16.5, 15.5, 12.5]);
    assert_eq!(nitrogen(&["a,all", "b,winter", "b,summer"]), [12.5, 12.5, 14.5, 13.5]);
}

#[test]
fn by_takes_several_columns() {
    let fit = Fit::new(sites().set("by = ['Site', 'Season']").read(), &unwatched).unwrap();
    let summary = isomix::answers::summary_table(&fit);
    assert_eq!(
        (summary.text("group").unwrap()[3], summary.text("Season").unwrap()[3]),
        ("Site=a/Season=winter", "winter")
    );
    let options = PredictOptions { at: [("Season".into(), vec!["winter".into()])].into(), ..Default::default() };
    let predicted = predict(&fit, &options, &Tables::new()).unwrap().tables.remove(0);
    assert_eq!(predicted.text("Site").unwrap(), ["a", "a", "a", "b", "b", "b"]);
}

#[test]
fn rows_that_are_one_diet_say_so() {
    let absent = || clean().set("sources_by = 'Season'\nabsent = { Seal = 'summer' }");
    let design = Design::new(&absent().read()).unwrap();
    assert_eq!(design.groups[1].label, "Season=summer (rescaled)");
    assert!(design.notes().iter().any(|note| note.code == "one_diet_rescaled"));
    assert_eq!(Design::new(&absent().set("formula = '~ Season'").read()).unwrap().groups[1].label, "Season=summer");
}

#[test]
fn the_baseline_is_that_of_r_unless_it_is_set() {
    let factor = |cells| with_column("F", cells).set("formula = '~ F'\npreset = 'mixsiar'");
    let contrast = |input: Input| Design::new(&input.read()).map(|design| design.effects[0].name.clone());
    for (cells, second) in
        [(["x-2", "x_1"], "F=`x-2`"), (["B", "a"], "F=B"), (["zoo", "été"], "F=zoo"), (["x.1", "x 2"], "F=x.1")]
    {
        assert_eq!(contrast(factor([cells[0], cells[1], cells[0], cells[1]])).unwrap(), second);
    }
    let set = |baseline: &str| contrast(factor(["a", "b", "a", "b"]).set(&format!("baseline = {baseline}")));
    assert_eq!(set("{ F = 'b' }").unwrap(), "F=a");
    assert!(set("{ F = 'c' }").unwrap_err().to_string().contains("`F` has no level `c`"));
    assert!(set("{ G = 'a' }").unwrap_err().to_string().contains("`G` is not a fixed factor"));
    let mut ordered = factor(["b", "a", "b", "a"]).read();
    ordered.mixtures.covariates[0].ordered = true;
    assert_eq!(Design::new(&ordered).unwrap().effects[0].name, "F=a");
}
