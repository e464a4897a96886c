//! The limit on the memory that a fit takes. The sizes are upper estimates, from measured fits.

use super::{Draws, PARAMETER_ESS};
use crate::base::limits::MAX_FIT_BYTES;
use crate::base::text::thousands;
use crate::error::{Error, Result};
use crate::inference::{diets_differ, metropolis_length};
use crate::model::Model;
use crate::settings::Sampler;

/// The bytes of a model, its summaries and its rows in the results, apart from its data and draws.
const MODEL_BYTES: usize = 40_000;

/// A value of the mixtures is held this many times, and one group's draws while they are summarised and saved.
const DATA_COPIES: usize = 4;
const GROUP_COPIES: usize = 6;

/// The sampler rounds the length of its chains up by less than this.
const ROUNDING: usize = 10;

/// The bytes that a model takes however long it is sampled. Mixtures with the same predictors share a cell.
fn fixed_bytes(model: &Model) -> usize {
    let study = &model.study;
    let cell = 1200 + 150 * (study.sources.len() + 2 * study.tracers.len());
    MODEL_BYTES + 8 * DATA_COPIES * study.mixtures.values.len() + cell * model.cells.cells.len()
}

/// Limits the length of each model's chains so that all stay within the limit, or refuses models that cannot.
pub(super) fn share_out(models: &mut [Model]) -> Result<()> {
    let study = &models[0].study;
    let fixed: usize = models.iter().map(fixed_bytes).sum();
    // Each draw also has its log density, its energy and how the sampler reached it.
    let average = |model| study.sources.len() * usize::from(diets_differ(model));
    let columns = models.iter().map(|model| model.parameters.len() + 3 + average(model)).sum::<usize>();
    let each = 8 * Draws::CHAINS * (columns + GROUP_COPIES * study.sources.len());
    let longest = (MAX_FIT_BYTES.saturating_sub(fixed) / each).saturating_sub(ROUNDING);
    let (setting, needed, least) = match study.settings.sampler {
        Some(Sampler::Metropolis) => ("iterations", metropolis_length(&study.settings), 1000),
        _ => ("ess", study.settings.ess().max(PARAMETER_ESS as usize), PARAMETER_ESS as usize),
    };
    if needed <= longest {
        models.iter_mut().for_each(|model| model.longest_chain = longest);
        return Ok(());
    }
    let megabytes = |bytes: usize| thousands(bytes.div_ceil(1_000_000));
    let found = format!(
        "the fit would take about {} MB of memory, and the limit is {} MB",
        megabytes(each.saturating_mul(needed + ROUNDING).saturating_add(fixed)),
        megabytes(MAX_FIT_BYTES)
    );
    let lower = if longest < least { String::new() } else { format!(", or set `{setting} = {}`", longest / 100 * 100) };
    Err(Error::input("", found, format!("Fit the mixtures in parts with `keep_mixtures`{lower}.")))
}

#[test]
fn many_levels_keep_shorter_chains_or_are_refused_with_an_ess_that_fits() {
    let share = |ess: usize| {
        let mut study = crate::recipe::Recipe::default().study();
        study.settings.ess = Some(ess);
        let mut models = vec![Model::new(study).unwrap(); 2000];
        share_out(&mut models).map(|()| (models[0].longest_chain, models[0].parameters.len()))
    };
    let refusal = share(100_000).unwrap_err().to_string();
    let offered = refusal.split(['=', '`']).find_map(|piece| piece.trim().parse().ok()).unwrap();
    let (longest, parameters) = share(offered).unwrap();
    assert!(longest >= offered && 2000 * Draws::CHAINS * longest * 8 * parameters < MAX_FIT_BYTES);
    assert!(share(offered + 100).is_err());
}
