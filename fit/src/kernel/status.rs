//! How a fit ends.

macro_rules! statuses {
    ($($(#[$doc:meta])* $status:ident = $code:literal, $name:literal;)+) => {
        /// Whether a track was fitted, or why it was not.
        #[repr(u32)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum FitStatus {
            $($(#[$doc])* $status = $code,)+
        }

        impl FitStatus {
            /// Every status, in the order of their codes.
            pub const ALL: &'static [Self] = &[$(Self::$status),+];

            /// The name in files and summaries.
            pub fn name(self) -> &'static str {
                match self { $(Self::$status => $name,)+ }
            }
        }
    };
}

statuses! {
    /// It was fitted, however well.
    Fitted = 0, "fitted";
    /// It has fewer measured coordinates than parameters, and no seed with a covariance.
    TooFewMeasurements = 1, "too_few_measurements";
    /// Its measurements leave a parameter free, as parallel strips or wires do.
    Underdetermined = 2, "underdetermined";
    /// A measurement is not finite, or its sigma is not from 1e-9 to 1e6.
    BadMeasurement = 3, "bad_measurement";
    /// A measurement names a surface that the detector lacks.
    NoSuchSurface = 4, "no_such_surface";
    /// It has more than [`MOST_MEASUREMENTS`](crate::MOST_MEASUREMENTS).
    TooManyMeasurements = 5, "too_many_measurements";
    /// Its seed is not valid, or it needs one for its momentum and has none.
    BadSeed = 6, "bad_seed";
    /// No trajectory was found that the measurements lie along.
    NotConverged = 7, "not_converged";
    /// With the fitted momentum it would stop before its last measurement.
    Stopped = 8, "stopped";
    /// It does not meet the target, where its parameters are to be given.
    MissedTarget = 9, "missed_target";
    /// Navigation failed between its measurements.
    Lost = 10, "lost";
    /// It crosses more pieces of material than a fit has room for.
    TooMuchMaterial = 11, "too_much_material";
}

impl FitStatus {
    /// Whether something went wrong. A track that just says too little about itself is no fault.
    pub fn is_fault(self) -> bool {
        !matches!(self, Self::Fitted | Self::TooFewMeasurements | Self::Underdetermined)
    }
}

impl core::fmt::Display for FitStatus {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        out.pad(self.name())
    }
}
