//! The model of one study.
