//! The differences that one term makes, and which of them stand out from chance.

use crate::base::vector::mean;
use crate::diagnostics::quantile;
use crate::fit::thinned;
use crate::inference::add_weighted;
use crate::posterior::{Combination, Estimate, Interval, difference, map_all, probability_positive};

/// More levels than this are each set against their mean, and not against each other.
const MOST_PAIRED: usize = 8;

/// The levels whose draws are in memory at a time.
const AT_ONCE: usize = 32;

/// Draws by source.
pub(super) type Shares = Vec<Vec<f64>>;

/// A diet whose draws are made when they are needed.
pub(super) struct Level<'a> {
    pub label: String,
    /// Where it is in a sentence, as in "in `Sex=F`".
    pub place: String,
    pub shares: Box<dyn Fn() -> Shares + Sync + 'a>,
}

impl<'a> Level<'a> {
    pub fn new(label: String, shares: impl Fn() -> Shares + Sync + 'a) -> Self {
        Self { place: format!("in `{label}`"), label, shares: Box::new(shares) }
    }
}

/// One share in one diet, less the same in another.
pub(super) struct Effect {
    /// The labels of the two diets.
    pub labels: [String; 2],
    /// Where each is in a sentence.
    pub places: [String; 2],
    /// The index into the sums.
    pub sum: usize,
    pub estimate: Estimate,
    pub probability: f64,
}

/// All the differences that belong to one term.
pub(super) struct Comparisons<'a> {
    pub combination: &'a Combination,
    interval: Interval,
    pub effects: Vec<Effect>,
    /// At each draw, the farthest that any difference lies from its mean, in its SDs.
    farthest: Vec<f64>,
}

impl<'a> Comparisons<'a> {
    pub fn new(combination: &'a Combination, interval: Interval) -> Self {
        Self { combination, interval, effects: Vec::new(), farthest: Vec::new() }
    }

    /// The draws by sum of each level.
    pub fn draws(&self, levels: &[Level<'_>]) -> Vec<Shares> {
        map_all(levels, |level| self.combination.draws(&(level.shares)()))
    }

    /// Sets a few levels against each other, the later less the earlier, and many against their mean.
    pub fn add_among(&mut self, levels: &[Level<'_>]) {
        if levels.len() > MOST_PAIRED {
            return self.add_against_mean(levels);
        }
        let draws = self.draws(levels);
        for (earlier, later) in (0..levels.len()).flat_map(|a| (a + 1..levels.len()).map(move |b| (a, b))) {
            self.add_every_sum([&levels[later], &levels[earlier]], [&draws[later], &draws[earlier]]);
        }
    }

    fn add_against_mean(&mut self, levels: &[Level<'_>]) {
        let mut centre: Shares = Vec::new();
        for draws in levels.chunks(AT_ONCE).flat_map(|some| self.draws(some)) {
            centre.resize(draws.len(), vec![0.0; draws[0].len()]);
            let count = centre[0].len().min(draws[0].len());
            let thin = |all: &Shares| all.iter().map(|draws| thinned(draws, count)).collect::<Shares>();
            centre = thin(&centre);
            add_weighted(&mut centre, 1.0 / levels.len() as f64, &thin(&draws));
        }
        let label = format!("the mean of {} levels", levels.len());
        let mean = Level { place: format!("in {label}"), label, shares: Box::new(Vec::new) };
        for some in levels.chunks(AT_ONCE) {
            for (level, draws) in some.iter().zip(self.draws(some)) {
                self.add_every_sum([level, &mean], [&draws, &centre]);
            }
        }
    }

    /// Adds the difference of two levels in each sum, given their draws.
    pub fn add_every_sum(&mut self, levels: [&Level<'_>; 2], draws: [&Shares; 2]) {
        (0..self.combination.sums.len()).for_each(|sum| self.add(levels, sum, draws));
    }

    /// The same for one sum. A difference that cannot vary, as that of a source which both lack, is left out.
    pub fn add(&mut self, levels: [&Level<'_>; 2], sum: usize, [one, other]: [&Shares; 2]) {
        let draws = difference(&one[sum], &other[sum]);
        let estimate = self.interval.estimate(&mut draws.clone());
        if estimate.sd < 1e-12 {
            return;
        }
        if self.farthest.is_empty() {
            self.farthest = vec![0.0; draws.len()];
        }
        let count = self.farthest.len().min(draws.len());
        self.farthest = thinned(&self.farthest, count);
        for (far, draw) in self.farthest.iter_mut().zip(thinned(&draws, count)) {
            *far = far.max((draw - estimate.mean).abs() / estimate.sd);
        }
        let (labels, places) = (levels.map(|level| level.label.clone()), levels.map(|level| level.place.clone()));
        self.effects.push(Effect { labels, places, sum, estimate, probability: probability_positive(&draws) });
    }

    /// Whether each difference is clear: zero lies outside its own interval, and outside the simultaneous band
    /// `mean ± c sd` that holds all of the term's differences at once with the same probability.
    pub fn clear(&self) -> Vec<bool> {
        let mut farthest = self.farthest.clone();
        farthest.sort_unstable_by(f64::total_cmp);
        let critical = quantile(&farthest, self.interval.0);
        let is_clear = |Estimate { mean, sd, lower, upper, .. }| mean.abs() > critical * sd && lower * upper > 0.0;
        self.effects.iter().map(|effect| is_clear(effect.estimate)).collect()
    }
}

/// The mean of one sum in each of several diets.
pub(super) fn means(draws: &[Shares], sum: usize) -> Vec<f64> {
    draws.iter().map(|shares| mean(&shares[sum])).collect()
}
