//! Figures name what they show, and take the user's colours, labels and order.

use isomix::answers::summary_table;
use isomix::fit::unwatched;
use isomix::plotting::{Figure, FigureOptions, exhibits, figure, gallery};
use isomix::questions::Subject;
use serde_json::json;

use crate::recipe::{Kind, Recipe};
use crate::studies::{NESTED, PLAIN, RICH, SHAPES, draw, marks};

fn rows(figure: &Figure) -> Vec<&str> {
    figure.panels[0].y.names.iter().flatten().map(|(_, name)| name.as_str()).collect()
}

fn levels(column: &str) -> &'static [String] {
    &NESTED.study.mixtures.covariate(column).unwrap().levels
}

#[test]
fn the_main_layers_of_every_figure_have_the_same_rows() {
    for (study, fit) in SHAPES.iter() {
        for exhibit in gallery(fit) {
            let answer = figure(exhibit.name, Subject::Fit(fit), &exhibit.options, &unwatched).unwrap().answer();
            let layers = answer.table("layers").unwrap();
            let Some(isomix::table::Values::Flag(is_main)) = layers.column("main") else { panic!("no flags") };
            let main = layers.text("layer").unwrap().into_iter().zip(is_main).filter(|(_, is_main)| **is_main);
            let panels: Vec<_> = main.map(|(name, _)| answer.table(name).unwrap().column("panel")).collect();
            assert!(!panels.is_empty() && panels.iter().all(|one| *one == panels[0]), "{study}, {}", exhibit.name);
        }
    }
}

#[test]
fn marks_have_the_users_columns() {
    let answer = draw(&NESTED, "intervals", json!({ "groups": "Pack" })).unwrap().answer();
    let medians = answer.table("median").unwrap();
    let [groups, regions, packs] = ["group", "Region", "Pack"].map(|name| medians.text(name).unwrap());
    assert!((0..medians.rows()).all(|row| groups[row] == format!("Region={}/Pack={}", regions[row], packs[row])));
    let answer = draw(&RICH, "isospace", json!({})).unwrap().answer();
    assert!(answer.table("mixtures").unwrap().numbers("Length").is_some());
    assert!(answer.table("sources").unwrap().text("Region").is_some());
}

#[test]
fn colours_labels_and_order_reach_every_figure() {
    let [first, second, third] = [0, 1, 2].map(|k| NESTED.study.sources[k].as_str());
    let style = json!({
        "colours": { first: "#f00" }, "labels": { first: second, second: first, "share": "Diet" }, "order": [third],
    });
    let options = FigureOptions::from_map(style.as_object().unwrap().clone()).unwrap();
    for exhibit in exhibits(&[], Some(&NESTED), &options).unwrap() {
        let figure = figure(exhibit.name, Subject::Fit(&NESTED), &exhibit.options, &unwatched).unwrap();
        let sources: Vec<_> = figure.series.iter().filter(|series| series.variable == "source").collect();
        if !sources.is_empty() {
            assert_eq!(sources.iter().map(|series| &series.name).collect::<Vec<_>>(), [third, second, first]);
            assert_eq!(sources[1].colour, [255, 0, 0], "{}", exhibit.name);
        }
        let mut axes = figure.panels.iter().flat_map(|panel| [&panel.x, &panel.y]);
        assert!(axes.all(|axis| axis.variable != "share" || axis.label == "Diet"), "{}", exhibit.name);
    }
}

#[test]
fn levels_are_labelled_and_ordered_within_their_parents() {
    let (regions, packs) = (levels("Region"), levels("Pack"));
    let last = format!("Region={}", regions[2]);
    let options = json!({ "groups": "Pack", "order": [last], "labels": { &last: "Coast", "Pack": "Clan" } });
    let figure = draw(&NESTED, "intervals", options).unwrap();
    let mut coast: Vec<String> = packs.iter().map(|pack| format!("Coast/Clan={pack}")).collect();
    coast.sort();
    let mut shown = rows(&figure)[..2].to_vec();
    shown.sort_unstable();
    assert_eq!(shown, coast);
    assert!(rows(&figure)[2].starts_with(&format!("Region={}/Clan=", regions[0])));
}

#[test]
fn captions_say_whether_diets_are_average_or_typical() {
    for name in ["intervals", "densities", "tradeoff", "pairs", "traces", "ranks"] {
        let caption = |groups: &str| draw(&RICH, name, json!({ "groups": groups })).unwrap().caption;
        assert!(caption("average").contains("An average diet is"), "{name}");
        assert!(caption("typical").contains("Each diet is a typical one"), "{name}");
    }
    for name in ["covariate", "stacked"] {
        assert!(draw(&RICH, name, json!({})).unwrap().caption.contains("Each diet is a typical one"), "{name}");
    }
    assert_eq!(rows(&draw(&NESTED, "intervals", json!({})).unwrap())[..2], ["Average", "Typical mixture"]);
    let figure = draw(&NESTED, "intervals", json!({ "average": "Region" })).unwrap();
    assert_eq!(rows(&figure)[0], format!("Region={}/average", levels("Region")[0]));
    assert!(figure.caption.contains("Each is an average diet"));
}

