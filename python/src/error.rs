//! Turns the library's errors into the package's exceptions, with the same messages.

use std::fmt::Display;

use navray::core::grid;
use navray::io::files;
use navray::navigation::{self, field, generator};
use navray::{device, geometry, optics, readout, splines, validation};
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

/// The value of the choice called `name`.
pub fn choose<T: Copy, N: AsRef<str>>(what: &str, name: &str, choices: &[(N, T)]) -> Result<T> {
    let found = choices.iter().find(|(known, _)| known.as_ref() == name);
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(known, _)| known.as_ref()).collect();
        Error::input(format_args!("{what} must be one of {}, but is '{name}'", names.join(", ")))
    })
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Error> for PyErr {
    fn from(Error(error): Error) -> Self {
        error
    }
}

impl From<files::FileError> for Error {
    fn from(error: files::FileError) -> Self {
        Self(FileError::new_err(error.to_string()))
    }
}

impl From<device::DeviceError> for Error {
    fn from(error: device::DeviceError) -> Self {
        match error {
            device::DeviceError::UnknownDevice(_) => Self::input(error),
            _ => Self::device(error),
        }
    }
}

/// These become `InputError`, but for the variants in braces, which wrap another error.
macro_rules! input_errors {
    ($($error:ty $({ $($wrapper:ident),+ })?;)+) => {$(
        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                type Source = $error;
                let error: Source = error;
                $($(if let Source::$wrapper(cause) = error {
                    return cause.into();
                })+)?
                Self::input(error)
            }
        }
    )+};
}

input_errors! {
    navray::geometry::NoSurface;
    field::FieldError { File };
    generator::GeneratorError;
    geometry::GeometryError;
    geometry::material::MaterialError;
    grid::BinningError;
    navigation::PropagationError { Device };
    navigation::UnknownParticle;
    optics::PhotonError { File, Device };
    optics::SetupError { Device };
    optics::charged::TrackError { Device };
    readout::ReadoutError { Device };
    splines::SplineError { Device };
    validation::BadTolerance;
    validation::ValidationError { Device };
    validation::picture::PictureError;
}
