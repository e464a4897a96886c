//! What the sources and tracers allow, before any fit.
