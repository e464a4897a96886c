//! Stable sorts for short lists, which all share one copy of the sorting code.
//!
//! The standard sorts are compiled anew for every comparison, at about 13 kB each. They are faster, so draws and rows
//! keep to them.

use std::cmp::Ordering;

pub trait SortShort<T> {
    /// As [`slice::sort_by`].
    fn sort_short_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// As [`slice::sort_by_key`].
    fn sort_short_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.sort_short_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> SortShort<T> for [T] {
    fn sort_short_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        for (a, b) in sorting_swaps(self.len(), &|a, b| compare(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }
}

/// The swaps that sort a list whose items `compare` knows by their positions.
#[inline(never)]
fn sorting_swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut origins = Vec::from_iter(0..len);
    origins.sort_by(|&a, &b| compare(a, b));
    let mut swaps = Vec::new();
    // Each cycle of the permutation is walked once, and leaves its positions as their own origins.
    for start in 0..len {
        let mut at = start;
        while origins[at] != start {
            let origin = std::mem::replace(&mut origins[at], at);
            swaps.push((at, origin));
            at = origin;
        }
        origins[at] = at;
    }
    swaps
}

#[test]
fn every_list_of_up_to_six_is_sorted_as_by_the_standard_sort() {
    for len in 0..=6 {
        for digits in 0..6_u32.pow(len) {
            let mut ours = Vec::from_iter((0..len).map(|at| (digits / 6_u32.pow(at) % 6, at)));
            let mut standard = ours.clone();
            ours.sort_short_by_key(|&(digit, _)| digit);
            standard.sort_by_key(|&(digit, _)| digit);
            assert_eq!(ours, standard);
        }
    }
}
