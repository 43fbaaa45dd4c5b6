//! Launches the kernels that run a process alone.

use navray_core::algebra::norm;
use navray_core::{Real, View, ViewMut};
use navray_device::{Buffer, DeviceError};
use navray_solids::SurfaceId;

use crate::host::tables::DeviceTables;
use crate::kernel::photon::stored::StoredPhoton;
use crate::kernel::process::alone::kernels::{
    ApplyAlone, DrawAlone, Intersections, LookUpAlone, StateAlone,
};
use crate::kernel::process::alone::{Draw, Intersection, Process, Table};
use crate::kernel::process::surface::BoundaryState;
use crate::kernel::process::weighting::Weighting;

/// Why a process could not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AloneError {
    /// An index is past the end of the model's list.
    #[error("there is no {what} {index}: the model has {count}")]
    NoSuch {
        /// `material` or `surface`.
        what: &'static str,
        /// The index.
        index: u32,
        /// The list's length.
        count: u32,
    },
    /// The intersections do not suit the photons.
    #[error(
        "{found} intersections for {photons} photons: give {steps} for all, or {steps} for each"
    )]
    IntersectionCount {
        /// How many there are.
        found: usize,
        /// How many photons there are.
        photons: u32,
        /// How many one photon needs.
        steps: u32,
    },
    /// The intersection with this index is faulty.
    #[error("intersection {0} needs a unit normal and a finite distance of 0 or more")]
    BadIntersection(usize),
    /// The device failed.
    #[error(transparent)]
    Device(#[from] DeviceError),
}

/// Runs single processes on the device of a set of tables.
#[derive(Clone, Copy)]
pub struct Alone<'a, R: Real> {
    tables: &'a DeviceTables<R>,
    seed: u64,
    weighting: Weighting,
}

impl<'a, R: Real> Alone<'a, R> {
    /// With the random numbers of `seed`, and no weights.
    pub fn new(tables: &'a DeviceTables<R>, seed: u64) -> Self {
        Self { tables, seed, weighting: Weighting::PLAIN }
    }

    /// The same with weights.
    pub fn weighted(self, weighting: Weighting) -> Self {
        Self { weighting, ..self }
    }

    /// `count` independent draws.
    pub fn draw(&self, draw: Draw<R>, count: u32) -> Result<Vec<[R; 4]>, AloneError> {
        if let Draw::Scintillation { material, .. } = draw {
            self.check_material(material)?;
        }
        let (device, tables) = (self.tables.device(), self.tables.view());
        let mut results = device.buffer(count as usize)?;
        let kernel = DrawAlone { tables, draw, seed: self.seed, results: results.view_mut() };
        device.launch(&kernel, count)?;
        Ok(results.to_vec()?)
    }

    /// A table's values at pairs of a wavelength in nm and a cosine.
    pub fn look_up(&self, table: Table, places: &[[R; 2]]) -> Result<Vec<[R; 4]>, AloneError> {
        match table {
            Table::Material(material) => self.check_material(material)?,
            Table::Multifilm(surface) => self.check_surface(surface)?,
        }
        let (device, tables) = (self.tables.device(), self.tables.view());
        let (mut results, places) = (device.buffer(places.len())?, device.upload(places)?);
        let kernel =
            LookUpAlone { tables, table, places: places.view(), results: results.view_mut() };
        device.launch(&kernel, kernel.places.len())?;
        Ok(results.to_vec()?)
    }

    /// What each photon would meet. There is one intersection for all photons, or one for each.
    pub fn states(
        &self,
        photons: View<'_, StoredPhoton<R>>,
        intersections: &[Intersection<R>],
    ) -> Result<Vec<BoundaryState<R>>, AloneError> {
        let (device, tables) = (self.tables.device(), self.tables.view());
        let (intersections, stride) = self.upload(intersections, photons.len(), 1)?;
        let intersections = Intersections { all: intersections.view(), stride };
        let mut states = device.buffer(photons.len() as usize)?;
        let kernel = StateAlone { tables, intersections, photons, states: states.view_mut() };
        device.launch(&kernel, photons.len())?;
        Ok(states.to_vec()?)
    }

    /// Does `process` to each living photon. The intersections that it needs serve all photons, or
    /// else each photon has as many of its own, in a row.
    pub fn apply(
        &self,
        process: Process,
        photons: ViewMut<'_, StoredPhoton<R>>,
        intersections: &[Intersection<R>],
    ) -> Result<(), AloneError> {
        let (intersections, stride) = self.upload(intersections, photons.len(), process.steps())?;
        let intersections = Intersections { all: intersections.view(), stride };
        let (tables, Self { seed, weighting, .. }) = (self.tables.view(), *self);
        let kernel = ApplyAlone { tables, intersections, process, weighting, seed, photons };
        Ok(self.tables.device().launch(&kernel, photons.len())?)
    }

    /// The checked intersections on the device, and their stride.
    fn upload(
        &self,
        intersections: &[Intersection<R>],
        photons: u32,
        steps: u32,
    ) -> Result<(Buffer<Intersection<R>>, u32), AloneError> {
        let stride = match intersections.len() {
            found if found == steps as usize => 0,
            found if found == steps as usize * photons as usize => steps,
            found => return Err(AloneError::IntersectionCount { found, photons, steps }),
        };
        for (place, at) in intersections.iter().enumerate() {
            let is_unit = (norm(at.normal) - R::ONE).abs() < R::of(1e-5);
            if !(is_unit && at.distance >= R::ZERO && at.distance.is_finite()) {
                return Err(AloneError::BadIntersection(place));
            }
            self.check_material(at.outer.0.max(at.inner.0))?;
            if at.surface != SurfaceId::NONE {
                self.check_surface(at.surface.0)?;
            }
        }
        Ok((self.tables.device().upload(intersections)?, stride))
    }

    fn check_material(&self, index: u32) -> Result<(), AloneError> {
        check("material", index, self.tables.view().material_count())
    }

    fn check_surface(&self, index: u32) -> Result<(), AloneError> {
        check("surface", index, self.tables.surface_count() as u32)
    }
}

fn check(what: &'static str, index: u32, count: u32) -> Result<(), AloneError> {
    if index < count { Ok(()) } else { Err(AloneError::NoSuch { what, index, count }) }
}
