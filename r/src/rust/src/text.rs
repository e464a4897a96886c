//! R's strings as UTF-8. Text that is in no known encoding is refused, never guessed at.

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_int};
use std::hash::{BuildHasherDefault, Hasher};

use isomix::Error;
use isomix::input::FrameColumn;
use savvy::ffi::SEXP;
use savvy::{Sexp, StringSexp, unwind_protect};

use crate::request::Outcome;

const CE_LATIN1: c_int = 2;

/// The most strings of a column that are remembered. With more, looking them up costs more than it saves.
const MOST_KNOWN: usize = 1 << 12;

unsafe extern "C" {
    fn STRING_PTR_RO(strings: SEXP) -> *const SEXP;
    fn R_CHAR(string: SEXP) -> *const c_char;
    fn Rf_getCharCE(string: SEXP) -> c_int;
    fn Rf_translateCharUTF8(string: SEXP) -> *const c_char;
}

/// Every string of a vector, with `NA` spelt out.
pub fn strings(vector: &StringSexp, place: &str) -> Outcome<Vec<String>> {
    elements(vector)?.iter().map(|&string| decode(string, place)).collect()
}

/// The strings of one of a value's attributes, if it has it.
pub fn attribute(value: &Sexp, name: &str, place: &str) -> Outcome<Option<Vec<String>>> {
    value.get_attrib(name)?.map(|vector| strings(&vector.try_into()?, place)).transpose()
}

/// A character column as codes. R keeps one copy of each string, so its address tells it from the others.
/// A string that is not remembered gets a level for each of its rows, which the library joins.
pub fn column(vector: &StringSexp, place: &str) -> Outcome<FrameColumn> {
    let mut known = HashMap::<SEXP, i32, BuildHasherDefault<AddressHasher>>::default();
    // SAFETY: R sets this constant before it loads any package.
    known.insert(unsafe { savvy_ffi::R_NaString }, -1);
    let (mut levels, mut codes) = (Vec::new(), Vec::with_capacity(vector.len()));
    for &string in elements(vector)? {
        let next = levels.len() as i32;
        let code = known.get(&string).copied().unwrap_or(next);
        if code == next {
            levels.push(decode(string, place)?);
            if known.len() < MOST_KNOWN {
                known.insert(string, code);
            }
        }
        codes.push(code);
    }
    Ok(FrameColumn::Text { levels, codes, ordered: false })
}

fn elements(vector: &StringSexp) -> Outcome<&[SEXP]> {
    if vector.is_empty() {
        return Ok(&[]);
    }
    let strings = vector.inner();
    // SAFETY: this is a character vector, and R owns its elements for as long as the call that passed it.
    unsafe {
        // The first look at a vector that R holds in a compact form allocates, so it can fail.
        unwind_protect(|| {
            STRING_PTR_RO(strings);
            strings
        })?;
        Ok(std::slice::from_raw_parts(STRING_PTR_RO(strings), vector.len()))
    }
}

fn decode(string: SEXP, place: &str) -> Outcome<String> {
    // SAFETY: `string` is an element of a character vector, and both functions give a C string.
    let text = unsafe {
        CStr::from_ptr(match Rf_getCharCE(string) {
            CE_LATIN1 => Rf_translateCharUTF8(string),
            _ => R_CHAR(string),
        })
    };
    text.to_str().map(String::from).map_err(|_| {
        let remedy = "Read the table with its encoding, as in `read.csv(file, fileEncoding = \"windows-1252\")`.";
        Error::input(place, format!("`{}` is not UTF-8 text", text.to_string_lossy()), remedy).into()
    })
}

#[derive(Default)]
struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_usize(byte.into()));
    }

    fn write_usize(&mut self, address: usize) {
        self.0 = (self.0 ^ address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
