//! The largest input that is accepted. Each is far above any real study.

use super::error::Problem;
use super::text::thousands;

/// The bytes in a file, and in a workbook once it is unpacked.
pub const MAX_FILE_BYTES: u64 = 512 << 20;
/// The bytes in one line of a text file.
pub const MAX_LINE_BYTES: usize = 1_000_000;
/// The rows of a table.
pub const MAX_ROWS: usize = 2_000_000;
/// The columns of a table that hold anything.
pub const MAX_COLUMNS: usize = 2_000;
/// The cells of a text file or an xlsx sheet.
pub const MAX_CELLS: usize = 50_000_000;
/// The cells of an ods workbook, which is held in memory whole.
pub const MAX_ODS_CELLS: usize = 10_000_000;
/// The sources of a study.
pub const MAX_SOURCES: usize = 100;
/// The tracers of a study.
pub const MAX_TRACERS: usize = 200;
/// The fractions that sources are made of.
pub const MAX_FRACTIONS: usize = 20;
/// The levels of `by`.
pub const MAX_FITS: usize = 100_000;
/// The bytes of a fit's data, models and draws. With all else, such a fit is made, saved and opened in 4 GB.
pub const MAX_FIT_BYTES: usize = 3_200_000_000;
/// The levels of `sources_by` or `discrimination_by`.
pub const MAX_LEVELS: usize = 2_000;
/// The characters of a formula or a constraint.
pub const MAX_FORMULA_CHARS: usize = 2_000;
/// The constraints of a study.
pub const MAX_CONSTRAINTS: usize = 200;
/// The effective sample size that can be asked for.
pub const MAX_ESS: usize = 1_000_000;
/// The length of a Metropolis chain.
pub const MAX_ITERATIONS: usize = 10_000_000;
/// The size of a number. Squares and sums of larger ones would overflow.
pub const MAX_MAGNITUDE: f64 = 1e30;

/// Refuses more than `limit` of `what`.
pub(crate) fn at_most(count: usize, limit: usize, what: &str, place: &str) -> Result<(), Problem> {
    if count <= limit {
        return Ok(());
    }
    let found = format!("there are more than {} {what}, which is the limit", thousands(limit));
    Err(Problem::new(place, found, "Check that this is what you meant, and leave out what the study does not need."))
}

/// Refuses the file called `name` for its size alone.
pub fn check_file_size(bytes: u64, name: &str) -> Result<(), Problem> {
    at_most_bytes(bytes, "MiB in the file", name)
}

/// Refuses more bytes than a file may hold.
pub(crate) fn at_most_bytes(bytes: u64, what: &str, place: &str) -> Result<(), Problem> {
    at_most(bytes.div_ceil(1 << 20) as usize, (MAX_FILE_BYTES >> 20) as usize, what, place)
}
