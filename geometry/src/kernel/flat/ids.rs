//! Indices that say what they count, so that a volume's cannot be taken for a surface's.

use navray_core::Record;

/// The index that stands for no volume, surface or material.
pub const NONE: u32 = u32::MAX;

macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident;)+) => {$(
        $(#[$doc])*
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Record)]
        pub struct $name(u32);

        impl $name {
            /// None at all.
            pub const NONE: Self = Self(NONE);

            /// The one with this index, which may be [`NONE`].
            #[inline(always)]
            pub const fn new(index: u32) -> Self {
                Self(index)
            }

            /// The index, as hits and files give it.
            #[inline(always)]
            pub const fn index(self) -> u32 {
                self.0
            }

            /// Whether it is [`Self::NONE`].
            #[inline(always)]
            pub const fn is_none(self) -> bool {
                self.0 == NONE
            }

            /// Whether it is any other.
            #[inline(always)]
            pub const fn is_some(self) -> bool {
                self.0 != NONE
            }
        }
    )+};
}

index_types! {
    /// A volume of a detector.
    VolumeId;
    /// A surface, counted through all volumes.
    SurfaceId;
    /// One mask of a surface. The first masks of all surfaces come before any other.
    FacetId;
    /// One of a detector's distinct materials.
    MaterialId;
}

impl SurfaceId {
    /// Its first mask, which has the same index.
    #[inline(always)]
    pub const fn first_facet(self) -> FacetId {
        FacetId(self.0)
    }
}
