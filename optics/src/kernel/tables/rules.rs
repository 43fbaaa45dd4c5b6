//! Whose conventions apply.

use navray_core::DeviceCopy;

/// The program whose conventions photons follow where the three differ.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceCopy)]
pub enum Rules {
    /// Geant4's stock optical physics, with its glisur and unified surfaces.
    Geant4,
    /// Opticks's: a surface detects, absorbs or reflects, and materials may re-emit.
    Opticks,
    /// Chroma's: photons move at c/n, and cross a boundary as pure s or pure p.
    Chroma,
}

impl Rules {
    /// All three.
    pub const ALL: [Self; 3] = [Self::Geant4, Self::Opticks, Self::Chroma];

    /// The name in commands and files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Geant4 => "geant4",
            Self::Opticks => "opticks",
            Self::Chroma => "chroma",
        }
    }
}

impl core::fmt::Display for Rules {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        out.pad(self.name())
    }
}
