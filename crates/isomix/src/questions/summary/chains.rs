//! A fit's draws by chain and by name, as R's `posterior` and ArviZ take them.

use super::tables::fit_table;
use crate::error::Result;
use crate::fit::{Draws, Fit, Part, thinned};
use crate::posterior::reported;
use crate::table::{Table, Values};

/// The draws of everything that a fit reports. Every vector runs chain after chain, for [`Draws::CHAINS`]
/// chains. Levels of `by` are independent, so their statistics are those of one joint sampler: sums.
#[derive(Debug, Clone, PartialEq)]
pub struct Posterior {
    /// The draws in each chain.
    pub length: usize,
    /// The rows of the `summary` table, as the variable `share`, then those of the `parameters` table.
    pub scalars: Vec<Scalar>,
    /// The log density in the sampler's coordinates, up to a constant.
    pub log_density: Vec<f64>,
    /// The Hamiltonian; NaN for the Metropolis sampler.
    pub energy: Vec<f64>,
    /// The leapfrog steps that led to each draw.
    pub steps: Vec<u32>,
    /// Whether a trajectory that led to it diverged.
    pub diverging: Vec<bool>,
}

/// The draws of one number.
#[derive(Debug, Clone, PartialEq)]
pub struct Scalar {
    /// `share`, `effect`, `tau`, `xi` and so on.
    pub variable: String,
    /// Its label along each dimension that the variable has, of `group`, `term`, `source` and `tracer`.
    pub index: Vec<(&'static str, String)>,
    /// The draws.
    pub draws: Vec<f64>,
}

impl Scalar {
    /// Its name, such as `share[Sex=F,Deer]` or `xi[d13C]`.
    pub fn name(&self) -> String {
        let labels: Vec<&str> = self.index.iter().map(|(_, label)| label.as_str()).collect();
        format!("{}[{}]", self.variable, labels.join(","))
    }
}

/// The same draws that [`log_likelihood`](crate::insight::log_likelihood) uses: at most `draws`, evenly
/// spaced, and with every level of `by` thinned to the shortest.
pub fn posterior(fit: &Fit, draws: Option<usize>) -> Result<Posterior> {
    let parameter_draws = fit_table(fit, "parameter_draws")?;
    let fewest = fit.parts.iter().map(|part| part.draws.len()).chain(draws).min().unwrap_or(0);
    let length = (fewest / Draws::CHAINS).max(1);
    let mut scalars = shares(fit, length);
    scalars.extend(parameters(&parameter_draws, length));
    Ok(Posterior {
        length,
        scalars,
        log_density: joint(fit, length, |draws| &draws.log_density, |a, b| a + b),
        energy: joint(fit, length, |draws| &draws.energy, |a, b| a + b),
        steps: joint(fit, length, |draws| &draws.steps, u32::saturating_add),
        diverging: joint(fit, length, |draws| &draws.diverging, |a, b| a || b),
    })
}

fn thin<T: Copy>(draws: &[T], length: usize) -> Vec<T> {
    thinned(draws, length * Draws::CHAINS)
}

fn joint<T: Copy>(fit: &Fit, length: usize, column: fn(&Draws) -> &Vec<T>, add: fn(T, T) -> T) -> Vec<T> {
    let parts = fit.parts.iter().map(|Part { draws, .. }| thin(column(&draws.get()), length));
    parts.reduce(|sums, part| sums.into_iter().zip(part).map(|(a, b)| add(a, b)).collect()).unwrap_or_default()
}

fn shares(fit: &Fit, length: usize) -> Vec<Scalar> {
    let (groups, mut scalars) = (reported(fit), Vec::new());
    for group in &groups {
        let label = Some(group.label()).filter(|label| !label.is_empty());
        let label = label.or_else(|| (groups.len() > 1).then(|| "typical".into()));
        for (source, draws) in fit.study.sources.iter().zip(group.shares()) {
            let index = label.iter().map(|label| ("group", label.clone())).chain([("source", source.clone())]);
            scalars.push(Scalar { variable: "share".into(), index: index.collect(), draws: thin(&draws, length) });
        }
    }
    scalars
}

/// One scalar for each run of rows that begins with the first draw of the first chain.
fn parameters(table: &Table, length: usize) -> Vec<Scalar> {
    let (Some(Values::Integer(chains)), Some(values)) = (table.column("chain"), table.numbers("value")) else {
        return Vec::new();
    };
    let text = |name, row: usize| match table.column(name)? {
        Values::Text(cells) => cells[row].clone().filter(|cell| !cell.is_empty()),
        _ => None,
    };
    let mut end = 0;
    let scalar = |rows: &[i64]| {
        let start = end;
        end += rows.len();
        let index = ["group", "term", "source", "tracer"].map(|name| Some((name, text(name, start)?)));
        Scalar {
            variable: text("parameter", start).unwrap_or_default(),
            index: index.into_iter().flatten().collect(),
            draws: thin(&values[start..end], length),
        }
    };
    chains.chunk_by(|a, b| a <= b).map(scalar).collect()
}
