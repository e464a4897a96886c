//! Where a part's draws are: in memory or, when the levels of `by` have too many for it, in a file of the host's.

use std::collections::VecDeque;
use std::fmt::Debug;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use isomix_mcmc::Draws;

use super::encoding::{Layout, encoded_bytes, write_draws};
use super::memory::{LEVELS_IN_USE, bytes_without_draws, can_overflow};
use crate::base::limits::MAX_FIT_BYTES;
use crate::error::{Error, Result};
use crate::model::Model;

/// Bytes outside of memory, such as a file's.
pub trait Storage: Debug + Send + Sync {
    /// Fills `bytes` with those from a position on.
    fn read_at(&self, bytes: &mut [u8], position: u64) -> io::Result<()>;

    /// Adds `bytes` at the end, and returns their position.
    fn append(&self, bytes: &[u8]) -> io::Result<u64>;

    /// The memory that a fit may take before its draws go here.
    fn memory(&self) -> usize {
        MAX_FIT_BYTES
    }
}

/// The draws of one part.
#[derive(Debug, Clone)]
pub struct StoredDraws(Place);

#[derive(Debug, Clone)]
enum Place {
    Memory(Arc<Draws>),
    Storage { overflow: Arc<Overflow>, position: u64, layout: Layout },
}

/// Takes the draws of one fit that its memory has no room for.
#[derive(Debug)]
pub(crate) struct Overflow {
    storage: Box<dyn Storage>,
    /// The bytes of draws that memory can still take.
    room: AtomicU64,
    /// The draws that were read last, by their position. A question reads a level many times before the next.
    recent: Mutex<VecDeque<(u64, Arc<Draws>)>>,
}

impl StoredDraws {
    /// The number of draws in all chains together.
    pub fn len(&self) -> usize {
        match &self.0 {
            Place::Memory(draws) => draws.len(),
            Place::Storage { layout, .. } => layout.draws,
        }
    }

    /// Whether there are no draws.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of draws in each chain.
    pub fn chain_length(&self) -> usize {
        self.len() / Draws::CHAINS
    }

    /// Whether [`Self::get`] need not read them.
    pub fn is_in_memory(&self) -> bool {
        matches!(self.0, Place::Memory(_))
    }

    /// The draws themselves.
    ///
    /// # Panics
    ///
    /// If they are in a [`Storage`] that can no longer be read.
    pub fn get(&self) -> Arc<Draws> {
        match &self.0 {
            Place::Memory(draws) => draws.clone(),
            Place::Storage { overflow, position, layout } => (overflow.read(*position, layout))
                .unwrap_or_else(|error| panic!("the file with the fit's draws can no longer be read: {error}")),
        }
    }
}

impl From<Draws> for StoredDraws {
    fn from(draws: Draws) -> Self {
        Self(Place::Memory(draws.into()))
    }
}

impl PartialEq for StoredDraws {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl Overflow {
    /// For a fit of these `models`; `None` if all its draws must be in memory.
    pub fn new(storage: Option<Box<dyn Storage>>, models: &[Model]) -> Option<Arc<Self>> {
        let storage = storage.filter(|_| can_overflow(models))?;
        let room = AtomicU64::new(storage.memory().saturating_sub(bytes_without_draws(models)) as u64);
        Some(Arc::new(Self { storage, room, recent: Mutex::default() }))
    }

    /// Takes room in memory for these bytes, if there is enough.
    pub fn make_room(&self, bytes: u64) -> bool {
        self.room.try_update(Ordering::Relaxed, Ordering::Relaxed, |room| room.checked_sub(bytes)).is_ok()
    }

    /// Draws that are in the storage already.
    pub fn at(self: &Arc<Self>, position: u64, layout: Layout) -> StoredDraws {
        StoredDraws(Place::Storage { overflow: self.clone(), position, layout })
    }

    /// Moves new draws to the storage, unless memory has room for them.
    pub fn keep(self: &Arc<Self>, stored: StoredDraws) -> Result<StoredDraws> {
        let draws = stored.get();
        let size = encoded_bytes(draws.len(), draws.parameters.len());
        if self.make_room(size) {
            return Ok(stored);
        }
        let mut bytes = Vec::with_capacity(size as usize);
        let position = write_draws(&draws, &mut bytes).and_then(|()| self.storage.append(&bytes)).map_err(|error| {
            Error::Failed(format!("the draws are too many for memory, and could not be written to a file: {error}"))
        })?;
        Ok(self.at(position, Layout::of(&draws)))
    }

    fn read(&self, position: u64, layout: &Layout) -> io::Result<Arc<Draws>> {
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, draws)) = recent().iter().find(|(other, _)| *other == position) {
            return Ok(draws.clone());
        }
        let mut bytes = vec![0; layout.bytes() as usize];
        self.storage.read_at(&mut bytes, position)?;
        let (draws, mut recent) = (Arc::new(layout.read(&mut bytes.as_slice())?), recent());
        recent.truncate(LEVELS_IN_USE / 2 - 1);
        recent.push_front((position, draws.clone()));
        Ok(draws)
    }
}
