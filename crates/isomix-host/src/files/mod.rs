//! The file system: loading an analysis, and saving and opening fits.

mod analysis;
mod example;
mod folder;
mod ledger;
mod results;
mod staging;
mod storage;
mod workbook;

pub use analysis::{load_analysis, load_study, load_tables, parse_analysis};
pub use example::{EXAMPLES, Example, write_example, write_named_example, write_study};
pub use folder::Folder;
pub use results::{FIT_FILE, check_destination, draws_note, open, rescue, save, saved_files};
pub use storage::fit;
pub use workbook::to_xlsx;
