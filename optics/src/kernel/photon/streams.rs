//! Random streams that owe nothing to those of the photons, although they have the same seed.

use navray_core::Random;

/// What a family of streams is for. Its number is an event's, far beyond any that photons have.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// The response of sensors.
    Readout = 0x7264_0001,
    /// The scattering and the energy loss of tracks.
    Deflection,
    /// The numbers of photons that tracks make.
    Emission,
    /// The electrons that tracks knock on.
    KnockOn,
    /// The numbers of photons that energy deposits make.
    Deposit,
    /// Where the photons of a map are born.
    Birthplace,
}

/// The seed of the family with this `number` among those for `purpose`.
#[inline(always)]
pub fn derived_seed(seed: u64, purpose: Purpose, number: u32) -> u64 {
    let [low, high, ..] = Random::new(seed, purpose as u32, number.into()).words();
    u64::from(high) << 32 | u64::from(low)
}
