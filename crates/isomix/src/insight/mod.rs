//! What the data can and cannot resolve.
