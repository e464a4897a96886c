//! Studies that were not made: simulated, planned or altered ones.
