//! Tells when the light of tracks is no good without that of their showers.

use navray_core::Real;
use navray_device::DeviceError;

use super::tracker::TrackLight;

/// The largest share of the light that may be missing.
const MOST_MISSING: f64 = 0.05;
/// Less missing light than this many photons a track changes no event.
const LEAST_PHOTONS: f64 = 0.5;

/// Radiated energy would make too much of a run's light. It holds that share.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error(
    "the energy that these tracks radiate would make about {:.0}% of their light, and navray \
     simulates no showers; take the energy deposits from Geant4 and give them to --deposits (or \
     its gensteps to --gensteps, for Cerenkov light), or ask for --primaries-only",
    100.0 * .0
)]
pub struct MissingShowers(pub f64);

/// Sums the light of a run's tracks, and that which their radiated energy would make.
#[derive(Clone, Copy, Debug, Default)]
pub struct Showers {
    tracks: f64,
    made: f64,
    missing: f64,
}

impl Showers {
    /// Adds some tracks.
    pub fn add<R: Real>(&mut self, light: &TrackLight<R>) -> Result<(), DeviceError> {
        for [made, missing] in light.photon_counts.to_vec()? {
            // A track that a fault has ended has no estimate.
            self.missing += if missing.is_finite() { missing } else { 0.0 };
            (self.tracks, self.made) = (self.tracks + 1.0, self.made + made);
        }
        Ok(())
    }

    /// About how much of all the light is missing.
    pub fn missing_share(&self) -> f64 {
        if self.missing > 0.0 { self.missing / (self.made + self.missing) } else { 0.0 }
    }

    /// Fails if that is over 5%.
    pub fn check(&self) -> Result<(), MissingShowers> {
        match self.missing_share() {
            share if share > MOST_MISSING && self.missing > LEAST_PHOTONS * self.tracks => {
                Err(MissingShowers(share))
            }
            _ => Ok(()),
        }
    }
}
