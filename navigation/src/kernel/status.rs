//! How a track ends.

use navray_core::DeviceCopy;

macro_rules! statuses {
    ($($(#[$doc:meta])* $status:ident = $code:literal, $name:literal;)+) => {
        /// Whether a track or a photon is under way, or why it is not.
        #[repr(u32)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, DeviceCopy)]
        #[non_exhaustive]
        pub enum Status {
            $($(#[$doc])* $status = $code,)+
        }

        impl Status {
            /// Every status, in the order of their codes.
            pub const ALL: &'static [Self] = &[$(Self::$status),+];

            /// The name in files and summaries.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$status => $name,)+
                }
            }

            /// The status with this code.
            #[inline(always)]
            pub fn from_code(code: u32) -> Option<Self> {
                match code {
                    $($code => Some(Self::$status),)+
                    _ => None,
                }
            }
        }
    };
}

statuses! {
    /// It is under way.
    Alive = 0, "alive";
    /// It went through a portal with nothing behind it.
    LeftWorld = 1, "left_world";
    /// It reached its target, or the last surface of its route.
    ReachedTarget = 2, "reached_target";
    /// It went as far as it was allowed to.
    PathLimit = 3, "path_limit";
    /// Its momentum fell below the limit.
    MomentumLimit = 4, "momentum_limit";
    /// It lost all its energy in material; a photon was absorbed or detected.
    Stopped = 5, "stopped";
    /// A user's actor ended it.
    Aborted = 6, "aborted";
    /// It ran out of steps.
    StepLimit = 7, "step_limit";
    /// Its start or its covariance is not finite, its momentum is zero, or a variance is negative.
    BadStart = 8, "bad_start";
    /// No volume holds its start.
    OutsideWorld = 9, "outside_world";
    /// Its start or its route names a surface that the detector lacks.
    NoSuchSurface = 10, "no_such_surface";
    /// No step met the tolerance: the field or the track's state is not finite.
    StepFailed = 11, "step_failed";
    /// It slipped through a gap between the portals of a volume that is not convex.
    Lost = 12, "lost";
}

impl Status {
    /// Whether the track ended for a physical reason or at a limit on its path or momentum, and
    /// not by a fault.
    pub fn is_finished(self) -> bool {
        use Status::{Aborted, LeftWorld, MomentumLimit, PathLimit, ReachedTarget, Stopped};
        matches!(self, LeftWorld | ReachedTarget | PathLimit | MomentumLimit | Stopped | Aborted)
    }
}

impl core::fmt::Display for Status {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        out.pad(self.name())
    }
}
