//! The events of all samples on the device, with the parts that a caller may replace.

use std::ops::Range;

use navray_core::warp::LANES;
use navray_core::{DeviceCopy, Pod, Real, View};
use navray_device::{Buffer, Device, HostBuffer};

use crate::host::error::SplineError;
use crate::host::layout::Part;
use crate::host::set::SplineSet;
use crate::kernel::compare::Observation;
use crate::kernel::fill::{Events, NO_BIN};
use crate::kernel::reorder::{ReplaceBins, ReplaceWeights};
use crate::kernel::statistic::Statistic;

/// Simulated events, and the data that their histogram is compared with.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sample<'a, R> {
    /// The events' splines.
    pub splines: &'a SplineSet<R>,
    /// Each event's bin, or [`NO_BIN`].
    pub bins: &'a [u32],
    /// The count in each bin.
    pub data: &'a [f64],
    /// Each event's weight before its splines; all 1 if there are none.
    pub weights: Option<&'a [R]>,
    /// How each bin is judged.
    pub statistic: Statistic,
}

impl<'a, R> Sample<'a, R> {
    /// A sample of unweighted events, under the Poisson statistic.
    pub fn new(splines: &'a SplineSet<R>, bins: &'a [u32], data: &'a [f64]) -> Self {
        Self { splines, bins, data, weights: None, statistic: Statistic::default() }
    }

    /// The same with a weight for each event.
    #[must_use]
    pub fn with_weights(self, weights: &'a [R]) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// The same under another statistic.
    #[must_use]
    pub fn with_statistic(self, statistic: Statistic) -> Self {
        Self { statistic, ..self }
    }
}

/// One sample's share of the arrays.
#[derive(Clone)]
pub struct Extent {
    places: Range<u32>,
    pub bins: Range<usize>,
    statistic: Statistic,
}

pub struct Samples<R> {
    device: Device,
    pub extents: Vec<Extent>,
    /// The event at each place of the tiles, numbered within its sample.
    order: Buffer<u32>,
    bins: Buffer<u32>,
    weights: Buffer<R>,
    pub observations: Buffer<Observation>,
    /// The first event that a replacement refused, or [`NO_FAULT`].
    fault: Buffer<u32>,
    fault_on_host: HostBuffer<u32>,
}

const NO_FAULT: u32 = u32::MAX;

impl<R: Real> Samples<R> {
    pub fn new(
        device: &Device,
        samples: &[Sample<'_, R>],
        parts: &[Part<'_, R>],
    ) -> Result<Self, SplineError> {
        let (mut extents, mut order, mut bin_count) = (Vec::new(), Vec::new(), 0);
        for (sample, part) in samples.iter().zip(parts) {
            let places = order.len() as u32..(order.len() + part.order.len()) as u32;
            let bins = bin_count..bin_count + sample.data.len();
            order.extend(&part.order);
            bin_count = bins.end;
            extents.push(Extent { places, bins, statistic: sample.statistic });
        }
        let padded = order.len().next_multiple_of(LANES as usize);
        let mut all = Self {
            device: device.clone(),
            extents,
            order: device.upload(&order)?,
            bins: device.upload(&vec![NO_BIN; padded])?,
            weights: device.upload(&vec![R::ONE; padded])?,
            observations: device.buffer(bin_count)?,
            fault: device.upload(&[NO_FAULT])?,
            fault_on_host: device.host_buffer(1)?,
        };
        for (number, sample) in samples.iter().enumerate() {
            all.set_data(number, sample.data)?;
            all.set_bins(number, View::new(sample.bins))?;
            if let Some(weights) = sample.weights {
                all.set_weights(number, View::new(weights))?;
            }
        }
        Ok(all)
    }

    pub fn events(&self) -> Events<'_, R> {
        Events { bins: self.bins.view(), weights: self.weights.view() }
    }

    fn extent(&self, sample: usize) -> Result<Extent, SplineError> {
        SplineError::check_index("sample", sample, self.extents.len())?;
        Ok(self.extents[sample].clone())
    }

    pub fn set_data(&mut self, sample: usize, data: &[f64]) -> Result<(), SplineError> {
        let Extent { bins, statistic, .. } = self.extent(sample)?;
        SplineError::check_length("counts", data.len(), bins.len())?;
        if let Some(bin) = data.iter().position(|count| !(count.is_finite() && *count >= 0.0)) {
            return Err(SplineError::BadData { sample, bin, value: data[bin] });
        }
        let observations: Vec<_> =
            data.iter().map(|&data| Observation { data, statistic: statistic as u64 }).collect();
        Ok(self.observations.write_at(bins.start, &observations)?)
    }

    pub fn set_weights(&mut self, sample: usize, source: View<'_, R>) -> Result<(), SplineError> {
        let Extent { places, .. } = self.extent(sample)?;
        SplineError::check_length("weights", source.len() as usize, places.len())?;
        let copy = self.copy_if_foreign(source)?;
        let replace = ReplaceWeights {
            order: self.order.view().slice(places.clone()),
            source: copy.as_ref().map_or(source, Buffer::view),
            weights: self.weights.view_mut().slice(places),
            fault: self.fault.view_mut(),
        };
        self.device.enqueue(&replace, source.len())?;
        self.take_fault()?.map_or(Ok(()), |event| Err(SplineError::BadWeight { sample, event }))
    }

    pub fn set_bins(&mut self, sample: usize, source: View<'_, u32>) -> Result<(), SplineError> {
        let Extent { places, bins, .. } = self.extent(sample)?;
        SplineError::check_length("bin indices", source.len() as usize, places.len())?;
        let copy = self.copy_if_foreign(source)?;
        let replace = ReplaceBins {
            order: self.order.view().slice(places.clone()),
            source: copy.as_ref().map_or(source, Buffer::view),
            bins: self.bins.view_mut().slice(places),
            fault: self.fault.view_mut(),
            first_bin: bins.start as u32,
            bin_count: bins.len() as u32,
        };
        self.device.enqueue(&replace, source.len())?;
        let refuse = |event| Err(SplineError::BadBin { sample, event, bins: bins.len() });
        self.take_fault()?.map_or(Ok(()), refuse)
    }

    /// A copy on the device of host memory that it cannot read.
    fn copy_if_foreign<T: Pod>(&self, view: View<'_, T>) -> Result<Option<Buffer<T>>, SplineError> {
        let foreign = view.as_slice().filter(|_| !view.lives_in(self.device.space()));
        Ok(foreign.map(|values| self.device.upload(values)).transpose()?)
    }

    /// Waits for a replacement, after which the caller is free to change its source.
    fn take_fault(&mut self) -> Result<Option<u32>, SplineError> {
        self.fault.enqueue_read(&mut self.fault_on_host)?;
        let event = self.fault_on_host.read()?[0];
        if event == NO_FAULT {
            return Ok(None);
        }
        self.fault.write(&[NO_FAULT])?;
        Ok(Some(event))
    }
}
