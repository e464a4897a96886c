//! A saved fit, as it is and with its length and checksum put right, through to its tables and notes.

#![no_main]

use std::hash::{DefaultHasher, Hasher};
use std::sync::LazyLock;

use isomix::Study;
use isomix::files::from_bytes;
use isomix::insight::fit_answer;
use isomix_fuzz::{accepted, analysis, saved};
use rmpv::Value;

/// The magic, the version and the length.
const PREAMBLE: usize = 20;

/// The fixture of the first format, and a fit of each study that seeds the `tables` target.
static FITS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let fit = |entry: std::io::Result<std::fs::DirEntry>| {
        let (settings, tables) = analysis(&std::fs::read(entry.unwrap().path()).unwrap()).unwrap();
        saved(Study::read(settings, &tables).unwrap()).unwrap()
    };
    let seeds = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/seeds/tables")).unwrap();
    seeds.map(fit).chain([include_bytes!("../../crates/isomix/tests/saving/format-1.isomix").into()]).collect()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    accepted(from_bytes(bytes, "fit"));
    if let Some(fit) = sealed(bytes).and_then(|bytes| accepted(from_bytes(&bytes, "fit"))) {
        let answer = fit_answer(&fit);
        assert!(answer.tables[0].rows() >= fit.study.sources.len());
    }
});

// Changed bytes seldom leave a description that can be decoded, so half the mutations edit its values instead.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut dice = Dice(DefaultHasher::new());
    dice.0.write_u32(seed);
    let mutant = match dice.below(100) {
        0 => Some(dice.pick(&FITS).clone()),
        1..50 => edited(&data[..size], &mut dice),
        _ => None,
    };
    match mutant.filter(|mutant| mutant.len() <= max_size) {
        Some(mutant) => {
            data[..mutant.len()].copy_from_slice(&mutant);
            mutant.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});

/// The file with the length and the checksum of its contents.
fn sealed(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut sealed = bytes.split_last_chunk::<4>()?.0.to_vec();
    sealed.get_mut(PREAMBLE - 8..PREAMBLE)?.copy_from_slice(&(bytes.len() as u64).to_le_bytes());
    sealed.extend(crc32fast::hash(&sealed).to_le_bytes());
    Some(sealed)
}

/// The file with one value of its description changed.
fn edited(bytes: &[u8], dice: &mut Dice) -> Option<Vec<u8>> {
    let (preamble, mut rest) = bytes.split_at_checked(PREAMBLE)?;
    let mut description = rmpv::decode::read_value_with_max_depth(&mut rest, 64).ok()?;
    edit(&mut description, dice);
    let mut edited = preamble.to_vec();
    rmpv::encode::write_value(&mut edited, &description).ok()?;
    Some([&edited, rest].concat())
}

fn edit(value: &mut Value, dice: &mut Dice) {
    const NUMBERS: [f64; 12] = [0.0, 1.0, -1.0, 0.5, 2.0, 1e-9, 1e9, 1e-300, 1e300, f64::MAX, f64::INFINITY, f64::NAN];
    const COUNTS: [u64; 9] = [0, 1, 2, 3, 4, 100, 1 << 31, 1 << 40, u64::MAX];
    if dice.below(30) == 0 {
        *value = dice.pick(&[Value::Nil, Value::Array(Vec::new())]).clone();
        return;
    }
    match value {
        Value::Map(entries) if !entries.is_empty() => {
            let at = dice.below(entries.len());
            if dice.below(20) == 0 { drop(entries.remove(at)) } else { edit(&mut entries[at].1, dice) }
        }
        Value::Array(items) if !items.is_empty() => {
            let (at, other) = (dice.below(items.len()), dice.pick(items).clone());
            match dice.below(12) {
                0 => drop(items.remove(at)),
                1 => items.insert(at, other),
                2 => items[at] = other,
                3 => items.fill(other),
                _ => edit(&mut items[at], dice),
            }
        }
        Value::Integer(_) => *value = Value::from(*dice.pick(&COUNTS)),
        Value::String(_) => *value = Value::from(*dice.pick(&["", "Site", "Sex", "Mass", "~ Site", "process"])),
        _ => *value = Value::from(*dice.pick(&NUMBERS)),
    }
}

/// Choices that libFuzzer's seed settles.
struct Dice(DefaultHasher);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0.write_u8(0);
        self.0.finish() as usize % count
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}
