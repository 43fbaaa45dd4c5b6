//! The C interface of navray, built as `libnavray_c`. Its header, `include/navray.h`, documents each
//! function, and says what every pointer must point to.
//!
//! ```c
#![doc = include_str!("../examples/flash.c")]
//! ```
//!
//! A handle crosses as a `Box` or a reference, in an `Option` so that null is a value to refuse. So
//! only arrays, strings and options need `unsafe`, and the module `arguments` alone reads them.

mod arguments;
mod detector;
mod device;
mod error;
mod job;
mod likelihood;
mod result;
mod reweighter;
mod run;
mod splines;
mod texts;

use std::ffi::c_char;

/// Rises when a program has to be compiled again.
pub const ABI_VERSION: u32 = 1;

#[unsafe(no_mangle)]
extern "C" fn navray_abi_version() -> u32 {
    ABI_VERSION
}

#[unsafe(no_mangle)]
extern "C" fn navray_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
