//! How finely the numbers of a table are shown to a reader.

use isomix::Table;
use isomix::table::Values;

/// The decimals that show a row's spread. Three would hide that of a strontium ratio.
pub fn decimals(table: &Table, row: usize) -> usize {
    let has_tracer = matches!(table.column("tracer"), Some(Values::Text(tracers)) if tracers[row].is_some());
    let spread = ["sd", "rmse"].into_iter().find_map(|name| table.numbers(name)).map(|spreads| spreads[row]);
    let spread = spread.filter(|&spread| has_tracer && spread > 0.0);
    spread.map_or(3, |spread| (1.0 - spread.log10().floor()).clamp(3.0, 12.0) as usize)
}
