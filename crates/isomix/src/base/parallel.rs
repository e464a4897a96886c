//! Loops that share their work among threads, if the feature `threads` is on.
//!
//! The threads are those of the current rayon pool. Results come in the order of the items, so none depends on how
//! many threads there are, or on whether there are any.

pub use backend::*;

/// As [`map`], but on the caller's thread unless the work `is_worth_threads`, which take time to start.
pub fn map_if<T: Send, U: Send>(
    is_worth_threads: bool,
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> U + Send + Sync,
) -> Vec<U> {
    if is_worth_threads { map(items, work) } else { items.into_iter().map(work).collect() }
}

/// The result of `work` for each item.
pub fn map<T: Send, U: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    map_with(items, || (), |(), item| work(item))
}

#[cfg(feature = "threads")]
mod backend {
    use std::sync::Mutex;

    use rayon::prelude::*;

    /// As [`map`](super::map), with scratch space that is made once for each run of items.
    pub fn map_with<T: Send, S, U: Send>(
        items: impl IntoIterator<Item = T>,
        scratch: impl Fn() -> S + Send + Sync,
        work: impl Fn(&mut S, T) -> U + Send + Sync,
    ) -> Vec<U> {
        let slots = Vec::from_iter(items.into_iter().map(Slot::new));
        for_each_index(slots.len(), usize::MAX, &|| {
            let (mut scratch, slots, work) = (scratch(), &slots, &work);
            Box::new(move |index| slots[index].run(|item| work(&mut scratch, item), |_| true))
        });
        slots.into_iter().filter_map(Slot::result).collect()
    }

    /// The result of each long job, which any free thread can take. The first failure stops the jobs not yet begun.
    pub fn try_map<T: Send, U: Send, E: Send>(
        jobs: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> Result<U, E> + Send + Sync,
    ) -> Result<Vec<U>, E> {
        let slots = Vec::from_iter(jobs.into_iter().map(Slot::new));
        for_each_index(slots.len(), 1, &|| Box::new(|index| slots[index].run(&work, Result::is_ok)));
        slots.into_iter().filter_map(Slot::result).collect()
    }

    /// An item, and later its result.
    struct Slot<T, U>(Mutex<(Option<T>, Option<U>)>);

    impl<T, U> Slot<T, U> {
        fn new(item: T) -> Self {
            Self(Mutex::new((Some(item), None)))
        }

        /// Replaces the item with its result, and says whether that `succeeded`.
        fn run(&self, work: impl FnOnce(T) -> U, succeeded: impl FnOnce(&U) -> bool) -> bool {
            let (item, result) = &mut *self.0.lock().expect("each slot is run once");
            *result = item.take().map(work);
            result.as_ref().is_some_and(succeeded)
        }

        fn result(self) -> Option<U> {
            self.0.into_inner().ok()?.1
        }
    }

    /// Takes an index, and says whether the loop goes on.
    type Worker<'a> = Box<dyn FnMut(usize) -> bool + 'a>;

    /// Gives each run of at most `longest` indices below `count` to a new worker. It is not generic, so that rayon's
    /// machinery is compiled once for all loops.
    fn for_each_index<'a>(count: usize, longest: usize, new_worker: &(dyn Fn() -> Worker<'a> + Sync)) {
        let indices = (0..count).into_par_iter().with_max_len(longest);
        _ = indices.try_for_each_init(new_worker, |worker, index| worker(index).then_some(()));
    }

    /// Changes each item in place, without allocating.
    pub fn for_each_mut<T: Send>(items: &mut [T], work: impl Fn(&mut T) + Send + Sync) {
        items.par_iter_mut().for_each(work);
    }

    /// The results of two pieces of work.
    pub fn join<A: Send, B: Send>(one: impl FnOnce() -> A + Send, other: impl FnOnce() -> B + Send) -> (A, B) {
        rayon::join(one, other)
    }

    /// Does `work` on one of the pool's threads, from which short loops are handed over much faster.
    pub fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
        rayon::scope(|_| work())
    }
}

/// The same loops, on the caller's thread.
#[cfg(not(feature = "threads"))]
mod backend {
    pub fn map_with<T: Send, S, U: Send>(
        items: impl IntoIterator<Item = T>,
        scratch: impl Fn() -> S + Send + Sync,
        work: impl Fn(&mut S, T) -> U + Send + Sync,
    ) -> Vec<U> {
        let mut scratch = scratch();
        items.into_iter().map(|item| work(&mut scratch, item)).collect()
    }

    pub fn try_map<T: Send, U: Send, E: Send>(
        jobs: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> Result<U, E> + Send + Sync,
    ) -> Result<Vec<U>, E> {
        jobs.into_iter().map(work).collect()
    }

    pub fn for_each_mut<T: Send>(items: &mut [T], work: impl Fn(&mut T) + Send + Sync) {
        items.iter_mut().for_each(work);
    }

    pub fn join<A: Send, B: Send>(one: impl FnOnce() -> A + Send, other: impl FnOnce() -> B + Send) -> (A, B) {
        (one(), other())
    }

    pub fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
        work()
    }
}
