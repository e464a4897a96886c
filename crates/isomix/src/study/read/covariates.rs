//! The columns that describe the mixtures.

use crate::error::{Problem, Result};
use crate::formula;
use crate::input::limits::{MAX_FITS, MAX_LEVELS, at_most};
use crate::input::{Column, Data, File, Findings, Labels, Quantity, Sheet, excerpt, is_slip};
use crate::settings::{Settings, place};
use crate::study::Covariate;

/// A column that a setting names.
pub struct Wanted {
    pub name: String,
    pub setting: &'static str,
    /// Whether the formula gives it a slope if it holds numbers.
    may_slope: bool,
}

/// The columns that `by`, `sources_by`, `discrimination_by` and the formula name.
pub fn wanted(settings: &Settings, findings: &mut Findings) -> Vec<Wanted> {
    let text = settings.formula.as_deref();
    let terms =
        text.and_then(|text| formula::columns(text).map_err(|error| findings.absorb(error)).ok()).unwrap_or_default();
    let slopes = text.and_then(|text| formula::possible_slopes(text).ok()).unwrap_or_default();
    if let Some(by) = settings.by.as_ref().filter(|by| terms.contains(by)) {
        let found = format!("`{by}` is also in the formula, but has one value in each of the separate fits");
        findings.problem(place("by"), found, "Remove it from `by` or from the formula.");
    }
    let levels = [
        ("by", &settings.by),
        ("sources_by", &settings.sources_by),
        ("discrimination_by", &settings.discrimination_by),
    ];
    let levels = levels
        .into_iter()
        .filter_map(|(setting, name)| Some(Wanted { name: name.clone()?, setting, may_slope: false }));
    terms
        .into_iter()
        .map(|name| Wanted { may_slope: slopes.contains(&name), name, setting: "formula" })
        .chain(levels)
        .collect()
}

/// The wanted columns that can be read, each once.
pub fn read(sheet: &Sheet, wanted: &[Wanted], findings: &mut Findings) -> Vec<Covariate> {
    let mut covariates: Vec<Covariate> = Vec::new();
    for Wanted { name, setting, may_slope } in wanted {
        if !covariates.iter().any(|covariate| covariate.name == *name) {
            let column = findings.keep(sheet.column(name, setting));
            covariates.extend(column.map(|column| covariate(column, name, findings)));
            if let Some(column) = column.filter(|column| *may_slope && column.is_numeric()) {
                check_numbers(column, name, findings);
            }
        }
        let limit = match *setting {
            "formula" => continue,
            "by" => MAX_FITS,
            _ => MAX_LEVELS,
        };
        let within = |covariate: &Covariate| {
            at_most(covariate.levels.len(), limit, &format!("levels of `{name}`"), &place(setting))
        };
        covariates.retain(|covariate| covariate.name != *name || findings.keep(within(covariate)).is_some());
    }
    covariates
}

fn covariate(column: Column, name: &str, findings: &mut Findings) -> Covariate {
    let remedy = format!("Fill it in, or leave such rows out with `drop_mixtures = {{ \"{name}\" = \"\" }}`.");
    let labels = column.required_labels(&remedy, findings);
    if labels.numbers.is_none() {
        warn_of_slips(column, &labels, findings);
    }
    let Labels { levels, numbers, codes } = labels;
    Covariate { name: name.into(), levels, numbers, codes }
}

/// One stray word in a column of numbers would otherwise turn a slope into a factor.
fn check_numbers(column: Column, name: &str, findings: &mut Findings) {
    let words: Vec<usize> = column.words().collect();
    if let Some(&first) = words.first() {
        let found = format!("`{}` is not a number, though most of this column is", excerpt(&column.text(first)));
        let name = formula::quoted(name);
        let remedy = format!("Correct it. If the values are codes for groups, write factor({name}) in the formula.");
        findings.problem(column.place_of(&words), found, remedy);
    } else {
        column.numbers(Quantity::Value, findings);
    }
}

fn warn_of_slips(column: Column, labels: &Labels, findings: &mut Findings) {
    // With more levels than this they are codes, among which near matches mean nothing.
    if labels.levels.len() > 50 {
        return;
    }
    let counts = labels.counts();
    for (rare, name) in labels.levels.iter().enumerate() {
        let is_meant = |(other, count): &(&String, &usize)| **count > 3 * counts[rare] && is_slip(name, other);
        if let Some((meant, _)) = labels.levels.iter().zip(&counts).find(is_meant) {
            findings.warn(
                "similar_levels",
                format!("In {}, `{name}` is a level of its own. Did you mean `{meant}`?", column.place()),
            );
        }
    }
}

/// Reads new values of the covariates `columns` from the table called `name`, for predictions from
/// a fit with these settings. A column that the table lacks is left out.
pub fn read_covariates(name: &str, data: &Data, columns: &[String], settings: &Settings) -> Result<Vec<Covariate>> {
    let mut findings = Findings::default();
    let mut read = || -> std::result::Result<Vec<Covariate>, Problem> {
        let sheet = File::open(name, data, settings)?.table(None, "mixtures", &mut findings)?;
        let mut covariates = Vec::new();
        for name in columns {
            if let Some(column) = sheet.only(&sheet.named(name), name)? {
                let Labels { levels, numbers, codes } = column.required_labels("Fill it in.", &mut findings);
                covariates.push(Covariate { name: name.clone(), levels, numbers, codes });
            }
        }
        Ok(covariates)
    };
    let covariates = read();
    let covariates = findings.keep(covariates);
    findings.finish(covariates).map(|(covariates, _)| covariates)
}
