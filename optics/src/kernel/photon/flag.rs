//! What can happen to a photon.

use navray_core::DeviceCopy;

macro_rules! flags {
    ($($(#[$doc:meta])* $flag:ident = $bit:literal, $name:literal;)+) => {
        /// One point of a photon's history. Its number is its bit in Opticks's files.
        #[repr(u32)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, DeviceCopy)]
        pub enum Flag {
            $($(#[$doc])* $flag = $bit,)+
        }

        impl Flag {
            /// Every flag, in the order of their numbers.
            pub const ALL: [Self; 16] = [$(Self::$flag),+];

            /// Opticks's two letters for it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$flag => $name,)+
                }
            }

            /// The flag whose number is the low four bits of `number`.
            #[inline(always)]
            pub(crate) fn from_number(number: u32) -> Self {
                match number & 15 {
                    $($bit => Self::$flag,)+
                    _ => Self::Aborted,
                }
            }
        }
    };
}

flags! {
    /// Born as Cerenkov light.
    Cerenkov = 0, "CK";
    /// Born as scintillation light.
    Scintillation = 1, "SI";
    /// Born of a torch, or given by the user.
    Torch = 2, "TO";
    /// Absorbed in a material.
    BulkAbsorbed = 3, "AB";
    /// Absorbed and emitted again.
    Reemitted = 4, "RE";
    /// Scattered in a material.
    Scattered = 5, "SC";
    /// Detected.
    Detected = 6, "SD";
    /// Absorbed on a surface.
    SurfaceAbsorbed = 7, "SA";
    /// Reflected diffusely.
    DiffuseReflection = 8, "DR";
    /// Reflected by a mirror.
    SpecularReflection = 9, "SR";
    /// Reflected by a change of refractive index.
    FresnelReflection = 10, "BR";
    /// Passed through a boundary.
    Transmitted = 11, "BT";
    /// Given up; its status says why.
    Aborted = 12, "NA";
    /// Passed a sensor's efficiency cut.
    Collected = 13, "EC";
    /// Failed a sensor's efficiency cut.
    Culled = 14, "EX";
    /// Left the world, or began outside it.
    Missed = 15, "MI";
}

impl Flag {
    /// Its bit in a set of flags.
    #[inline(always)]
    pub const fn bit(self) -> u32 {
        1 << self as u32
    }

    /// The flag with these two letters.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|flag| flag.name().eq_ignore_ascii_case(name))
    }
}

impl core::fmt::Display for Flag {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        out.pad(self.name())
    }
}
