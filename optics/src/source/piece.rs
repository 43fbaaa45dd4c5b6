//! Launches the birth kernels.

use navray_core::{Real, View, ViewMut};
use navray_device::{Buffer, Device, HostBuffer};

use super::kernels::{
    BearBeam, BearGensteps, BearInput, CountPhotons, FindMiddles, Nursery, Span, SpanGensteps,
};
use super::{Beam, Genstep};
use crate::batch::enqueue_prefix_sums;
use crate::{OpticksPhoton, PhotonError, Setup, StoredPhoton};

/// What one launch of a birth kernel needs.
pub(crate) struct Piece {
    pub(super) recipe: Recipe,
    pub(super) spans: Buffer<Span>,
    pub photons: u32,
}

pub(super) enum Recipe {
    Photons(HostBuffer<OpticksPhoton>),
    Beam(Beam),
    Gensteps(Buffer<Genstep>),
}

impl Piece {
    /// Queues the birth of its photons, on the stream that it was made for.
    pub fn enqueue<R: Real>(
        &self,
        setup: &Setup<R>,
        seed: u64,
        photons: ViewMut<'_, StoredPhoton<R>>,
    ) -> Result<(), PhotonError> {
        let stream = self.spans.device();
        let nursery = Nursery { photons, spans: self.spans.view(), seed };
        match &self.recipe {
            Recipe::Photons(staged) => {
                // A copy runs beside the other stream's kernel; reading across the bus would not.
                let mut rows = stream.buffer(staged.len())?;
                rows.enqueue_write(staged)?;
                stream.enqueue(&BearInput { rows: rows.view(), nursery }, self.photons)?;
            }
            Recipe::Beam(beam) => {
                stream.enqueue(&BearBeam { beam: *beam, nursery }, self.photons)?
            }
            Recipe::Gensteps(gensteps) => {
                enqueue_gensteps(setup, stream, gensteps.view(), nursery)?
            }
        }
        Ok(())
    }
}

fn enqueue_gensteps<R: Real>(
    setup: &Setup<R>,
    stream: &Device,
    gensteps: View<'_, Genstep>,
    nursery: Nursery<'_, R>,
) -> Result<(), PhotonError> {
    let steps = gensteps.len();
    let (mut middles, mut places) =
        (stream.buffer(steps as usize)?, stream.buffer(steps as usize)?);
    stream.enqueue(&FindMiddles { gensteps, middles: middles.view_mut() }, steps)?;
    setup.enqueue_locate(stream, middles.view(), places.view_mut())?;
    let kernel = BearGensteps { gensteps, places: places.view(), tables: setup.tables(), nursery };
    Ok(stream.enqueue(&kernel, nursery.photons.len())?)
}

/// The photons of gensteps that are on the setup's device. The host learns only their number.
pub(crate) fn bear_on_device<R: Real>(
    setup: &Setup<R>,
    gensteps: View<'_, Genstep>,
    events: View<'_, u32>,
    seed: u64,
) -> Result<Buffer<StoredPhoton<R>>, PhotonError> {
    let (device, steps) = (setup.device(), gensteps.len());
    if !events.is_empty() && events.len() != steps {
        let (events, rows) = (events.len().into(), steps.into());
        return Err(PhotonError::EventCount { events, rows, what: "gensteps" });
    }
    let (mut counts, mut spans) = (device.buffer(steps as usize)?, device.buffer(steps as usize)?);
    let mut disorder = device.upload(&[steps])?;
    device.enqueue(&CountPhotons { gensteps, counts: counts.view_mut() }, steps)?;
    let sums = enqueue_prefix_sums(counts)?;
    let kernel = SpanGensteps {
        before: sums.before.view(),
        events,
        spans: spans.view_mut(),
        disorder: disorder.view_mut(),
    };
    device.enqueue(&kernel, steps)?;
    if let Some(&genstep) = disorder.to_vec()?.first().filter(|&&genstep| genstep < steps) {
        return Err(PhotonError::EventOrder { genstep });
    }
    let mut photons = device.buffer(sums.total()? as usize)?;
    let nursery = Nursery { photons: photons.view_mut(), spans: spans.view(), seed };
    enqueue_gensteps(setup, device, gensteps, nursery)?;
    Ok(photons)
}
