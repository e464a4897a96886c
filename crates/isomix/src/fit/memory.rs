//! The limit on the memory that a fit takes. The sizes are upper estimates, from measured fits.

use std::slice;

use super::{Draws, PARAMETER_ESS};
use crate::base::limits::MAX_FIT_BYTES;
use crate::base::text::thousands;
use crate::error::{Error, Result};
use crate::inference::{diets_differ, metropolis_length};
use crate::model::Model;
use crate::settings::{Sampler, Settings};

/// The bytes of a model and its summaries, apart from its data and draws, and what each source adds in each tracer.
const MODEL_BYTES: usize = 16_000;
const SOURCE_BYTES: usize = 600;

/// The bytes of a share's row in the results, while they are saved.
const ROW_BYTES: usize = 1500;

/// Of the levels of `by` whose draws are in a file, this many are in memory at a time: being sampled, or just read.
pub(super) const LEVELS_IN_USE: usize = 16;

/// A value of the mixtures is held this many times, and one group's draws while they are summarised and saved.
const DATA_COPIES: usize = 4;
const GROUP_COPIES: usize = 6;

/// The sampler rounds the length of its chains up by less than this.
const ROUNDING: usize = 10;

/// The bytes that a model takes however long it is sampled. Mixtures with the same predictors share a cell.
fn fixed_bytes(model: &Model) -> usize {
    let study = &model.study;
    let cell = 1200 + 150 * (study.sources.len() + 2 * study.tracers.len());
    let samples: usize = study.profiles.iter().filter_map(|profile| profile.data.samples()).map(<[f64]>::len).sum();
    MODEL_BYTES
        + SOURCE_BYTES * study.profiles.len() * study.tracers.len()
        + ROW_BYTES * study.sources.len() * model.design.groups.len()
        + 8 * (DATA_COPIES * study.mixtures.values.len() + samples)
        + cell * model.cells.cells.len()
}

/// What a fit takes in memory.
struct Need {
    fixed: usize,
    /// For each further draw in every chain.
    each: usize,
}

impl Need {
    /// With the draws of all models in memory, or only those of the `held` largest.
    fn of(models: &[Model], held: usize) -> Self {
        let sources = models[0].study.sources.len();
        // Each draw also has its log density, its energy and how the sampler reached it.
        let mut own: Vec<usize> = models.iter().map(|model| model.parameters.len() + 3).collect();
        own.sort_unstable();
        let averages = models.iter().filter(|model| diets_differ(model)).count();
        let columns = own.iter().rev().take(held).sum::<usize>() + (averages + GROUP_COPIES) * sources;
        Self { fixed: models.iter().map(fixed_bytes).fold(0, usize::saturating_add), each: 8 * Draws::CHAINS * columns }
    }

    fn bytes(&self, length: usize) -> usize {
        self.each.saturating_mul(length + ROUNDING).saturating_add(self.fixed)
    }

    /// The longest chains within the limit.
    fn longest(&self) -> usize {
        (MAX_FIT_BYTES.saturating_sub(self.fixed) / self.each).saturating_sub(ROUNDING)
    }
}

/// The setting that decides the length of the chains, that length, and the least that it can be.
fn length(settings: &Settings) -> (&'static str, usize, usize) {
    match settings.sampler {
        Some(Sampler::Metropolis) => ("iterations", metropolis_length(settings), 1000),
        _ => ("ess", settings.ess().max(PARAMETER_ESS as usize), PARAMETER_ESS as usize),
    }
}

/// Whether a fit has so many levels that a file for their draws can save memory.
pub(super) fn can_overflow(models: &[Model]) -> bool {
    models.len() > LEVELS_IN_USE
}

/// The bytes that a fit takes when the draws of all its levels are in a file.
pub(super) fn bytes_without_draws(models: &[Model]) -> usize {
    Need::of(models, LEVELS_IN_USE).bytes(length(&models[0].study.settings).1)
}

/// Limits the length of each model's chains so that all stay within the limit, or refuses models that cannot. If their
/// draws can go to a file, each has the limit that it would have alone.
pub(super) fn share_out(models: &mut [Model], has_file: bool) -> Result<()> {
    let need = Need::of(models, if has_file { LEVELS_IN_USE } else { models.len() });
    let ((setting, needed, least), longest) = (length(&models[0].study.settings), need.longest());
    if needed <= longest {
        for model in models {
            model.longest_chain = if has_file { Need::of(slice::from_ref(model), 1).longest() } else { longest };
        }
        return Ok(());
    }
    let megabytes = |bytes: usize| thousands(bytes.div_ceil(1_000_000));
    let found = format!(
        "the fit would take about {} MB of memory, and the limit is {} MB",
        megabytes(need.bytes(needed)),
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
        share_out(&mut models, false).map(|()| (models[0].longest_chain, models[0].parameters.len()))
    };
    let refusal = share(100_000).unwrap_err().to_string();
    let offered = refusal.split(['=', '`']).find_map(|piece| piece.trim().parse().ok()).unwrap();
    let (longest, parameters) = share(offered).unwrap();
    assert!(longest >= offered && 2000 * Draws::CHAINS * longest * 8 * parameters < MAX_FIT_BYTES);
    assert!(share(offered + 100).is_err());
}

#[test]
fn with_a_file_each_of_many_levels_has_the_limit_of_one_alone() {
    let model = Model::new(crate::recipe::Recipe::default().study()).unwrap();
    let (mut alone, mut many) = ([model.clone()], vec![model; 20_000]);
    assert!(share_out(&mut many, false).is_err());
    share_out(&mut many, true).and(share_out(&mut alone, false)).unwrap();
    assert_eq!(many[0].longest_chain, alone[0].longest_chain);
}
