//! Which table a file most likely holds, when the user has given it without saying.

use super::source_names::headed;
use super::tables::{ROLES, is_mixture_label, usual_sheet};
use crate::base::names::fold;
use crate::base::sorting::SortShort;
use crate::findings::Findings;
use crate::input::{Column, Data, File, Statistic};
use crate::settings::Settings;

/// The setting that should name each of `files`, by its name or else by its contents. A file gets none if all that
/// it could be is `taken` or given to another, but one whose name says what it is displaces what is taken.
pub fn assign_files<'a>(files: &[(&'a str, &Data)], taken: &[String]) -> Vec<(&'static str, &'a str)> {
    let mut files: Vec<_> = files.iter().map(|&(name, data)| (name, by_name(name), by_contents(name, data))).collect();
    files.sort_short_by_key(|(_, named, roles)| (named.is_none(), roles[0] != "sources"));
    let mut assigned: Vec<(&'static str, &str)> = Vec::new();
    for (name, named, roles) in files {
        let is_new = |role: &&str| assigned.iter().all(|(other, _)| other != role);
        let is_free = |role: &&str| is_new(role) && (*role == "data" || taken.iter().all(|other| other != role));
        let role = named.filter(|role| is_new(role) && roles != ["data"]).or(roles.iter().copied().find(is_free));
        assigned.extend(role.map(|role| (role, name)));
    }
    assigned
}

/// The role that a word of the name stands for. `source_tdf` is a discrimination, so the later roles come first.
fn by_name(name: &str) -> Option<&'static str> {
    let name = fold(name);
    let has = |usual: &&str| name.split(|c: char| !c.is_alphabetic()).any(|word| word.trim_end_matches('s') == *usual);
    ROLES.iter().rev().find(|(_, usual)| usual.iter().any(has)).map(|(role, _)| *role)
}

/// The roles that the contents allow, the likeliest first.
fn by_contents(name: &str, data: &Data) -> &'static [&'static str] {
    const ANY: &[&str] = &["mixtures", "sources", "discrimination"];
    let (settings, unheard) = (Settings::default(), &mut Findings::default());
    let Ok(mut file) = File::open(name, data, &settings) else { return ANY };
    let sheets = file.sheets();
    if ROLES[..2].iter().all(|(_, usual)| usual_sheet(&sheets, usual).is_some()) {
        return &["data"];
    }
    let Ok(sheet) = file.table(None, "data", unheard) else {
        return if sheets.len() > 1 { &["data", "mixtures", "sources"] } else { ANY };
    };
    let tells_kinds = |column: Column| {
        let levels = column.labels(&mut Findings::default()).levels;
        levels.len() > 1 && levels.iter().any(|level| is_mixture_label(level))
    };
    let is_mean = |column: Column| column.header().readings(Statistic::Mean).next().is_some();
    if sheet.columns().filter(Column::could_name_sources).any(tells_kinds) {
        &["data", "mixtures"]
    } else if headed(&sheet, &settings).is_some() || sheet.columns().any(is_mean) {
        &["sources", "discrimination", "mixtures"]
    } else {
        ANY
    }
}
