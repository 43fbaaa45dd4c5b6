//! Photons that start uniformly within voxels.

use core::marker::PhantomData;

use navray_core::algebra::Vector3;
use navray_core::{DeviceCopy, Kernel, Random, Real, View, ViewMut};
use navray_navigation::Status;
use navray_optics::navigator::Navigable;
use navray_optics::process::Wave;
use navray_optics::{Flag, NONE, Photon, StoredPhoton, Tables};
use navray_solids::mesh::AssemblyView;
use navray_solids::tree::WorldView;

kernels! {
    find_points_in_world<R> = FindPoints<'_, R, WorldView<'_, R>>;
    find_points_in_scene<R> = FindPoints<'_, R, AssemblyView<'_>>;
    generate_in_voxels<R> = Generate<'_, R>;
}

/// A box that is cut into equal voxels. They are numbered with x running fastest, and then y.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub struct Grid {
    pub(crate) ends: [[f64; 2]; 3],
    pub(crate) voxels: [u32; 3],
}

impl Grid {
    /// A voxel's place along each axis.
    #[inline(always)]
    pub fn indices(&self, voxel: u32) -> [u32; 3] {
        let [nx, ny, _] = self.voxels;
        [voxel % nx, voxel / nx % ny, voxel / nx / ny]
    }

    /// The point at these shares of a voxel's sides.
    #[inline(always)]
    pub fn point(&self, voxel: u32, shares: [f64; 3]) -> [f64; 3] {
        let (indices, mut point) = (self.indices(voxel), [0.0; 3]);
        for axis in 0..3 {
            let [low, high] = self.ends[axis];
            let share = (f64::from(indices[axis]) + shares[axis]) / f64::from(self.voxels[axis]);
            point[axis] = low + (high - low) * share;
        }
        point
    }

    #[inline(always)]
    fn draw(&self, random: &mut Random) -> [f64; 3] {
        let [x, y, z, _] = random.uniform_four();
        self.point(random.event(), [x, y, z])
    }
}

/// The photons of one launch: as many from each voxel, one voxel after another.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Slots<'a> {
    pub grid: Grid,
    pub voxels: View<'a, u32>,
    pub per_voxel: u32,
    /// How many photons of each voxel have come before.
    pub first_item: u64,
    /// That of the points.
    pub seed: u64,
}

impl Slots<'_> {
    /// A photon's stream has its voxel for an event.
    #[inline(always)]
    fn random(&self, seed: u64, slot: u32) -> Random {
        let item = self.first_item + u64::from(slot % self.per_voxel);
        Random::new(seed, self.voxels.at(slot / self.per_voxel), item)
    }
}

/// Draws points of each slot's voxel until one is in a chosen volume. One output is empty.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct FindPoints<'a, R: Real, G: Navigable<R>> {
    pub geometry: G,
    /// A bit for each volume.
    pub chosen: View<'a, u32>,
    /// What a point that is found nowhere counts as: a scene's outer material, or [`NONE`].
    pub outer: u32,
    pub slots: Slots<'a>,
    pub tries: u32,
    /// For each slot; NaN if none was found.
    pub points: ViewMut<'a, [f64; 3]>,
    /// For each voxel; set to 1 if any was found.
    pub found: ViewMut<'a, u32>,
    pub precision: PhantomData<R>,
}

impl<R: Real, G: Navigable<R>> Kernel for FindPoints<'_, R, G> {
    #[inline(always)]
    fn run(&self, slot: u32) {
        let (is_probe, voxel) = (self.points.is_empty(), slot / self.slots.per_voxel);
        let (mut random, mut kept) = (self.slots.random(self.slots.seed, slot), [f64::NAN; 3]);
        for _ in 0..self.tries {
            if is_probe && self.found.at(voxel) != 0 {
                return;
            }
            let point = self.slots.grid.draw(&mut random);
            let volume = self.geometry.place(point.into()).volume;
            let volume = if volume == NONE { self.outer } else { volume };
            if self.chosen.get(volume / 32).unwrap_or(0) >> (volume % 32) & 1 != 0 {
                kept = point;
                break;
            }
        }
        if !is_probe {
            self.points.set(slot, kept);
        } else if !kept[0].is_nan() {
            self.found.set(voxel, 1);
        }
    }
}

/// The wavelengths of a map's photons.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Colours<'a> {
    /// The scintillator whose spectrum they have, or [`NONE`].
    pub material: u32,
    /// The share of its first component, and that of its first two.
    pub shares: [f64; 2],
    /// Without one: a rising share of the photons, the wavelength there, and the density.
    pub points: View<'a, [f64; 3]>,
}

impl Colours<'_> {
    #[inline(always)]
    fn draw<R: Real>(&self, tables: Tables<'_, R>, [u, v]: [f64; 2]) -> R {
        if self.material != NONE {
            let component = u32::from(v >= self.shares[0]) + u32::from(v >= self.shares[1]);
            return tables.scintillation_wavelength(self.material, component, R::of(u));
        }
        let (mut low, mut high) = (0, self.points.len() - 1);
        while high - low > 1 {
            let middle = low + (high - low) / 2;
            if self.points.at(middle)[0] <= u { low = middle } else { high = middle }
        }
        let ([first, blue, from], [last, red, to]) = (self.points.at(low), self.points.at(high));
        // The quantile of a linear density, in the form that never cancels.
        let share = (u - first) / (last - first);
        let density = Real::sqrt(from * from + share * (to - from) * (to + from));
        let part = if share > 0.0 { share * (from + to) / (from + density) } else { 0.0 };
        R::of(blue + (red - blue) * part)
    }
}

/// Makes isotropic, unpolarised photons at time 0.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Generate<'a, R: Real> {
    pub slots: Slots<'a>,
    /// Empty if all of each voxel will do.
    pub points: View<'a, [f64; 3]>,
    pub colours: Colours<'a>,
    pub tables: Tables<'a, R>,
    pub seed: u64,
    pub photons: ViewMut<'a, StoredPhoton<R>>,
}

impl<R: Real> Kernel for Generate<'_, R> {
    #[inline(always)]
    fn run(&self, slot: u32) {
        let slots = &self.slots;
        let point = match self.points.get(slot) {
            Some(point) => point,
            None => slots.grid.draw(&mut slots.random(slots.seed, slot)),
        };
        let mut random = slots.random(self.seed, slot);
        let [polar, azimuth, turns, _] = random.uniform_four::<R>();
        let Wave { direction, polarisation } = Wave::isotropic([polar, azimuth, turns]);
        let wavelength = self.colours.draw(self.tables, random.uniform_pair());
        let position = if point[0].is_nan() { Vector3::zeros() } else { point.into() };
        let mut photon =
            Photon::new(Flag::Torch, position, direction, polarisation, wavelength, random);
        if point[0].is_nan() {
            photon.end(Flag::Missed, Status::OutsideWorld);
        }
        self.photons.set(slot, photon.store());
    }
}
