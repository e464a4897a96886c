//! What a fit says, as tidy tables.
