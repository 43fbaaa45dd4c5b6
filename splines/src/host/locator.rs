//! Takes parameter vectors to the device, and finds their segments there.

use std::ops::Range;

use navray_core::{Jagged, Kernel, Pod, Real, View, ViewMut, Zeroable};
use navray_device::{Buffer, Device, DeviceError, HostBuffer};

use crate::host::error::SplineError;
use crate::host::layout::Layout;
use crate::kernel::batch::BATCH;
use crate::kernel::locate::{Locate, MOST_CARRIED, Point, Points};
use crate::kernel::tiles::Series;

/// The most elements that working memory should have when it is repeated for each vector.
const MOST_ELEMENTS: usize = 1 << 26;

/// Works through any number of vectors in passes of at most [`BATCH`].
pub struct Locator<R> {
    device: Device,
    /// As \[pass\]\[parameter\]\[vector\]. The device reads them where they are.
    values: HostBuffer<f64>,
    points: Buffer<Point<R>>,
    shortcut: Option<Shortcut>,
    /// What the shortcut found, if it was taken for the staged vector.
    carried: Option<[Point<R>; MOST_CARRIED]>,
    /// The vectors in a full pass.
    width: usize,
}

/// For one vector and few series, the host finds the segments in less time than a launch takes.
struct Shortcut {
    series: Vec<Series>,
    origins: Jagged<f64>,
}

/// Makes a host buffer at least this long. A new one is all 0.
pub fn reserve<T: Pod>(
    buffer: &mut HostBuffer<T>,
    len: usize,
    device: &Device,
) -> Result<(), DeviceError> {
    if buffer.len() < len {
        // A step that was started and not awaited may still be using the old one.
        device.wait()?;
        *buffer = device.host_buffer(len)?;
        buffer.edit()?.fill(T::zeroed());
    }
    Ok(())
}

impl<R: Real> Locator<R> {
    /// The caller has `working` elements of memory and `indices` of a launch for each vector.
    pub fn new(
        device: &Device,
        layout: &Layout<R>,
        working: usize,
        indices: usize,
    ) -> Result<Self, DeviceError> {
        let series = layout.series.len();
        let width =
            (MOST_ELEMENTS / series.max(working).max(1)).min(u32::MAX as usize / indices.max(1));
        let width = width.clamp(1, BATCH as usize);
        let shortcut = match series <= MOST_CARRIED {
            true => Some(Shortcut {
                series: layout.series.to_vec()?,
                origins: layout.origins_on_host()?,
            }),
            false => None,
        };
        Ok(Self {
            device: device.clone(),
            values: device.host_buffer(0)?,
            points: device.buffer(series * width)?,
            shortcut,
            carried: None,
            width,
        })
    }

    /// Checks and keeps the vectors in `values`, and returns how many there are.
    pub fn stage(&mut self, values: &[f64], names: &[String]) -> Result<usize, SplineError> {
        let parameters = names.len();
        if parameters == 0 {
            return Err(SplineError::NoParameters);
        }
        if !values.len().is_multiple_of(parameters) {
            return Err(SplineError::NotVectors { found: values.len(), parameters });
        }
        if let Some(bad) = values.iter().position(|value| !value.is_finite()) {
            let (vector, parameter) = (bad / parameters, names[bad % parameters].clone());
            return Err(SplineError::BadValue { vector, parameter, value: values[bad] });
        }
        self.carried = None;
        if let Some(Shortcut { series, origins }) =
            self.shortcut.as_ref().filter(|_| values.len() == parameters)
        {
            let points = ViewMut::new(self.carried.insert([Point::zeroed(); MOST_CARRIED]));
            let (series, origins, values) = (View::new(series), origins.view(), View::new(values));
            Locate { series, origins, values, points, vectors: 1 }.run_range(0..series.len());
            return Ok(1);
        }
        reserve(&mut self.values, values.len(), &self.device)?;
        let pass_len = self.width * parameters;
        for (source, target) in
            values.chunks(pass_len).zip(self.values.edit()?.chunks_mut(pass_len))
        {
            let vectors = source.len() / parameters;
            for (vector, values) in source.chunks(parameters).enumerate() {
                for (parameter, &value) in values.iter().enumerate() {
                    target[parameter * vectors + vector] = value;
                }
            }
        }
        Ok(values.len() / parameters)
    }

    /// The vectors of each pass.
    pub fn passes(&self, vectors: usize) -> impl Iterator<Item = Range<u32>> + use<R> {
        let (width, vectors) = (self.width, vectors as u32);
        (0..vectors)
            .step_by(width)
            .map(move |first| first..vectors.min(first.saturating_add(width as u32)))
    }

    /// Queues the search for the segments of one pass.
    pub fn enqueue(
        &mut self,
        layout: &Layout<R>,
        pass: &Range<u32>,
    ) -> Result<Points<'_, R>, DeviceError> {
        if let Some(carried) = self.carried {
            return Ok(Points { all: View::EMPTY, vectors: 1, carried });
        }
        let (vectors, parameters) = (pass.len() as u32, layout.parameters.len() as u32);
        let locate = Locate {
            series: layout.series.view(),
            origins: layout.origins(),
            values: self.values.view().slice(pass.start * parameters..pass.end * parameters),
            points: self.points.view_mut(),
            vectors,
        };
        self.device.enqueue(&locate, layout.series.len() as u32 * vectors)?;
        Ok(Points { all: self.points.view(), vectors, carried: [Point::zeroed(); MOST_CARRIED] })
    }
}
