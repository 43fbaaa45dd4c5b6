//! Indices whose types say what they count.

use navray_core::Record;
use navray_geometry::flat::NONE;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)+) => {$(
        $(#[$doc])*
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Record)]
        pub struct $name(pub u32);

        impl $name {
            /// Stands for none. It is past the end of every list.
            pub const NONE: Self = Self(NONE);
        }

        impl From<u32> for $name {
            #[inline(always)]
            fn from(number: u32) -> Self {
                Self(number)
            }
        }
    )+};
}

ids! {
    /// One placed copy of a logical volume, which Geant4 calls a touchable. The top one is 0.
    VolumeId;
    /// One of a world's substances or of a scene's materials, and so of an optical model's.
    MaterialId;
    /// One of the optical surfaces of a world or a scene, and so of an optical model's.
    SurfaceId;
    /// A volume, or a copy of a mesh, that detects photons.
    SensorId;
}
