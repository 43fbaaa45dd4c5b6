//! What can go wrong in a readout or a likelihood.

use std::ops::Range;

use navray_device::DeviceError;

use crate::kernel::read_out::MAX_WEIGHT;

/// Photons could not be read out, or signals could not be compared.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum ReadoutError {
    #[error(transparent)]
    Device(#[from] DeviceError),
    #[error("{name} must be {allowed}")]
    Setting { name: &'static str, allowed: &'static str },
    #[error("the channel map lists {listed} sensors, but the geometry has {sensors}")]
    SensorCount { listed: usize, sensors: usize },
    #[error(
        "{channels} channels of {size} {what} each are too many for one buffer, which holds {limit}"
    )]
    TooLarge { channels: u32, size: u64, what: &'static str, limit: u32 },
    #[error("these channels were made by a readout with other electronics")]
    OtherReadout,
    #[error("there are {found} channels, where {expected} were expected")]
    ChannelCount { found: u32, expected: u32 },
    #[error("there is no readout {readout} of event {event}, but {readouts} each of {events:?}")]
    NoSuchTrial { event: u32, readout: u32, events: Range<u32>, readouts: u32 },
    #[error("{photons} detected photons belong to none of the channels' events, {events:?}")]
    OtherEvents { photons: u64, events: Range<u32> },
    #[error(
        "{0} detected photons have a time that is not finite, or a weight outside 0 to {MAX_WEIGHT}"
    )]
    Unreadable(u64),
}

impl ReadoutError {
    /// Passes if a setting `holds` to what is `allowed`.
    pub(crate) fn require(
        holds: bool,
        name: &'static str,
        allowed: &'static str,
    ) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Setting { name, allowed }) }
    }
}
