//! A design's effects, and what they are called.

use super::Loadings;
use super::column::{Column, Value};
use super::predictor::{Grouping, Part, Predictor, Term};
use crate::syntax::quoted;

/// The prior that an effect's coefficients have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EffectKind {
    /// A contrast of fixed factors.
    Contrast,
    /// A fixed column that involves a continuous covariate.
    Slope,
    /// One level's group effect, with its index into [`Design::scales`](super::Design::scales).
    Group(usize),
    /// One of the bends of a curve, with its index into [`Design::scales`](super::Design::scales).
    Curve(usize),
}

/// A vector of log-ratio coefficients, one fewer than there are sources.
#[derive(Debug, Clone, PartialEq)]
pub struct Effect {
    /// A unique name that a saved fit keeps it under.
    pub name: String,
    /// Its prior.
    pub kind: EffectKind,
    /// Its term, such as `Sex:Length`; for a group effect or a curve, the name of its scale.
    pub term: String,
    /// The level of a group effect, such as `Region=1/Pack=2`; empty for any other.
    pub level: String,
}

/// One fixed term's contribution at one level of its factors, for one SD of its covariates.
#[derive(Debug, Clone, PartialEq)]
pub struct Coefficient {
    /// Such as `Season=winter`, `Length` or `Sex=F:Length`.
    pub label: String,
    /// Its effects.
    pub loadings: Loadings,
}

impl Predictor {
    pub(super) fn coefficients(&self) -> Vec<Coefficient> {
        let mut coefficients = Vec::new();
        for term in &self.fixed {
            let sizes: Vec<usize> = term.parts.iter().map(|part| self.width(part) + usize::from(!part.slope)).collect();
            for cell in 0..sizes.iter().product() {
                let (mut point, mut names) = (vec![Value::default(); self.columns.len()], Vec::new());
                let chosen: Vec<(&Part, usize)> = term.parts.iter().zip(digits(cell, &sizes)).collect();
                for &(part, level) in &chosen {
                    let Column { name, levels, .. } = &self.columns[part.column];
                    names.push(match part.basis {
                        Some(_) => self.slope_name(part, level),
                        None if part.slope => name.clone(),
                        None => {
                            point[part.column].level = Some(level as u32);
                            format!("{name}={}", levels[level])
                        }
                    });
                }
                let unit = |part: &Part| chosen.iter().filter(|own| own.0 == part).map(|own| (own.1, 1.0)).collect();
                let mut loadings = self.product(term, &point, unit);
                loadings.iter_mut().for_each(|(index, _)| *index += term.first);
                coefficients.extend((!loadings.is_empty()).then(|| Coefficient { label: names.join(":"), loadings }));
            }
        }
        coefficients
    }

    pub(super) fn effects(&self) -> Vec<Effect> {
        let mut effects = Vec::new();
        for term in &self.fixed {
            let kind = if term.parts.iter().any(|part| part.slope) { EffectKind::Slope } else { EffectKind::Contrast };
            effects.extend((0..term.width).map(|index| Effect {
                name: self.contrast_name(term, index),
                kind,
                term: self.term_name(&term.parts),
                level: String::new(),
            }));
        }
        for ((scale, (grouping, term)), scale_name) in self.varying().enumerate().zip(self.scales()) {
            for codes in &grouping.levels {
                let columns = grouping.columns.iter().map(|&column| &self.columns[column]);
                let levels: Vec<_> =
                    columns.zip(codes).map(|(column, &code)| (column, &*column.levels[code as usize])).collect();
                let label: Vec<String> =
                    levels.iter().map(|(column, level)| format!("{}={level}", column.name)).collect();
                effects.extend((0..term.width).map(|index| Effect {
                    name: self.group_effect_name(term, index, &levels),
                    kind: EffectKind::Group(scale),
                    term: scale_name.clone(),
                    level: label.join("/"),
                }));
            }
        }
        let mut scales = self.varying().count()..;
        for curve in &self.curves {
            for (name, scale) in curve.scales(&self.columns).into_iter().zip(&mut scales) {
                effects.extend((1..=curve.spline.width()).map(|number| Effect {
                    name: format!("{name}[{number}]"),
                    kind: EffectKind::Curve(scale),
                    term: name.clone(),
                    level: String::new(),
                }));
            }
        }
        effects
    }

    pub(super) fn scales(&self) -> Vec<String> {
        let name = |(grouping, term): (&Grouping, &Term)| match term.parts.as_slice() {
            [] => self.grouping_name(grouping),
            parts => format!("{}|{}", self.term_name(parts), self.grouping_name(grouping)),
        };
        self.varying().map(name).chain(self.curves.iter().flat_map(|curve| curve.scales(&self.columns))).collect()
    }

    pub(super) fn grouping_name(&self, grouping: &Grouping) -> String {
        grouping.columns.iter().map(|&column| quoted(&self.columns[column].name)).collect::<Vec<_>>().join("/")
    }

    pub(super) fn term_name(&self, parts: &[Part]) -> String {
        let name = |part: &Part| match (&self.columns[part.column], part.basis) {
            (_, Some(basis)) => self.bases[basis].name(),
            (Column { name, scaling: Some(_), .. }, _) if !part.slope => format!("factor({})", quoted(name)),
            (Column { name, .. }, _) => quoted(name),
        };
        parts.iter().map(name).collect::<Vec<_>>().join(":")
    }

    pub(super) fn group_effect_name(&self, term: &Term, index: usize, levels: &[(&Column, &str)]) -> String {
        let levels: Vec<String> = levels.iter().map(|(column, level)| column.level_name(level)).collect();
        let varying = if term.parts.is_empty() { "1".into() } else { self.contrast_name(term, index) };
        format!("{varying}|{}", levels.join("/"))
    }

    /// One column of a continuous part, such as `Length` or `poly(Length, 2)[1]`.
    fn slope_name(&self, part: &Part, index: usize) -> String {
        let name = self.term_name(&[*part]);
        if self.width(part) > 1 { format!("{name}[{}]", index + 1) } else { name }
    }

    fn contrast_name(&self, term: &Term, index: usize) -> String {
        let widths: Vec<usize> = term.parts.iter().map(|part| self.width(part)).collect();
        let name = |(part, contrast): (&Part, usize)| match &self.columns[part.column] {
            _ if part.slope => self.slope_name(part, contrast),
            column => column.contrast_name(contrast),
        };
        term.parts.iter().zip(digits(index, &widths)).map(name).collect::<Vec<_>>().join(":")
    }
}

/// The digits of `index` when they have these bases, the last changing fastest.
fn digits(index: usize, bases: &[usize]) -> impl Iterator<Item = usize> {
    (0..bases.len()).map(move |place| index / bases[place + 1..].iter().product::<usize>() % bases[place])
}
