//! Studies as nature makes them, without the library's model: each animal has a diet of its own, and the sources
//! are known only from samples.

use isomix::random::Random;
use serde_json::{Value, json};

use crate::recipe::{Rows, Simulated};

/// The true SD of the discrimination. Sources have SDs near 1, and their means have SD 4.
pub const DISCRIMINATION_SD: f64 = 0.6;

/// What the fit is told of each source.
#[derive(Clone, Copy, PartialEq)]
pub enum Table {
    /// The mean, SD and size of its samples.
    Summaries,
    /// The same without the size, so that it is held at those values.
    Fixed,
    /// The same with every SD rounded to a whole number.
    Rounded,
    Samples,
}

/// How the sources vary.
#[derive(Clone, Copy, PartialEq)]
pub enum Sources {
    /// Normal, with SDs from 0.4 to 1.6.
    Isotopes,
    /// Normal, with SDs from 0.2 to 2, evenly on the log scale.
    Tenfold,
    /// Log-normal and correlated, with SDs of 15% to 45% of their means.
    Elements,
}

/// How the diets of the groups differ.
#[derive(Clone, Copy, PartialEq)]
pub enum Diets {
    /// Independently, with this SD of their log shares.
    Groups(f64),
    /// In a straight line of the log shares along `X`.
    Slope,
    /// Along `X`, but early and then hardly at all.
    Bent,
}

/// How the true discrimination differs from the stated one.
#[derive(Clone, Copy, PartialEq)]
pub enum Discrimination {
    Exact,
    /// By one normal error for all sources.
    Shared,
    /// By a normal error for each source.
    Own,
    /// By so many SDs for all sources, up or down.
    Off(f64),
}

/// One kind of study.
#[derive(Clone, Copy)]
pub struct Scenario {
    pub sources: usize,
    pub tracers: usize,
    pub kind: Sources,
    /// The samples of the first source, and of each other.
    pub samples: [usize; 2],
    pub table: Table,
    pub groups: usize,
    /// The mixtures in the first group, and in each other.
    pub mixtures: [usize; 2],
    pub diets: Diets,
    /// The Dirichlet concentration of the animals' diets around their group's, in the first group and the last.
    pub likeness: Option<[f64; 2]>,
    /// The individuals of each source that an animal eats, which divide its variance.
    pub bites: f64,
    /// Whether an animal's deviation follows Student's t with three degrees of freedom.
    pub heavy_tails: bool,
    pub discrimination: Discrimination,
    /// Whether one more source is eaten than the fit knows of.
    pub missing_source: bool,
    pub formula: &'static str,
    /// Further settings, as the members of a JSON object.
    pub settings: &'static str,
}

/// One source in one tracer: its mean, its SD or that of its logarithm, and its loading on a common factor.
type Tracer = [f64; 3];

impl Scenario {
    /// A study, with each group's true mean share of what the listed sources supply.
    pub fn simulate(&self, random: &mut Random) -> Simulated {
        let eaten = self.sources + usize::from(self.missing_source);
        let sources: Vec<Vec<Tracer>> =
            (0..eaten).map(|_| (0..self.tracers).map(|_| self.tracer(random)).collect()).collect();
        let names: Vec<String> = (0..self.tracers).map(|j| format!("t{j}x")).collect();
        let (mixtures, shares) = self.mixtures_table(&sources, &names, random);
        let mut settings: Value =
            serde_json::from_str(&format!("{{{}}}", self.settings)).expect("the settings are JSON");
        settings["tracers"] = json!(names);
        if !self.formula.is_empty() {
            settings["formula"] = json!(self.formula);
        }
        if self.discrimination != Discrimination::Exact {
            settings["discrimination"] = json!({ "all": 0 });
            settings
                .as_object_mut()
                .expect("it is an object")
                .entry("discrimination_sd")
                .or_insert(json!(DISCRIMINATION_SD));
        }
        let sources = self.sources_table(&sources[..self.sources], &names, random);
        Simulated { mixtures, sources, discrimination: None, settings, diet: Vec::new(), shares }
    }

    fn tracer(&self, random: &mut Random) -> Tracer {
        let (z, u) = (random.normal(), random.uniform());
        match self.kind {
            Sources::Isotopes => [4.0 * z, 0.4 + 1.2 * u, 0.0],
            Sources::Tenfold => [4.0 * z, 0.2 * 10f64.powf(u), 0.0],
            Sources::Elements => [100.0 * (0.7 * z).exp(), 0.15 + 0.3 * u, -0.3 + 1.1 * random.uniform()],
        }
    }

    fn individual(&self, source: &[Tracer], random: &mut Random) -> Vec<f64> {
        let common = random.normal();
        let value = |&[mean, sd, loading]: &Tracer| {
            let z = loading * common + (1.0 - loading * loading).sqrt() * random.normal();
            if self.kind == Sources::Elements { mean * (sd * z - sd * sd / 2.0).exp() } else { mean + sd * z }
        };
        source.iter().map(value).collect()
    }

