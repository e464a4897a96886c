//! The file system: analysis files in, result folders out.
