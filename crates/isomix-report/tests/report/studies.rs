//! The fits that the tests share.

use std::sync::LazyLock;

use isomix::fit::unwatched;
use isomix::plotting::{Figure, FigureOptions, Mark, figure};
use isomix::questions::Subject;
use isomix::{Fit, Result, Study};
use serde_json::{Value, json};

use crate::recipe::{Kind, Recipe};

/// Names that markup, maths or a font could mistake.
pub const ODD_NAMES: [&str; 5] = [
    "<script>window.ran = true</script>",
    "<b>a&b</b> \"it's\"",
    "$x$ <img src=x onerror=\"window.ran=1\">",
    "Сёмга ψάρι",
    "鮭 سلمون",
];

pub fn fit(study: Study) -> Fit {
    Fit::new(study, &unwatched).unwrap()
}

fn quick(recipe: Recipe, mut settings: Value) -> Study {
    settings["ess"] = json!(200);
    Recipe { settings, ..recipe }.study()
}

/// Four sources on two tracers, with the true diet.
pub static PLAIN: LazyLock<Fit> = LazyLock::new(|| {
    let diet = vec![0.4, 0.1, 0.2, 0.3];
    let mut study = Recipe { sources: 4, kind: Kind::Known, diet: Some(diet.clone()), ..Recipe::default() }.study();
    (study.truth, study.tracers) = (Some(diet), vec!["d13C".into(), "d15N".into()]);
    fit(study)
});

/// A factor, a covariate, groups, sources by region, concentrations and discrimination.
pub static RICH: LazyLock<Fit> = LazyLock::new(|| {
    let recipe = Recipe {
        mixtures: 60,
        length: 0.6,
        by_region: true,
        concentration: true,
        discrimination: Some(0.3),
        ..Recipe::default()
    };
    fit(quick(recipe, json!({ "formula": "~ Sex + Length + (1 | Region)" })))
});

/// Packs within regions.
pub static NESTED: LazyLock<Fit> = LazyLock::new(|| {
    let recipe = Recipe { mixtures: 60, region: 0.8, pack: 0.3, ..Recipe::default() };
    fit(quick(recipe, json!({ "formula": "~ (1 | Region/Pack)" })))
});

/// Sources that are sampled along the mixtures' `Length`, for each region.
pub static CHANGING: LazyLock<Fit> = LazyLock::new(|| {
    let settings = json!({ "sources_along": "Length", "formula": "~ Length", "ess": 200 });
    let mut simulated = Recipe { kind: Kind::Raw(10), by_region: true, settings, ..Recipe::default() }.simulate();
    let lengths = simulated.mixtures[1..].iter().map(|row| row[1].clone()).cycle();
    simulated
        .sources
        .iter_mut()
        .zip(["Length".into()].into_iter().chain(lengths))
        .for_each(|(row, cell)| row.push(cell));
    fit(simulated.study())
});

pub static ODD: LazyLock<Fit> = LazyLock::new(|| {
    let mut study = quick(Recipe { sources: 5, ..Recipe::default() }, json!({ "formula": "~ Sex" }));
    study.sources = ODD_NAMES.map(String::from).into();
    study.tracers = vec!["</text><i>".into(), "a&amp;b".into()];
    study.mixtures.covariates[0].levels[0] = "</table><!--".into();
    fit(study)
});

/// A fit of every shape that the figures treat differently.
pub static SHAPES: LazyLock<Vec<(&str, &Fit)>> = LazyLock::new(|| {
    let plain = Recipe::default;
    let mut long = quick(Recipe { sources: 15, tracers: 3, ..plain() }, json!({}));
    long.sources = (1..=15).map(|k| format!("Particulate organic matter from the outer shelf, station {k}")).collect();
    let mut sparse = quick(Recipe { sources: 4, diet: Some(vec![0.6, 0.4, 0.0, 0.0]), ..plain() }, json!({}));
    sparse.prior = vec![vec![3.0, 1.0, 0.01, 0.01]];
    let more = [
        ("one tracer", quick(Recipe { tracers: 1, sources: 2, ..plain() }, json!({ "formula": "~ Sex" }))),
        ("one mixture", quick(Recipe { mixtures: 1, ..plain() }, json!({}))),
        (
            "components",
            quick(Recipe { tracers: 6, blanks: 0.1, concentration: true, kind: Kind::Raw(10), ..plain() }, json!({})),
        ),
        ("many levels", quick(Recipe { mixtures: 45, ..plain() }, json!({ "by": "Length" }))),
        ("long names", long),
        ("spikes", sparse),
    ];
    let more = more.map(|(name, study)| (name, &*Box::leak(Box::new(fit(study)))));
    [("plain", &*PLAIN), ("rich", &*RICH), ("odd", &*ODD), ("nested", &*NESTED), ("changing", &*CHANGING)]
        .into_iter()
        .chain(more)
        .collect()
});

pub fn draw(fit: &Fit, name: &str, options: Value) -> Result<Figure> {
    figure(name, Subject::Fit(fit), &FigureOptions::from_map(options.as_object().unwrap().clone())?, &unwatched)
}

pub fn marks<'a>(figure: &'a Figure, layer: &str) -> &'a [Mark] {
    figure.layers.iter().find(|known| known.name == layer).map_or(&[], |layer| &layer.marks)
}
