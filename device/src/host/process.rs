//! What cannot cross a fork, whose child has neither its parent's threads nor its GPUs.

use std::mem;
use std::process;

use crate::host::error::DeviceError;

/// A value for the process that made it. A forked child is refused it, and leaks it in place of
/// dropping it, since its locks may be held by threads that the child lacks.
pub struct ProcessBound<T> {
    value: Option<T>,
    process: u32,
}

impl<T> From<T> for ProcessBound<T> {
    fn from(value: T) -> Self {
        Self { value: Some(value), process: process::id() }
    }
}

impl<T> ProcessBound<T> {
    /// The value, unless it was inherited across a fork.
    pub fn get(&self) -> Result<&T, DeviceError> {
        (self.process == process::id()).then(|| self.peek()).ok_or(DeviceError::Inherited)
    }

    /// The value in any process, for reading plain data.
    pub fn peek(&self) -> &T {
        self.value.as_ref().expect("only dropping takes it")
    }
}

impl<T> Drop for ProcessBound<T> {
    fn drop(&mut self) {
        if self.process != process::id() {
            mem::forget(self.value.take());
        }
    }
}