#[test]
fn a_bad_style_names_its_cause() {
    let sources = &PLAIN.study.sources;
    for (options, cause) in [
        (json!({ "colours": { "kelp": "red" } }), "the study has no `kelp`"),
        (json!({ "colours": { &sources[0]: "reddish" } }), "`reddish` is not a colour"),
        (json!({ "colours": ["red", "blue"] }), "Give one text for each name"),
        (json!({ "labels": { &sources[0]: sources[1] } }), "would both be shown as"),
        (json!({ "order": "kelp" }), "the study has no `kelp`"),
    ] {
        let error = draw(&PLAIN, "intervals", options).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn each_curve_covers_its_own_groups_range() {
    let figure = draw(&RICH, "covariate", json!({ "groups": "Sex" })).unwrap();
    let [sex, length] = ["Sex", "Length"].map(|name| RICH.study.mixtures.covariate(name).unwrap());
    let ends = |values: Vec<f64>| [f64::min, f64::max].map(|end| values.iter().copied().reduce(end).unwrap());
    for (panel, level) in sex.levels.iter().enumerate() {
        let own = (0..sex.codes.len()).filter(|&row| sex.codes[row] as usize == panel);
        let sampled = own.map(|row| length.numbers.as_ref().unwrap()[length.codes[row] as usize]).collect();
        let drawn = marks(&figure, "median").iter().filter(|mark| mark.panel == panel).map(|mark| mark.at[0]).collect();
        assert_eq!((&figure.panels[panel].title, ends(drawn)), (&format!("Sex={level}"), ends(sampled)));
    }
}

#[test]
fn a_stack_along_a_factor_has_the_summarys_means_and_reaches_one() {
    let figure = draw(&NESTED, "stacked", json!({ "along": "Region" })).unwrap();
    let summary = summary_table(&NESTED);
    let [groups, sources] = ["group", "source"].map(|name| summary.text(name).unwrap());
    assert_eq!(marks(&figure, "stack").len(), 9);
    for mark in marks(&figure, "stack") {
        let (group, source) =
            (format!("Region={}", levels("Region")[mark.at[0] as usize - 1]), &figure.series[mark.series].name);
        let row = (0..summary.rows()).find(|&row| groups[row] == group && sources[row] == source).unwrap();
        assert!((mark.end[1] - mark.at[1] - summary.numbers("mean").unwrap()[row]).abs() < 1e-9);
        assert!(mark.series > 0 || (mark.end[1] - 1.0).abs() < 1e-9);
    }
}

#[test]
fn variance_components_are_those_of_the_parameters() {
    let (figure, table) = (draw(&NESTED, "variance", json!({})).unwrap(), isomix::answers::parameters_table(&NESTED));
    assert_eq!(rows(&figure), ["Region", "Region/Pack"]);
    let names = table.text("parameter").unwrap();
    let wanted = (0..table.rows()).filter(|&row| ["tau", "variance_share"].contains(&names[row]));
    assert_eq!((wanted.clone().count(), marks(&figure, "interval_95").len()), (4, 4));
    for (row, mark) in wanted.zip(marks(&figure, "interval_95")) {
        assert!((mark.end[0] - table.numbers("q97.5").unwrap()[row]).abs() < 1e-12);
    }
    assert!(draw(&PLAIN, "variance", json!({})).unwrap_err().to_string().contains("no group effects"));
}

#[test]
fn a_mixture_that_only_looks_inside_has_a_halo_that_says_so() {
    let mut study = Recipe { kind: Kind::Known, sources: 4, tracers: 3, spread: 0.05, ..Recipe::default() }.study();
    let centre = |j: usize| study.profiles.iter().map(|profile| profile.data.moments(j, 3).0).sum::<f64>() / 4.0;
    let values = [centre(0), centre(1), 99.0];
    study.mixtures.values[..3].copy_from_slice(&values);
    let figure = figure("isospace", Subject::Study(&study), &FigureOptions::default(), &unwatched).unwrap();
    let unseen = &marks(&figure, "outside_unseen")[0];
    assert_eq!((unseen.panel, unseen.at), (0, [values[0], values[1]]));
    assert_eq!(figure.series[unseen.series].name, "Inside in this view, but outside on all 3 tracers");
    assert_eq!(marks(&figure, "outside").iter().filter(|mark| mark.at[1] == 99.0).count(), 2);
    assert!(marks(&figure, "outside").iter().all(|mark| mark.at != unseen.at));
}
