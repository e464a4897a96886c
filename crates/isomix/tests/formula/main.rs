//! Formulas: their grammar, the design that they make, and their errors.

mod curves;
mod design;
mod errors;
mod fitted;
mod knowledge;

use isomix::formula::{Design, Loadings};
use isomix::input::{Data, Tables};
use isomix::{Result, Settings, Study};
use serde_json::{Value, json};

/// Two regions with packs 1 and 2 each, whose four animals are measured in three seasons.
fn mixtures() -> String {
    let mut text = String::from("d13C,Region,Pack,Den,ID,Sex,Season,Length,Mass,Age,Body size,Twice,Site,Zero\n");
    for row in 0..48 {
        let (animal, pack) = (row / 3, row / 12);
        let (region, sex, season) =
            (["south", "North"][pack / 2], ["M", "F"][animal % 2], ["winter", "autumn", "summer"][row % 3]);
        let (x, length, mass) =
            (1.0 + (row * 7 % 11) as f64 / 10.0, 50.5 + (animal * animal) as f64, 3.5 + (row * 5 % 17) as f64);
        let (number, age, twice) = (pack % 2 + 1, 9 + row % 4, 2.0 * mass + 1.0);
        text += &format!(
            "{x},{region},{number},d{pack},a{animal},{sex},{season},{length},{mass},{age},{mass},{twice},here,0\n"
        );
    }
    text
}

fn design_with(mixtures: &str, sources: &str, settings: Value) -> Result<Design> {
    Design::new(&study_with(mixtures, sources, settings)?)
}

fn study_with(mixtures: &str, sources: &str, mut settings: Value) -> Result<Study> {
    let table = |name: &str, text: &str| (name.to_string(), Data::Bytes(text.into()));
    let tables = Tables::from([table("m.csv", mixtures), table("s.csv", sources)]);
    (settings["mixtures"], settings["sources"]) = (json!("m.csv"), json!("s.csv"));
    Study::read(Settings::from_map(settings.as_object().unwrap().clone())?, &tables)
}

const SOURCES: &str = "Source,Meand13C,SDd13C\nA,0,1\nB,3,1\n";

fn try_design(formula: &str) -> Result<Design> {
    design_with(&mixtures(), SOURCES, json!({ "formula": formula }))
}

fn design(formula: &str) -> Design {
    try_design(formula).unwrap()
}

fn group<'a>(design: &'a Design, label: &str) -> &'a Loadings {
    &design.groups.iter().find(|group| group.label == label).unwrap_or_else(|| panic!("no {label}")).loadings
}

fn names<'a>(design: &'a Design, loadings: &Loadings) -> Vec<&'a str> {
    loadings.iter().map(|&(effect, _)| design.effects[effect].name.as_str()).collect()
}
