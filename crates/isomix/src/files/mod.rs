//! The file system: loading an analysis, and saving and opening fits.

mod analysis;
mod example;
mod fit_file;
mod folder;
mod ledger;
mod results;
mod soundness;

pub use analysis::{load_analysis, load_study};
pub use example::write_example;
pub use fit_file::{FORMAT_VERSION, from_bytes, to_bytes};
pub use folder::Folder;
pub use results::{FIT_FILE, check_destination, open, save};
