//! Random studies that are hard to fit.

use isomix::random::Random;
use serde_json::json;

use crate::recipe::{Kind, Recipe};

/// Log-uniform from `low` to `high`.
fn between(random: &mut Random, low: f64, high: f64) -> f64 {
    low * (high / low).powf(random.uniform())
}

/// Study number `seed`.
pub fn awkward(seed: u64) -> Recipe {
    let random = &mut Random::new(seed, 0);
    let (sources, tracers) = (between(random, 2.0, 16.0) as usize, between(random, 1.0, 21.0) as usize);
    let (mixtures, samples) = (between(random, 1.0, 5001.0) as usize, between(random, 3.0, 60.0) as usize);
    let formulas = ["~ Sex", "~ Length", "~ (1 | Region)", "~ Region", "~ Sex + (1 | Region/Pack)"];
    let formula = (mixtures >= 12 && random.uniform() < 0.5).then(|| formulas[random.index(formulas.len())]);
    let effect =
        |column: &str, size: f64| if formula.is_some_and(|formula| formula.contains(column)) { size } else { 0.0 };
    let spread = between(random, 0.03, 10.0);
    Recipe {
        sources,
        tracers,
        mixtures,
        kind: [Kind::Known, Kind::Summarised(samples), Kind::Raw(samples)][random.index(3)],
        spread,
        correlation: 0.6 * random.uniform(),
        xi: between(random, 0.2, 4.0),
        separation: if random.uniform() < 0.2 { between(random, 1e-4, 0.1) } else { 1.0 },
        offset: if random.uniform() < 0.15 { between(random, 1.0, 12.0) } else { 0.0 },
        regions: 2 + random.index(7),
        imbalance: 1.0 + 3.0 * random.uniform(),
        sex: effect("Sex", random.uniform()),
        length: effect("Length", random.uniform()),
        region: effect("Region", random.uniform()),
        pack: effect("Pack", 0.5 * random.uniform()),
        concentration: random.uniform() < 0.25,
        discrimination: (random.uniform() < 0.5).then(|| between(random, 0.05, 1.0)),
        settings: formula.map_or(json!({}), |formula| json!({ "formula": formula })),
        seed,
        ..Recipe::default()
    }
}
