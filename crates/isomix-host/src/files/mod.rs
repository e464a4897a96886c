//! The file system: loading an analysis, and saving and opening fits.

mod analysis;
mod example;
mod folder;
mod ledger;
mod results;
mod staging;
mod workbook;

pub use analysis::{load_analysis, load_study, load_tables};
pub use example::{write_example, write_study};
pub use folder::Folder;
pub use results::{FIT_FILE, check_destination, open, rescue, save};
