//! One error for every job, and which kind of fault it stands for.

use std::collections::TryReserveError;
use std::error::Error;
use std::fmt;

use navray_analysis::AnalysisError;
use navray_device::DeviceError;
use navray_io::files::{FileError, describe};
use navray_light::LightError;
use navray_navigation::PropagationError;
use navray_navigation::field::FieldError;
use navray_optics::charged::TrackError;
use navray_optics::{PhotonError, SetupError};
use navray_readout::ReadoutError;
use navray_solids::tree::PackError;
use navray_splines::SplineError;

use crate::document::BadOption;

/// Why a job failed. It prints as one line, from the task down to the fault.
#[derive(Debug)]
pub struct JobError(anyhow::Error);

/// What a front end needs to choose an exception or a status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option or a value that cannot be used.
    Input,
    /// An option of the wrong type, such as text for a number.
    Type,
    /// A file that cannot be read, understood or written.
    File,
    /// A geometry that was read, but cannot be run.
    Geometry,
    /// A device that is missing or failing.
    Device,
    /// Too little memory, on the host or on the device.
    OutOfMemory,
    /// A bug in navray.
    Internal,
}

impl JobError {
    /// The kind of the first cause that has one.
    pub fn kind(&self) -> ErrorKind {
        self.0.chain().find_map(kind_of).unwrap_or(ErrorKind::Input)
    }

    /// The cause, if it is a `T`, such as the error with which an observer stopped the run.
    pub fn downcast<T: Error + Send + Sync + 'static>(self) -> Result<T, Self> {
        self.0.downcast().map_err(Self)
    }
}

fn kind_of(error: &(dyn Error + 'static)) -> Option<ErrorKind> {
    // These variants print as the error that they wrap, and so hide it from the chain of causes.
    macro_rules! look_inside {
        ($($wrapper:path),+) => {$(
            if let Some($wrapper(inner)) = error.downcast_ref() {
                return kind_of(inner);
            }
        )+};
    }
    look_inside!(
        AnalysisError::Device,
        AnalysisError::File,
        FieldError::File,
        LightError::Device,
        LightError::File,
        LightError::Photon,
        PackError::Device,
        PhotonError::Device,
        PhotonError::File,
        PropagationError::Device,
        ReadoutError::Device,
        SetupError::Device,
        SplineError::Device,
        TrackError::Device
    );
    if let Some(error) = error.downcast_ref() {
        return Some(match error {
            DeviceError::UnknownDevice(_) | DeviceError::TooLong(_) => ErrorKind::Input,
            DeviceError::OutOfMemory { .. } => ErrorKind::OutOfMemory,
            DeviceError::KernelPanic { .. } => ErrorKind::Internal,
            _ => ErrorKind::Device,
        });
    }
    if let Some(error) = error.downcast_ref() {
        let inner = if let SetupError::Geometry(inner) = error { kind_of(inner) } else { None };
        return inner.or(Some(ErrorKind::Geometry));
    }
    let has_wrong_type = error.downcast_ref().is_some_and(BadOption::has_wrong_type);
    (error.is::<FileError>().then_some(ErrorKind::File))
        .or(error.is::<TryReserveError>().then_some(ErrorKind::OutOfMemory))
        .or(has_wrong_type.then_some(ErrorKind::Type))
}

impl From<anyhow::Error> for JobError {
    fn from(error: anyhow::Error) -> Self {
        error.downcast().unwrap_or_else(Self)
    }
}

impl fmt::Display for JobError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&describe(self.0.as_ref()))
    }
}

impl Error for JobError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.0.as_ref())
    }
}
