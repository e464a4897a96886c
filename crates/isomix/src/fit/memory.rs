//! The limit on the memory that a fit's draws take.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Draws, Part};
use crate::error::{Error, Result};
use crate::input::limits::{MAX_DRAW_BYTES, thousands};
use crate::model::Model;

/// The bytes of one draw: its parameters, its log density and energy, and how the sampler reached it.
fn bytes_of_a_draw(model: &Model) -> usize {
    8 * (model.parameters.len() + 3)
}

/// Refuses models whose draws would pass the limit at their usual length, which is `ess` in each chain.
pub(super) fn check_expected(models: &[Model]) -> Result<()> {
    let ess = models[0].study.settings.ess();
    let for_each_ess: usize = models.iter().map(|model| Draws::CHAINS * bytes_of_a_draw(model)).sum();
    if for_each_ess.saturating_mul(ess) <= MAX_DRAW_BYTES {
        return Ok(());
    }
    let lower = match MAX_DRAW_BYTES / for_each_ess / 100 * 100 {
        0 => String::new(),
        most => format!(", or set `ess = {most}`"),
    };
    Err(too_large(&format!("would take about {} MB", thousands(for_each_ess.saturating_mul(ess) / 1_000_000)), &lower))
}

/// Counts the draws of parts as they finish, since a part that mixes slowly keeps more.
#[derive(Default)]
pub(super) struct Tally(AtomicUsize);

impl Tally {
    pub fn add(&self, part: Part) -> Result<Part> {
        let bytes = part.draws.len() * bytes_of_a_draw(&part.model);
        let is_within = self.0.fetch_add(bytes, Ordering::Relaxed) + bytes <= MAX_DRAW_BYTES;
        if is_within { Ok(part) } else { Err(too_large("are longer than usual", ", or lower `ess`")) }
    }
}

fn too_large(found: &str, lower: &str) -> Error {
    let found = format!("the draws {found}, and would pass the limit of {} MB", thousands(MAX_DRAW_BYTES / 1_000_000));
    Error::input("", found, format!("Fit the mixtures in parts with `keep_mixtures`{lower}."))
}
