//! How R holds a fit: a pointer for this process, and the fit's file for any other.

use std::sync::Arc;

use isomix::{Fit, files};
use savvy::altrep::AltRaw;
use savvy::{IntoExtPtrSexp, Sexp, get_external_pointer_addr};

/// A fit behind an external pointer. R clears the pointer when it serialises it.
pub struct Handle(pub Arc<Fit>);

impl IntoExtPtrSexp for Handle {}

impl Handle {
    /// The fit behind a pointer that [`Handle`] made, unless the pointer has been cleared.
    pub fn fit(pointer: &Sexp) -> Option<Arc<Fit>> {
        pointer.assert_external_pointer().ok()?;
        // SAFETY: the package's R code passes no other external pointer, and R keeps it during the call.
        unsafe { get_external_pointer_addr(pointer.0).ok().map(|address| (*address.cast::<Self>()).0.clone()) }
    }
}

/// A raw vector that is encoded only when R first reads it, as `saveRDS` does, and is then saved as an
/// ordinary one. A fit that never leaves its process does not pay for it.
pub struct LazyBytes {
    fit: Arc<Fit>,
    bytes: Option<Vec<u8>>,
}

impl LazyBytes {
    /// The file of `fit`, not yet encoded.
    pub fn new(fit: Arc<Fit>) -> Self {
        Self { fit, bytes: None }
    }

    fn bytes(&mut self) -> &[u8] {
        // R has no way to hear of a failure here. An empty file is refused when it is opened.
        self.bytes.get_or_insert_with(|| files::to_bytes(&self.fit).unwrap_or_default())
    }
}

impl IntoExtPtrSexp for LazyBytes {}

impl AltRaw for LazyBytes {
    const CLASS_NAME: &'static str = "isomix_bytes";
    const PACKAGE_NAME: &'static str = "isomix";

    fn length(&mut self) -> usize {
        self.bytes().len()
    }

    fn elt(&mut self, index: usize) -> u8 {
        self.bytes()[index]
    }

    fn copy_to(&mut self, copy: &mut [u8], offset: usize) {
        copy.copy_from_slice(&self.bytes()[offset..][..copy.len()]);
        self.bytes = None;
    }
}
