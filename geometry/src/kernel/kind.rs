//! What a surface is for.

/// What a surface is for. The numbers are detray's.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, navray_core::DeviceCopy)]
pub enum SurfaceKind {
    /// Part of its volume's boundary.
    Portal = 0,
    /// It measures tracks.
    Sensitive = 1,
    /// It only carries material.
    Passive = 2,
}

impl SurfaceKind {
    /// The kind with this number.
    #[inline(always)]
    pub fn from_code(code: u32) -> Option<Self> {
        match code {
            0 => Some(Self::Portal),
            1 => Some(Self::Sensitive),
            2 => Some(Self::Passive),
            _ => None,
        }
    }
}

impl core::fmt::Display for SurfaceKind {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.pad(match self {
            Self::Portal => "portal",
            Self::Sensitive => "sensitive surface",
            Self::Passive => "passive surface",
        })
    }
}
