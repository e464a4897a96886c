//! The numbers behind each figure, as tidy tables.
