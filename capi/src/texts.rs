//! Strings that a handle lends to C.

use std::ffi::{CString, c_char};

/// A NUL within `text` is spelled out.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// A `const char *` that owns its string.
#[repr(transparent)]
pub struct Text(*const c_char);

// SAFETY: it owns its bytes, as the `CString` that it came from did.
unsafe impl Send for Text {}
// SAFETY: the bytes never change.
unsafe impl Sync for Text {}

impl Text {
    pub fn new(text: &str) -> Self {
        Self(c_string(text).into_raw())
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.0
    }

    pub fn list(texts: &[String]) -> Vec<Self> {
        texts.iter().map(|text| Self::new(text)).collect()
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        // SAFETY: the pointer came from `into_raw`, and C only reads through it.
        drop(unsafe { CString::from_raw(self.0.cast_mut()) });
    }
}
