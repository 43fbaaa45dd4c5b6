//! Turns errors and panics into codes and messages.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard};

use navray_device::ProcessBound;
use navray_jobs::{ErrorKind, JobError};

use crate::texts::c_string;

pub type Status = i32;
pub const OK: Status = 0;
pub const BAD_ARGUMENT: Status = 1;
pub const BAD_FILE: Status = 2;
pub const DEVICE_FAILED: Status = 3;
pub const OUT_OF_MEMORY: Status = 4;
pub const INTERNAL: Status = 5;
pub const TOO_MANY_FAULTS: Status = 6;

pub type Result<T = ()> = std::result::Result<T, Error>;

pub struct Error {
    status: Status,
    message: String,
}

impl Error {
    pub fn new(status: Status, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn argument(message: impl Display) -> Self {
        Self::new(BAD_ARGUMENT, message)
    }

    pub fn within(self, place: impl Display) -> Self {
        Self::new(self.status, format!("{place}: {}", self.message))
    }
}

impl<E: Into<anyhow::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        let error = JobError::from(error.into());
        let status = match error.kind() {
            ErrorKind::Input | ErrorKind::Type => BAD_ARGUMENT,
            ErrorKind::File | ErrorKind::Geometry => BAD_FILE,
            ErrorKind::Device => DEVICE_FAILED,
            ErrorKind::OutOfMemory => OUT_OF_MEMORY,
            _ => INTERNAL,
        };
        Self::new(status, error)
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of a function of the interface.
pub fn guard(body: impl FnOnce() -> Result) -> Status {
    // What a panic may leave half-changed is behind a mutex, which `lock` then refuses.
    let error = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return OK,
        Ok(Err(error)) => error,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            Error::new(INTERNAL, format!("a bug in navray: {text}"))
        }
    };
    // A thread that is ending, as in the destructor of a C++ static, has no place for a message.
    let _ = LAST_ERROR.try_with(|last| last.replace(c_string(&error.message)));
    error.status
}

/// The body of each function that frees. Its bounds prove that threads may share every handle.
pub fn free<T: Send + Sync>(handle: Option<Box<T>>) {
    guard(|| {
        drop(handle);
        Ok(())
    });
}

pub fn lock<T>(mutex: &ProcessBound<Mutex<T>>) -> Result<MutexGuard<'_, T>> {
    mutex
        .get()?
        .lock()
        .map_err(|_| Error::new(INTERNAL, "an earlier call on this handle met a bug"))
}

#[unsafe(no_mangle)]
extern "C" fn navray_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_code_and_retires_its_handle() {
        let handle = Mutex::new(7).into();
        let status = guard(|| {
            let held = lock(&handle)?;
            panic!("at {held}\0")
        });
        assert_eq!(status, INTERNAL);
        assert_eq!(LAST_ERROR.take().to_str(), Ok("a bug in navray: at 7\\0"));
        assert_eq!(guard(|| lock(&handle).map(drop)), INTERNAL);
    }
}
