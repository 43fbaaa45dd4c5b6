//! Runs one photon of a source again, point by point.

use navray_core::Real;

use super::Simulation;
use crate::{Photon, PhotonError, Photons, Source, TransportSettings};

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
        let mut points: Vec<Point<R>> = Vec::new();
        loop {
            let photon = only.to_vec()?[0].restore(transport.seed);
            let volume = if points.is_empty() { self.locate(&photon)? } else { photon.volume() };
            let volume = setup.geometry().volume_name(volume).map(String::from);
            points.push(Point { photon, volume });
            if !photon.is_alive() || photon.interactions() >= transport.max_interactions {
                return Ok(points);
            }
            let max_interactions = photon.interactions() + 1;
            only.propagate(setup, &TransportSettings { max_interactions, ..transport })?;
        }
    }

    fn locate(&self, photon: &Photon<R>) -> Result<u32, PhotonError> {
        let device = self.setup.device();
        let (point, mut place) = (device.upload(&[photon.position().into()])?, device.buffer(1)?);
        self.setup.enqueue_locate(device, point.view(), place.view_mut())?;
        Ok(place.to_vec()?[0].volume)
    }
}
