//! Studies whose sources change through a year, in ways that the library's curves were not made from.

use std::collections::{BTreeSet, HashMap};
use std::f64::consts::TAU;

use isomix::fit::Part;
use isomix::model::{Model, sources};
use isomix::random::Random;
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use crate::coverage::{Coverage, Estimate, accuracy};
use crate::recipe::{Rows, Simulated};

const DAYS: usize = 365;

/// The draws of a curve that its interval is taken from.
const CURVE_DRAWS: usize = 400;

/// Three sources in two tracers, or the first two in the first. Their samples have an SD of 0.7.
const MEANS: [[f64; 2]; 3] = [[-5.0, -3.0], [5.0, -3.0], [0.0, 6.0]];
const SD: f64 = 0.7;

/// How a source's mean changes. Each has a range of about 4.
#[derive(Clone, Copy)]
enum Shape {
    Flat,
    Line,
    /// So many waves in the year.
    Waves(f64),
    /// A short bloom.
    Peak,
    Step,
    RandomWalk,
}

/// One kind of study.
#[derive(Clone, Copy)]
pub struct Changing {
    shape: Shape,
    sources: usize,
    /// The SD of what a source has in common on one day, apart from its shape.
    daily: f64,
    /// The days on which each source is sampled, and its samples on each.
    visits: (usize, usize),
    /// The part of the year in which they are.
    sampled: f64,
    summarised: bool,
    /// The days on which mixtures are taken, and the mixtures on each.
    mixtures: (usize, usize),
    /// Whether the diet changes too, along a line of its log shares.
    slope: bool,
}

const USUAL: Changing = Changing {
    shape: Shape::Waves(1.0),
    sources: 3,
    daily: 0.0,
    visits: (12, 4),
    sampled: 1.0,
    summarised: false,
    mixtures: (12, 4),
    slope: false,
};

pub const CHANGING: [(&str, Changing); 16] = [
    ("changing: a seasonal wave", USUAL),
    ("changing: not at all", Changing { shape: Shape::Flat, ..USUAL }),
    ("changing: a line", Changing { shape: Shape::Line, ..USUAL }),
    ("changing: three waves", Changing { shape: Shape::Waves(3.0), ..USUAL }),
    ("changing: a short bloom", Changing { shape: Shape::Peak, ..USUAL }),
    ("changing: a step", Changing { shape: Shape::Step, ..USUAL }),
    ("changing: a random walk", Changing { shape: Shape::RandomWalk, ..USUAL }),
    ("changing: means and SDs", Changing { summarised: true, ..USUAL }),
    ("changing: four visits", Changing { visits: (4, 4), ..USUAL }),
    ("changing: single samples on 24 days", Changing { visits: (24, 1), ..USUAL }),
    ("changing: 150 mixtures on days of their own", Changing { mixtures: (150, 1), ..USUAL }),
    ("changing: the diet as well", Changing { slope: true, ..USUAL }),
    ("changing: from day to day as well", Changing { daily: 1.0, ..USUAL }),
    (
        "changing: rain, by 2 from day to day",
        Changing { sources: 2, daily: 2.0, visits: (50, 1), mixtures: (100, 1), ..USUAL },
    ),
    ("changing: a wave, sampled for 8 months of 12", Changing { sampled: 0.67, visits: (8, 4), ..USUAL }),
    (
        "changing: a line, sampled for 6 months of 12",
        Changing { shape: Shape::Line, sampled: 0.5, visits: (6, 4), ..USUAL },
    ),
];

/// Source after source of the true means by tracer and day.
type Means = Vec<Vec<Vec<f64>>>;

impl Shape {
    fn draw(self, random: &mut Random) -> Vec<f64> {
        let (size, place, mut walked) =
            (random.normal().signum() * (1.0 + 2.0 * random.uniform()), random.uniform(), 0.0);
        let at = |day: usize| {
            let time = day as f64 / DAYS as f64;
            size * match self {
                Self::Flat => 0.0,
                Self::Line => 2.0 * time - 1.0,
                Self::Waves(waves) => (TAU * (waves * time + place)).sin(),
                Self::Peak => 2.0 * (-0.5 * ((time - place) / 0.05).powi(2)).exp(),
                Self::Step => (time - place).signum(),
                Self::RandomWalk => {
                    walked += 1.25 * random.normal() / (DAYS as f64).sqrt();
                    walked
                }
            }
        };
        (0..DAYS).map(at).collect()
    }
}

/// One day in each of `count` equal parts of the first `part` of the year.
fn days(count: usize, part: f64, random: &mut Random) -> BTreeSet<usize> {
    (0..count).map(|index| ((index as f64 + random.uniform()) / count as f64 * part * DAYS as f64) as usize).collect()
}

fn row(labels: &[String], numbers: impl IntoIterator<Item = f64>) -> Vec<String> {
    labels.iter().cloned().chain(numbers.into_iter().map(|number| format!("{number:.4}"))).collect()
}

impl Changing {
    fn tracers(&self) -> std::ops::Range<usize> {
        0..self.sources - 1
    }

    fn header(&self, labels: &[&str], statistics: &[&str]) -> Vec<String> {
        let numbers = self.tracers().flat_map(|j| statistics.iter().map(move |statistic| format!("{statistic}T{j}")));
        labels.iter().map(|&label| label.into()).chain(numbers).collect()
    }

