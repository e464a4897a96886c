//! Fits whose draws are too many for memory.

use std::io::{self, Cursor};
use std::sync::Mutex;

use isomix::answers::{fit_table, posterior};
use isomix::files::{read_fit, to_bytes};
use isomix::fit::Storage;
use isomix::questions::{Subject, ask};

use super::*;

/// Storage for a fit that has this much memory, and this much room besides.
#[derive(Debug)]
struct Disk {
    bytes: Mutex<Vec<u8>>,
    memory: usize,
    room: usize,
}

fn disk(bytes: Vec<u8>, memory: usize, room: usize) -> Box<dyn Storage> {
    Box::new(Disk { bytes: bytes.into(), memory, room })
}

impl Storage for Disk {
    fn read_at(&self, bytes: &mut [u8], position: u64) -> io::Result<()> {
        bytes.copy_from_slice(&self.bytes.lock().unwrap()[position as usize..][..bytes.len()]);
        Ok(())
    }

    fn append(&self, bytes: &[u8]) -> io::Result<u64> {
        let mut all = self.bytes.lock().unwrap();
        if all.len() + bytes.len() > self.room {
            return Err(io::ErrorKind::StorageFull.into());
        }
        all.extend(bytes);
        Ok((all.len() - bytes.len()) as u64)
    }

    fn memory(&self) -> usize {
        self.memory
    }
}

/// Forty sites with four mixtures each, of two sexes.
fn sites() -> Study {
    let row = |i: usize| {
        format!("{},{},s{},{}\n", -22.0 + 0.2 * (i % 7) as f64, 7.0 + 0.3 * (i % 5) as f64, i / 4, ["F", "M"][i % 2])
    };
    let mixtures = "d13C,d15N,Site,Sex\n".to_string() + &String::from_iter((0..160).map(row));
    let settings =
        json!({ "by": "Site", "formula": "~ Sex", "discrimination": 0, "discrimination_sd": 0.3, "ess": 400 });
    study(&mixtures, SAMPLES, settings)
}

fn in_memory(fit: &Fit) -> usize {
    fit.parts.iter().filter(|part| part.draws.is_in_memory()).count()
}

#[test]
fn draws_outside_of_memory_give_the_same_file_and_answers() {
    let whole = Fit::new(sites(), &unwatched).unwrap();
    let bytes = to_bytes(&whole).unwrap();
    let sampled = Fit::with_storage(sites(), disk(Vec::new(), 0, usize::MAX), &unwatched).unwrap();
    let open = |memory| read_fit(Cursor::new(&bytes), Some(disk(bytes.clone(), memory, 0)), "fit").unwrap();
    let partly = (1..100).map(|megabytes| open(megabytes << 20)).find(|fit| in_memory(fit) > 0).unwrap();
    assert!(in_memory(&sampled) == 0 && in_memory(&partly) < 40 && in_memory(&open(usize::MAX)) == 40);
    for fit in [&sampled, &partly] {
        assert!(to_bytes(fit).unwrap() == bytes);
        for question in ["summary", "resolve", "contrast", "effects", "variation", "predict", "diagnose"] {
            let answer =
                |fit| ask(question, Subject::Fit(fit), &Default::default(), &Tables::new(), &unwatched).unwrap();
            assert!(answer(fit).to_json() == answer(&whole).to_json(), "{question}");
        }
        assert!(fit_table(fit, "draws").unwrap_err().to_string().contains("too large for memory"));
        assert!(posterior(fit, Some(10)).unwrap_err().to_string().contains("too large for memory"));
    }
}

#[test]
fn a_full_disk_fails_the_fit_only_if_it_is_needed() {
    let error = Fit::with_storage(sites(), disk(Vec::new(), 0, 500_000), &unwatched).unwrap_err();
    assert!(error.to_string().contains("could not be written to a file"), "{error}");
    assert_eq!(in_memory(&Fit::with_storage(sites(), disk(Vec::new(), usize::MAX, 0), &unwatched).unwrap()), 40);
}
