//! The fraction remaining or the trophic position of each group.

use std::collections::HashSet;

use super::groups::{FitGroup, Labelled};
use crate::fit::Part;
use crate::formula::{Design, Loadings};
use crate::inference::{AVERAGE, extents};

/// A group whose extent is reported.
#[derive(Debug, Clone)]
pub(crate) struct ExtentGroup<'a> {
    pub labelled: Labelled<'a>,
    /// Its effects in the extent's design. The average over the mixtures has none.
    loadings: Option<Loadings>,
    /// Whether the extent's own formula has it, and not only that of the shares.
    pub is_own: bool,
}

impl Part {
    /// The groups of the extent's formula, then the other groups of the shares, then the average if the mixtures'
    /// extents differ. There are none unless it is estimated.
    pub(crate) fn extent_groups(&self) -> Vec<ExtentGroup<'_>> {
        let Some(design) = &self.model.extent.design else { return Vec::new() };
        let group = |label, values, loadings, is_own| ExtentGroup {
            labelled: Labelled { part: self, label, values },
            loadings,
            is_own,
        };
        let labels: HashSet<&str> = design.groups.iter().map(|own| own.label.as_str()).collect();
        let others = self.model.design.groups.iter().filter(|other| !labels.contains(other.label.as_str()));
        (design.groups.iter().map(|own| group(&own.label, &own.values, Some(own.loadings.clone()), true)))
            .chain(others.filter_map(|other| {
                Some(group(&other.label, &other.values, Some(loadings_at(design, &other.values)?), false))
            }))
            .chain((design.diets.len() > 1).then(|| group(AVERAGE, &[], None, true)))
            .collect()
    }

    /// The draws of the extent with these effects.
    pub(crate) fn extents_at(&self, loadings: &[(usize, f64)]) -> Vec<f64> {
        extents(&self.draws.get(), &self.model, loadings)
    }

    /// The draws of the mean extent of the mixtures.
    fn average_extent(&self) -> Vec<f64> {
        let (mixtures, mut sums) = (&self.model.study.mixtures, vec![0.0; self.draws.len()]);
        let Some(design) = &self.model.extent.design else { return Vec::new() };
        let mut counts = vec![0.0; design.diets.len()];
        design.diet_of.iter().enumerate().for_each(|(row, &own)| counts[own as usize] += mixtures.count(row));
        let total: f64 = counts.iter().sum();
        for (loadings, count) in design.diets.iter().zip(counts) {
            sums.iter_mut().zip(self.extents_at(loadings)).for_each(|(sum, extent)| *sum += count / total * extent);
        }
        sums
    }
}

/// The effects at some values of columns, unless those are a group that the design does not know.
fn loadings_at(design: &Design, values: &[(String, String)]) -> Option<Loadings> {
    design.at_own(values).ok().filter(|found| found.new_effects.is_empty()).map(|found| found.loadings)
}

impl ExtentGroup<'_> {
    pub fn is_average(&self) -> bool {
        self.loadings.is_none()
    }

    pub fn draws(&self) -> Vec<f64> {
        let part = self.labelled.part;
        self.loadings.as_ref().map_or_else(|| part.average_extent(), |loadings| part.extents_at(loadings))
    }
}

impl FitGroup<'_> {
    /// The draws of its extent, if that is estimated.
    pub(crate) fn extents(&self) -> Option<Vec<f64>> {
        let (model, group) = (&self.part.model, self.group());
        let design = model.extent.design.as_ref()?;
        Some(match design.groups.get(self.index).filter(|own| own.label == group.label) {
            _ if self.is_average() => self.part.average_extent(),
            Some(own) => self.part.extents_at(&own.loadings),
            None => self.part.extents_at(&loadings_at(design, &group.values)?),
        })
    }
}
