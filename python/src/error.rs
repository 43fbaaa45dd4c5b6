//! Turns the library's errors into the package's exceptions, with the same messages.

use std::fmt::Display;

use navray::jobs::{ErrorKind, JobError};
use pyo3::exceptions::PyTypeError;
use pyo3::{PyErr, import_exception};

import_exception!(navray.errors, InputError);
import_exception!(navray.errors, FileError);
import_exception!(navray.errors, DeviceError);

pub struct Error(PyErr);

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn input(message: impl Display) -> Self {
        Self(InputError::new_err(message.to_string()))
    }

    pub fn device(message: impl Display) -> Self {
        Self(DeviceError::new_err(message.to_string()))
    }
}

impl<E: Into<anyhow::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        Self(JobError::from(error.into()).downcast().unwrap_or_else(|error| match error.kind() {
            ErrorKind::Input | ErrorKind::Geometry => InputError::new_err(error.to_string()),
            ErrorKind::Type => PyTypeError::new_err(error.to_string()),
            ErrorKind::File => FileError::new_err(error.to_string()),
            _ => DeviceError::new_err(error.to_string()),
        }))
    }
}

impl From<Error> for PyErr {
    fn from(Error(error): Error) -> Self {
        error
    }
}
