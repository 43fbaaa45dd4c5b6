//! Runs one photon of a source again, point by point.

use navray_core::Real;

use super::Simulation;
use crate::host::batch::photons::Photons;
use crate::host::error::PhotonError;
use crate::host::source::supply::Source;
use crate::kernel::photon::state::Photon;
use crate::kernel::transport::TransportSettings;
use crate::kernel::transport::records::Records;

/// A photon just after it got one of its flags.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Point<R: Real> {
    /// Its whole state.
    pub photon: Photon<R>,
    /// The name of the volume that it goes on in or ends in, if it is in one.
    pub volume: Option<String>,
}

impl<R: Real> Simulation<'_, R> {
    /// Every point of the photon in this row of `source`, birth first, just as in a whole run.
    pub fn replay(&self, source: Source<'_>, row: u64) -> Result<Vec<Point<R>>, PhotonError> {
        let (setup, transport) = (self.setup, self.settings.transport);
        if !source.rows().contains(&row) {
            return Err(PhotonError::NoSuchPhoton { row, rows: source.rows() });
        }
        let mut only = Photons::new(setup, source.only(row..row + 1), transport.seed)?;
        // Only a run with no pauses finds that a photon is trapped.
        let mut whole = only.slice(0..1)?;
        whole.propagate(setup, &transport)?;
        let last = whole.to_vec()?[0].restore(transport.seed);
        let mut points: Vec<Point<R>> = Vec::new();
        loop {
            let photon = only.to_vec()?[0].restore(transport.seed);
            let volume = if points.is_empty() { self.locate(&photon)? } else { photon.volume() };
            let volume = setup.geometry().volume_name(volume).map(String::from);
            if !photon.is_alive() || photon.interactions() >= last.interactions() {
                points.push(Point { photon: last, volume });
                return Ok(points);
            }
            points.push(Point { photon, volume });
            let max_interactions = photon.interactions() + 1;
            let settings = TransportSettings { max_interactions, ..transport };
            setup.enqueue_transport(
                setup.device(),
                only.view_mut(),
                &settings,
                Records::NOTHING,
            )?;
        }
    }

    fn locate(&self, photon: &Photon<R>) -> Result<u32, PhotonError> {
        let device = self.setup.device();
        let (point, mut place) = (device.upload(&[photon.position().into()])?, device.buffer(1)?);
        self.setup.enqueue_locate(device, point.view(), place.view_mut())?;
        Ok(place.to_vec()?[0].volume)
    }
}