    fn source_rows(&self, means: &Means, random: &mut Random) -> Rows {
        let (visits, n) = self.visits;
        let mut rows = vec![match self.summarised {
            true => self.header(&["Source", "Day", "n"], &["Mean ", "SD "]),
            false => self.header(&["Source", "Day"], &[""]),
        }];
        for (k, own) in means.iter().enumerate() {
            for day in days(visits, self.sampled, random) {
                let (labels, df) = ([format!("S{k}"), day.to_string(), n.to_string()], n as f64 - 1.0);
                if self.summarised {
                    let summary = |means: &Vec<f64>| {
                        [
                            means[day] + SD * random.normal() / (df + 1.0).sqrt(),
                            SD * (random.chi_squared(df) / df).sqrt(),
                        ]
                    };
                    rows.push(row(&labels, own.iter().flat_map(summary)));
                } else {
                    rows.extend(
                        (0..n).map(|_| row(&labels[..2], own.iter().map(|means| means[day] + SD * random.normal()))),
                    );
                }
            }
        }
        rows
    }

    /// A study, whose `shares` are those of each day with mixtures, and its sources' true means.
    pub fn simulate(&self, random: &mut Random) -> (Simulated, Means) {
        let mut course = |mean: f64| -> Vec<f64> {
            self.shape.draw(random).into_iter().map(|change| mean + change + self.daily * random.normal()).collect()
        };
        let means: Means =
            MEANS[..self.sources].iter().map(|own| self.tracers().map(|j| course(own[j])).collect()).collect();
        let diet = random.dirichlet(&vec![1.0; self.sources]);
        let slopes: Vec<f64> = diet.iter().map(|_| 2.0 * f64::from(self.slope) * random.normal()).collect();
        let (mut mixtures, mut shares) = (vec![self.header(&["Day"], &[""])], Vec::new());
        for day in days(self.mixtures.0, 1.0, random) {
            let moved =
                diet.iter().zip(&slopes).map(|(share, slope)| share * (slope * (day as f64 / DAYS as f64 - 0.5)).exp());
            let total: f64 = moved.clone().sum();
            let diet: Vec<f64> = moved.map(|share| share / total).collect();
            for _ in 0..self.mixtures.1 {
                let mix = |j: usize| {
                    diet.iter().zip(&means).map(|(share, own)| share * (own[j][day] + SD * random.normal())).sum()
                };
                mixtures.push(row(&[day.to_string()], self.tracers().map(mix)));
            }
            shares.push(diet);
        }
        let tracers: Vec<String> = self.tracers().map(|j| format!("T{j}")).collect();
        let settings = json!({ "tracers": tracers, "sources_along": "Day", "formula": self.slope.then_some("~ Day") });
        let sources = self.source_rows(&means, random);
        (Simulated { mixtures, sources, discrimination: None, settings, diet, shares }, means)
    }

    /// How well the shares are found: the one diet, or those of the first day and the last.
    pub fn coverage(&self, studies: usize, seed: u64, settings: &Map<String, Value>) -> Coverage {
        let estimates = |part: &Part, truths: Vec<Vec<f64>>| -> Vec<Estimate> {
            let ends = [("Day=min", &truths[0]), ("Day=max", &truths[truths.len() - 1])];
            let judged = if self.slope { ends.to_vec() } else { vec![("", &truths[0])] };
            let pair = |(label, truth): (&str, &Vec<f64>)| {
                let group = part.model.design.groups.iter().find(|group| group.label == label);
                part.shares(group.expect("the fit reports the group")).into_iter().zip(truth.clone())
            };
            judged.into_iter().flat_map(pair).collect()
        };
        Coverage::of_studies(|random| self.simulate(random).0, estimates, (studies, seed), settings)
    }

    /// How often a curve's 95% interval holds the source's true mean, on the days with mixtures.
    pub fn curve_coverage(&self, studies: usize, seed: u64) -> f64 {
        let study = |index: usize| {
            let random = &mut Random::new(seed, index as u64);
            let (simulated, means) = self.simulate(random);
            // A sample now and then looks like a slip, and its study is refused.
            let model = Model::new(simulated.try_study().ok()?).expect("the study is valid");
            let draws: Vec<_> = (0..CURVE_DRAWS).map(|_| model.prior_values(simulated.diet.clone(), random)).collect();
            let points =
                (0..self.sources).flat_map(|k| self.tracers().flat_map(move |j| (0..DAYS).map(move |day| (k, j, day))));
            let truths: HashMap<String, f64> =
                points.map(|(k, j, day)| (format!("source_curve[S{k},T{j},{day}]"), means[k][j][day])).collect();
            let curves = model.parameters.iter().filter(|parameter| *parameter.block == sources::CURVE);
            let estimates =
                curves.map(|&point| (draws.iter().map(|draw| draw.get(point)).collect(), truths[&point.name(&model)]));
            Some(accuracy(estimates.collect()).coverage)
        };
        let coverages: Vec<f64> = (0..studies).into_par_iter().filter_map(study).collect();
        coverages.iter().sum::<f64>() / coverages.len() as f64
    }
}
