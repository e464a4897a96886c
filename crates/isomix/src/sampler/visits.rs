//! Notices a mode that held a chain for long in warm-up, and that the draws lack.
//!
//! A mode that is hard to leave is as hard to enter, unless it has no mass. Once the chains have all left it,
//! they agree with each other whichever is true. Only a run far longer than their stay there can tell.

/// A mode is deserted when its part of the draws is less than this much of its part of the earlier iterations.
const DESERTED: f64 = 0.1;

/// The draws must take this many times the iterations that were spent in deserted modes.
const PROOF: f64 = 200.0;

/// By mode, the iterations that all chains have spent in it.
#[derive(Debug, Default)]
pub struct Visits {
    modes: Vec<Stay>,
}

#[derive(Debug, Default, Clone, Copy)]
struct Stay {
    /// Before the draws that are kept.
    early: f64,
    late: f64,
}

impl Visits {
    pub fn count(&mut self, mode: usize) {
        self.modes.resize(self.modes.len().max(mode + 1), Stay::default());
        self.modes[mode].late += 1.0;
    }

    /// Marks where the draws that are kept begin.
    pub fn begin_draws(&mut self) {
        self.modes.iter_mut().for_each(|stay| *stay = Stay { early: stay.early + stay.late, late: 0.0 });
    }

    /// By what factor the draws must grow before the deserted modes can be taken to have no mass.
    pub fn shortfall(&self) -> f64 {
        let (early, late) = self.modes.iter().fold((0.0, 0.0), |sums, stay| (sums.0 + stay.early, sums.1 + stay.late));
        let deserted = self.modes.iter().filter(|stay| stay.late * early < DESERTED * stay.early * late);
        deserted.map(|stay| PROOF * stay.early / late).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shortfall(early: [usize; 2], late: [usize; 2]) -> f64 {
        let mut visits = Visits::default();
        for stays in [early, late] {
            visits.begin_draws();
            (0..2).for_each(|mode| (0..stays[mode]).for_each(|_| visits.count(mode)));
        }
        visits.shortfall()
    }

    #[test]
    fn a_long_stay_that_the_draws_lack_calls_for_more_of_them() {
        assert!(shortfall([5_000, 700], [28_000, 3]) > 1.0);
        assert!(shortfall([5_000, 700], [280_000, 3]) < 1.0);
    }

    #[test]
    fn a_mode_that_is_soon_left_or_visited_again_calls_for_nothing() {
        assert!(shortfall([1_000, 4], [2_000, 0]) < 1.0);
        assert!(shortfall([5_000, 700], [28_000, 1_000]) < 1.0);
        assert!(shortfall([0, 0], [0, 0]) < 1.0);
    }
}
