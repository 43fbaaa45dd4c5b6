//! The one place where the `parquet` crate's errors and panics become faults.

use std::cell::Cell;
use std::fmt::Display;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use parquet::errors::ParquetError;

use crate::source::Fault;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

pub fn damaged(cause: impl Display) -> Fault {
    format!("the file is damaged: {cause}")
}

/// A fault of ours that passes through the crate, and comes out of [`guarded`] as it was.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Refusal(Fault);

pub fn refusal(fault: Fault) -> ParquetError {
    ParquetError::External(Box::new(Refusal(fault)))
}

/// Runs some decoding. What it borrows must not be used again after a fault.
///
/// The crate's decoders index and assert on what a file says. Only the process's hook can keep such
/// a panic off standard error, so the first call wraps that hook; it still gets every other panic.
pub fn guarded<T>(decode: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Fault> {
    quieten_hook();
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_GUARDED.set(false);
    outcome.map_err(|_| damaged("its bytes do not decode"))?.map_err(fault)
}

fn quieten_hook() {
    static WRAPPED: Once = Once::new();
    // The hook cannot be changed during a panic.
    if !std::thread::panicking() {
        WRAPPED.call_once(|| {
            let hook = panic::take_hook();
            panic::set_hook(Box::new(move |about| {
                if !IS_GUARDED.get() {
                    hook(about);
                }
            }));
        });
    }
}

fn fault(error: ParquetError) -> Fault {
    match error {
        ParquetError::External(cause) if cause.is::<Refusal>() => cause.to_string(),
        ParquetError::External(cause) => match cause.downcast_ref().map(io::Error::kind) {
            Some(io::ErrorKind::OutOfMemory) => "there is no memory to unpack a page".into(),
            _ => damaged(cause),
        },
        ParquetError::NYI(cause) => format!("it is damaged, or not supported: {cause}"),
        ParquetError::General(cause) | ParquetError::EOF(cause) => damaged(cause),
        other => damaged(other),
    }
}
