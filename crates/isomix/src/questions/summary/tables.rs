//! The tables of a fit, by name.

use super::draws::{draws_table, parameter_draws_table};
use crate::error::{Error, Result, suggest};
use crate::fit::Fit;
use crate::posterior::{parameters_table, sources_table, summary_table};
use crate::table::Table;

/// The tables that a fit can give, the main one first. All but the first two come only when they are asked for.
pub const FIT_TABLES: [&str; 5] = ["summary", "parameters", "sources", "draws", "parameter_draws"];

/// One of [`FIT_TABLES`].
pub fn fit_table(fit: &Fit, name: &str) -> Result<Table> {
    match name {
        "draws" | "parameter_draws" if !fit.parts.iter().all(|part| part.draws.is_in_memory()) => {
            let remedy = "Ask `summary` for the table `draws` of some `groups`.";
            Err(Error::input("", format!("the table `{name}` of this fit is too large for memory"), remedy))
        }
        "summary" => Ok(summary_table(fit)),
        "parameters" => Ok(parameters_table(fit)),
        "sources" => Ok(sources_table(fit)),
        "draws" => Ok(draws_table(fit)),
        "parameter_draws" => Ok(parameter_draws_table(fit)),
        _ => Err(Error::input("", format!("a fit has no table `{name}`"), suggest(name, &FIT_TABLES))),
    }
}
