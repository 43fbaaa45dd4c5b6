//! The memory and the launches that only the gradient needs.

use navray_core::warp::LANES;
use navray_core::{JaggedView, Real};
use navray_device::{Buffer, Device, DeviceError, HostBuffer};

use crate::host::layout::Groups;
use crate::kernel::fill::Events;
use crate::kernel::gradient::{Collect, Differentiate};
use crate::kernel::locate::Points;
use crate::kernel::statistic::Prediction;
use crate::kernel::tiles::Tiles;

pub struct Derivatives<R> {
    device: Device,
    /// The total weight at each place of the tiles.
    pub totals: Buffer<R>,
    /// For each bin.
    pub slopes: Buffer<Prediction>,
    /// For each entry.
    terms: Buffer<R>,
    group_offsets: Buffer<u32>,
    group_entries: Buffer<u32>,
    group_parameters: Vec<u32>,
    subtotals: HostBuffer<f64>,
}

impl<R: Real> Derivatives<R> {
    pub fn new(
        device: &Device,
        groups: Groups,
        tiles: u32,
        bins: usize,
    ) -> Result<Self, DeviceError> {
        Ok(Self {
            device: device.clone(),
            totals: device.buffer((tiles * LANES) as usize)?,
            slopes: device.buffer(bins)?,
            terms: device.buffer(groups.entries.items().len())?,
            group_offsets: device.upload(groups.entries.offsets())?,
            group_entries: device.upload(groups.entries.items())?,
            subtotals: device.host_buffer(groups.parameters.len())?,
            group_parameters: groups.parameters,
        })
    }

    /// Queues the second pass, after a first that fills `totals` and `slopes`.
    pub fn enqueue(
        &mut self,
        tiles: Tiles<'_, R>,
        points: Points<'_, R>,
        events: Events<'_, R>,
    ) -> Result<(), DeviceError> {
        let (totals, slopes, terms) =
            (self.totals.view(), self.slopes.view(), self.terms.view_mut());
        let differentiate = Differentiate { tiles, points, events, totals, slopes, terms };
        self.device.enqueue(&differentiate, totals.len())?;
        let groups =
            JaggedView { offsets: self.group_offsets.view(), items: self.group_entries.view() };
        let collect =
            Collect { groups, terms: self.terms.view(), subtotals: self.subtotals.view_mut() };
        self.device.enqueue(&collect, groups.rows() * LANES)
    }

    /// Waits for the second pass, and adds its result to `gradient`.
    pub fn add_to(&self, gradient: &mut [f64]) -> Result<(), DeviceError> {
        for (subtotal, &parameter) in self.subtotals.read()?.iter().zip(&self.group_parameters) {
            gradient[parameter as usize] += subtotal;
        }
        Ok(())
    }
}
