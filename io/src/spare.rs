//! Buffers that are kept for their memory.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Shared by threads. The system takes longer to hand out fresh pages than we take to fill them.
#[derive(Debug, Default)]
pub(crate) struct Spare<T>(Mutex<Vec<T>>);

impl<T: Default> Spare<T> {
    /// One that was given back, as it was then, or else a new one.
    pub fn take(&self) -> T {
        self.all().pop().unwrap_or_default()
    }

    pub fn give_back(&self, buffer: T) {
        self.all().push(buffer);
    }

    fn all(&self) -> MutexGuard<'_, Vec<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