    fn shifts(&self, sources: usize, random: &mut Random) -> Vec<Vec<f64>> {
        let mut normals = || (0..self.tracers).map(|_| random.normal()).collect::<Vec<f64>>();
        let shared = normals();
        let shift = |_| match self.discrimination {
            Discrimination::Exact => vec![0.0; self.tracers],
            Discrimination::Shared => shared.clone(),
            Discrimination::Own => normals(),
            Discrimination::Off(size) => shared.iter().map(|z| size.copysign(*z)).collect(),
        };
        (0..sources).map(shift).map(|errors| errors.iter().map(|z| DISCRIMINATION_SD * z).collect()).collect()
    }

    fn mixtures_table(&self, sources: &[Vec<Tracer>], names: &[String], random: &mut Random) -> (Rows, Vec<Vec<f64>>) {
        let base = random.dirichlet(&vec![if self.groups == 1 { 1.0 } else { 2.0 }; sources.len()]);
        let (slopes, shifts): (Vec<f64>, _) =
            (base.iter().map(|_| 0.6 * random.normal()).collect(), self.shifts(sources.len(), random));
        let (mut rows, mut truths) = (vec![[vec!["G".into(), "X".into()], names.to_vec()].concat()], Vec::new());
        for group in 0..self.groups {
            let along = group as f64 / (self.groups - 1).max(1) as f64;
            let x = 3.4 * along - 1.7;
            let mut log_share = |k: usize| match self.diets {
                Diets::Groups(sd) => sd * random.normal() * f64::from(self.groups > 1),
                Diets::Slope => slopes[k] * x,
                Diets::Bent => slopes[k] * -5.0 * (-6.8 * along).exp(),
            };
            let typical = normalised((0..base.len()).map(|k| base[k] * log_share(k).exp()).collect());
            let mut total = vec![0.0; self.sources];
            for _ in 0..self.mixtures[group.min(1)] {
                let diet = self.likeness.map_or(typical.clone(), |[first, last]| {
                    random.dirichlet(
                        &typical.iter().map(|share| share * first * (last / first).powf(along)).collect::<Vec<_>>(),
                    )
                });
                let values = self.mixture(sources, &shifts, &diet, random);
                rows.push(
                    [format!("g{group}"), x.to_string()].into_iter().chain(values.iter().map(f64::to_string)).collect(),
                );
                // Along a slope the summary reports the line, and not the one animal at its end.
                let counted = if self.diets == Diets::Slope { &typical } else { &diet };
                total.iter_mut().zip(counted).for_each(|(sum, share)| *sum += share);
            }
            truths.push(normalised(total));
        }
        (rows, truths)
    }

    fn mixture(&self, sources: &[Vec<Tracer>], shifts: &[Vec<f64>], diet: &[f64], random: &mut Random) -> Vec<f64> {
        let shrinkage = (self.bites * if self.heavy_tails { random.chi_squared(3.0) } else { 1.0 }).sqrt();
        let mut values = vec![0.0; self.tracers];
        for ((source, shifts), share) in sources.iter().zip(shifts).zip(diet) {
            for (j, value) in self.individual(source, random).into_iter().enumerate() {
                values[j] += share * (source[j][0] + shifts[j] + (value - source[j][0]) / shrinkage);
            }
        }
        values
    }

    fn sources_table(&self, sources: &[Vec<Tracer>], names: &[String], random: &mut Random) -> Rows {
        let summary = names.iter().flat_map(|name| [format!("Mean{name}"), format!("SD{name}")]);
        let header: Vec<String> = match self.table {
            Table::Samples => names.to_vec(),
            table => summary.chain((table != Table::Fixed).then(|| "n".into())).collect(),
        };
        let mut rows = vec![[vec!["Source".to_owned()], header].concat()];
        for (k, source) in sources.iter().enumerate() {
            let samples: Vec<Vec<f64>> = (0..self.samples[k.min(1)]).map(|_| self.individual(source, random)).collect();
            let bodies = if self.table == Table::Samples { samples } else { vec![self.summarise(&samples)] };
            let row = |body: &Vec<f64>| [format!("S{k}")].into_iter().chain(body.iter().map(f64::to_string)).collect();
            rows.extend(bodies.iter().map(row));
        }
        rows
    }

    /// Each tracer's mean and SD, then the sample size.
    fn summarise(&self, samples: &[Vec<f64>]) -> Vec<f64> {
        let n = samples.len() as f64;
        let moments = |j: usize| {
            let mean = samples.iter().map(|sample| sample[j]).sum::<f64>() / n;
            let sd = (samples.iter().map(|sample| (sample[j] - mean).powi(2)).sum::<f64>() / (n - 1.0).max(1.0)).sqrt();
            [mean, if self.table == Table::Rounded { sd.round() } else { sd }]
        };
        (0..self.tracers).flat_map(moments).chain((self.table != Table::Fixed).then_some(n)).collect()
    }
}

fn normalised(amounts: Vec<f64>) -> Vec<f64> {
    let total: f64 = amounts.iter().sum();
    amounts.iter().map(|amount| amount / total).collect()
}
