//! The table of variance components.

use crate::fit::{Fit, Part};
use crate::model::predictor;
use crate::posterior::{Estimate, FitGroup, Interval, grouped, map_all, variance_shares};
use crate::table::Table;

/// For each grouping factor's intercepts: their `sd` τ, their `variance` and, if there are several factors, its `share`.
pub(super) fn components(fit: &Fit, interval: Interval) -> Table {
    let of_part = |part: &Part| {
        let (design, shares) = (&part.model.design, variance_shares(part));
        let mut rows: Vec<(String, &str, Estimate)> = Vec::new();
        for scale in design.intercept_scales() {
            let (term, tau) = (&design.scales[scale], part.draws_of(predictor::TAU.at([scale])));
            let share = shares.iter().find(|(name, _)| name == term).map(|(_, draws)| ("share", draws.clone()));
            let quantities = [("sd", tau.clone()), ("variance", tau.iter().map(|tau| tau * tau).collect())];
            for (quantity, mut draws) in quantities.into_iter().chain(share) {
                rows.push((term.clone(), quantity, interval.estimate(&mut draws)));
            }
        }
        rows
    };
    let by_part = map_all(&fit.parts, of_part);
    let rows = || fit.parts.iter().zip(&by_part).flat_map(|(part, rows)| rows.iter().map(move |row| (part, row)));
    let table = grouped("components", rows().map(|(part, _)| FitGroup { part, index: 0 }))
        .with_text("term", rows().map(|(_, (term, ..))| term))
        .with_text("quantity", rows().map(|(_, &(_, quantity, _))| quantity));
    interval.columns(table, rows().map(|(_, &(.., estimate))| estimate))
}
