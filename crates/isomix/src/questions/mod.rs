//! Every question that can be asked by name, for interfaces that pass names and options.
