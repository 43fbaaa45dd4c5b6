//! Launches the generation kernels.

use std::path::PathBuf;

use navray_core::{Real, View, ViewMut};
use navray_device::{Buffer, Device, HostBuffer};
use navray_io::files::FileError;
use navray_solids::NONE;

use crate::host::error::PhotonError;
use crate::host::setup::Setup;
use crate::kernel::navigator::Place;
use crate::kernel::photon::opticks::OpticksPhoton;
use crate::kernel::photon::stored::StoredPhoton;
use crate::kernel::source::beam::Beam;
use crate::kernel::source::genstep::Genstep;
use crate::kernel::source::kernels::{
    CheckComponents, CountPhotons, FindMiddles, GenerateFromBeam, GenerateFromGensteps,
    GenerateFromInput, PhotonSlots, Span, SpanGensteps,
};

/// What one launch of a generation kernel needs.
pub(crate) struct Generation {
    pub(crate) input: Input,
    pub(crate) spans: Buffer<Span>,
    pub photons: u32,
}

pub(crate) enum Input {
    /// With their times in full, or with none.
    Photons(HostBuffer<OpticksPhoton>, Buffer<f64>),
    Beam(Beam),
    Gensteps(Steps),
}

pub(crate) struct Steps {
    pub gensteps: Buffer<Genstep>,
    /// What is added to every time, in ns.
    pub delay: f64,
    /// Each one's row in its source; empty if no component among them is in doubt.
    pub rows: Vec<u64>,
    pub file: Option<PathBuf>,
}

impl Generation {
    /// Queues the generation of its photons, on the stream that it was made for.
    pub fn enqueue<R: Real>(
        &self,
        setup: &Setup<R>,
        seed: u64,
        photons: ViewMut<'_, StoredPhoton<R>>,
    ) -> Result<(), PhotonError> {
        let stream = self.spans.device();
        let slots = PhotonSlots { photons, spans: self.spans.view(), seed };
        match &self.input {
            Input::Photons(staged, times) => {
                // A copy runs beside the other stream's kernel; reading across the bus would not.
                let mut rows = stream.buffer(staged.len())?;
                rows.enqueue_write(staged)?;
                let kernel = GenerateFromInput { rows: rows.view(), times: times.view(), slots };
                stream.enqueue(&kernel, self.photons)?;
            }
            Input::Beam(beam) => {
                stream.enqueue(&GenerateFromBeam { beam: *beam, slots }, self.photons)?
            }
            Input::Gensteps(Steps { gensteps, delay, rows, file }) => {
                let (gensteps, tables) = (gensteps.view(), setup.tables());
                let places = enqueue_places(setup, stream, gensteps)?;
                if !rows.is_empty()
                    && let Some(step) = first_ambiguous(setup, gensteps, &places)?
                {
                    let error = PhotonError::Component { genstep: rows[step as usize] };
                    return Err(match file {
                        Some(file) => FileError::caused_by(file, error).into(),
                        None => error,
                    });
                }
                let (places, delay) = (places.view(), *delay);
                let kernel = GenerateFromGensteps { gensteps, places, tables, delay, slots };
                stream.enqueue(&kernel, self.photons)?;
            }
        }
        Ok(())
    }
}

/// Queues finding where the middle of each genstep is.
fn enqueue_places<R: Real>(
    setup: &Setup<R>,
    stream: &Device,
    gensteps: View<'_, Genstep>,
) -> Result<Buffer<Place>, PhotonError> {
    let steps = gensteps.len();
    let (mut middles, mut places) =
        (stream.buffer(steps as usize)?, stream.buffer(steps as usize)?);
    stream.enqueue(&FindMiddles { gensteps, middles: middles.view_mut() }, steps)?;
    setup.enqueue_locate(stream, middles.view(), places.view_mut())?;
    Ok(places)
}

/// Waits for the first genstep that may mean either of two scintillation components.
fn first_ambiguous<R: Real>(
    setup: &Setup<R>,
    gensteps: View<'_, Genstep>,
    places: &Buffer<Place>,
) -> Result<Option<u32>, PhotonError> {
    let (stream, places, tables) = (places.device(), places.view(), setup.tables());
    let mut first = stream.upload(&[NONE])?;
    let kernel = CheckComponents { gensteps, places, tables, ambiguous: first.view_mut() };
    stream.enqueue(&kernel, gensteps.len())?;
    Ok(first.to_vec()?.into_iter().find(|&step| step != NONE))
}

/// The photons of gensteps that are on the setup's device. The host learns only their number.
pub(crate) fn generate_on_device<R: Real>(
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
    let sums = counts.enqueue_prefix_sums()?;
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
    let places = enqueue_places(setup, device, gensteps)?;
    if let Some(step) = first_ambiguous(setup, gensteps, &places)? {
        return Err(PhotonError::Component { genstep: step.into() });
    }
    let mut photons = device.buffer(sums.total()? as usize)?;
    let slots = PhotonSlots { photons: photons.view_mut(), spans: spans.view(), seed };
    let (places, tables) = (places.view(), setup.tables());
    let kernel = GenerateFromGensteps { gensteps, places, tables, delay: 0.0, slots };
    device.enqueue(&kernel, slots.photons.len())?;
    Ok(photons)
}
