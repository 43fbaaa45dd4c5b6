//! Moves the last few photons of a batch on the host.
//!
//! A GPU's thread is some forty times slower than a CPU's, and both give the same bits. So a few
//! photons that live for 100,000 steps need not keep a whole GPU waiting.

use navray_core::Real;

use super::photons::Photons;
use crate::host::error::PhotonError;
use crate::host::setup::Setup;
use crate::kernel::batch::kernels::{Gather, Scatter};
use crate::kernel::batch::selection::Filter;
use crate::kernel::transport::TransportSettings;
use crate::kernel::transport::records::Records;

/// A host thread takes this many photons through a step in the time that a GPU takes one.
const PHOTONS_PER_THREAD: u64 = 40;
/// A larger geometry takes too long to copy to the host.
const MOST_BYTES: usize = 1 << 28;

impl<R: Real> Setup<R> {
    /// Whether so few photons are quicker on the host. A CPU then shares them evenly among its threads.
    pub(crate) fn are_stragglers(&self, photons: u64) -> bool {
        photons <= PHOTONS_PER_THREAD * self.device().host().count() as u64
            && self.geometry().bytes() <= MOST_BYTES
    }
}

impl<R: Real> Photons<R> {
    /// Moves those that are under way, with no records.
    pub(crate) fn move_stragglers(
        &mut self,
        setup: &Setup<R>,
        settings: &TransportSettings,
    ) -> Result<(), PhotonError> {
        let (stream, len) = (self.device().clone(), self.len() as u32);
        let selection = self.enqueue_selection(Filter::Alive)?;
        let (mut picked, selection) = (stream.buffer(selection.count()?)?, selection.view());
        stream
            .enqueue(&Gather { photons: self.view(), selection, picked: picked.view_mut() }, len)?;

        let setup = setup.on_host()?;
        let mut moving = setup.device().upload(&picked.to_vec()?)?;
        setup.enqueue_transport(setup.device(), moving.view_mut(), settings, Records::NOTHING)?;

        picked.write(&moving.to_vec()?)?;
        let kernel = Scatter { picked: picked.view(), selection, photons: self.view_mut() };
        Ok(stream.enqueue(&kernel, len)?)
    }
}
