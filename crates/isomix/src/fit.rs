//! A study with its posterior draws.
