//! The kernels that run a process alone.

use navray_core::algebra::Vector3;
use navray_core::{DeviceCopy, Kernel, Random, Real, View, ViewMut};

use super::{Draw, Intersection, Process, Table};
use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::stored::StoredPhoton;
use crate::kernel::process::actor::OpticalProcesses;
use crate::kernel::process::directions::{isotropic, lambertian};
use crate::kernel::process::facet::{facet_of_polish, facet_of_sigma_alpha};
use crate::kernel::process::surface::BoundaryState;
use crate::kernel::process::wave::Wave;
use crate::kernel::process::weighting::Weighting;
use crate::kernel::tables::Tables;

kernels! {
    draw_alone<R> = DrawAlone<'_, R>;
    look_up_alone<R> = LookUpAlone<'_, R>;
    state_alone<R> = StateAlone<'_, R>;
    apply_alone<R> = ApplyAlone<'_, R>;
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct DrawAlone<'a, R: Real> {
    pub tables: Tables<'a, R>,
    pub draw: Draw<R>,
    pub seed: u64,
    pub results: ViewMut<'a, [R; 4]>,
}

#[inline(always)]
fn padded<R: Real>(vector: Vector3<R>) -> [R; 4] {
    [vector.x, vector.y, vector.z, R::ZERO]
}

impl<R: Real> Kernel for DrawAlone<'_, R> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let blocks = if let Draw::Sequences { blocks } = self.draw { blocks.max(1) } else { 1 };
        let mut random =
            Random::new(self.seed, 0, (index / blocks).into()).at_block(index % blocks);
        let u = random.uniform_four::<R>();
        let result = match self.draw {
            Draw::Sequences { .. } => u,
            Draw::Gaussian { mean, sigma } => {
                let [a, b] = random.normal_pair::<R>();
                [a.mul_add(sigma, mean), b.mul_add(sigma, mean), R::ZERO, R::ZERO]
            }
            Draw::Scintillation { material, component } => {
                let wavelength = self.tables.scintillation_wavelength(material, component, u[0]);
                [wavelength, R::ZERO, R::ZERO, R::ZERO]
            }
            Draw::Isotropic => padded(isotropic([u[0], u[1]])),
            Draw::Lambertian(axis) => padded(lambertian(axis, [u[0], u[1]])),
            Draw::FacetOfSigmaAlpha { normal, direction, sigma_alpha } => {
                padded(facet_of_sigma_alpha(normal, direction, sigma_alpha, &mut random))
            }
            Draw::FacetOfPolish { normal, direction, polish } => {
                padded(facet_of_polish(normal, direction, polish, &mut random))
            }
        };
        self.results.set(index, result);
    }
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct LookUpAlone<'a, R: Real> {
    pub tables: Tables<'a, R>,
    pub table: Table,
    pub places: View<'a, [R; 2]>,
    pub results: ViewMut<'a, [R; 4]>,
}

impl<R: Real> Kernel for LookUpAlone<'_, R> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let [wavelength, cosine] = self.places.at(index);
        let result = match self.table {
            Table::Material(material) => {
                let bulk = self.tables.bulk(material, wavelength);
                let index = self.tables.refractive_index(material, wavelength);
                [index, bulk.absorption_length, bulk.scattering_length, R::ONE / bulk.slowness]
            }
            Table::Multifilm(surface) => self.tables.multifilm(surface, wavelength, cosine),
        };
        self.results.set(index, result);
    }
}

/// The intersections of a batch: the same for all photons, or a run for each.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Intersections<'a, R: Real> {
    pub all: View<'a, Intersection<R>>,
    /// From one photon's first to the next one's.
    pub stride: u32,
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct StateAlone<'a, R: Real> {
    pub tables: Tables<'a, R>,
    pub intersections: Intersections<'a, R>,
    pub photons: View<'a, StoredPhoton<R>>,
    pub states: ViewMut<'a, BoundaryState<R>>,
}

impl<R: Real> Kernel for StateAlone<'_, R> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let photon = self.photons.at(index).restore(0);
        let intersection = self.intersections.all.at(index * self.intersections.stride);
        let processes = OpticalProcesses::<R, true>::new(self.tables, Weighting::PLAIN);
        self.states
            .set(index, processes.state_at(&photon, &intersection.met_along(photon.direction)));
    }
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct ApplyAlone<'a, R: Real> {
    pub tables: Tables<'a, R>,
    pub intersections: Intersections<'a, R>,
    pub process: Process,
    pub weighting: Weighting,
    pub seed: u64,
    pub photons: ViewMut<'a, StoredPhoton<R>>,
}

impl Process {
    /// The intersections that a photon needs.
    #[inline(always)]
    pub(crate) fn steps(self) -> u32 {
        if let Self::Propagate { steps } = self { steps } else { 1 }
    }
}

impl<R: Real> Kernel for ApplyAlone<'_, R> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let mut photon = self.photons.at(index).restore(self.seed);
        let processes = OpticalProcesses::<R, true>::new(self.tables, self.weighting);
        for step in 0..self.process.steps() {
            if !photon.is_alive() {
                break;
            }
            let intersection = self.intersections.all.at(index * self.intersections.stride + step);
            let (wave, boundary) = (photon.wave(), intersection.met_along(photon.direction));
            let [a, b, c, d] = photon.random.uniform_four::<R>();
            let (wave, flag) = match self.process {
                Process::Hemisphere(polarised) => {
                    photon.turn(Wave::hemisphere(intersection.normal, polarised, [a, b]));
                    continue;
                }
                Process::Rayleigh => {
                    (wave.rayleigh([a, b, c, d, photon.random.uniform_four()[0]]), Flag::Scattered)
                }
                Process::Mie(g) => (wave.mie(R::of(g), [a, b, c]), Flag::Scattered),
                Process::DiffuseReflection => {
                    (wave.diffused(boundary.normal, [a, b]), Flag::DiffuseReflection)
                }
                Process::SpecularReflection => {
                    (wave.mirrored(boundary.normal), Flag::SpecularReflection)
                }
                Process::ToBoundary | Process::AtBoundary | Process::Propagate { .. } => {
                    let (material, distance) = (boundary.near.material, intersection.distance);
                    let reached = matches!(self.process, Process::AtBoundary)
                        || processes.to_boundary(&mut photon, material, distance);
                    if reached && !matches!(self.process, Process::ToBoundary) {
                        processes.at_boundary(&mut photon, &boundary, [a, b, c]);
                    }
                    continue;
                }
            };
            photon.turn(wave);
            photon.mark(flag);
        }
        self.photons.set(index, photon.store());
    }
}
