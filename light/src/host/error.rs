//! The error of maps and of calibration.

use navray_device::DeviceError;
use navray_io::files::FileError;
use navray_optics::PhotonError;

/// Why a map or a calibration cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum LightError {
    /// A setting cannot be used. The text has the value, and what would be accepted.
    #[error("{0}")]
    Setting(String),
    #[error(
        "{0} detected photons took another path when they were scored; this is a bug in navray"
    )]
    Replay(u32),
    #[error(transparent)]
    Photon(#[from] PhotonError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Device(#[from] DeviceError),
}

/// Returns a [`LightError::Setting`] with this text, unless the condition holds.
macro_rules! require {
    ($holds:expr, $($text:tt)+) => {
        if !$holds {
            return Err($crate::LightError::Setting(format!($($text)+)));
        }
    };
}
pub(crate) use require;
