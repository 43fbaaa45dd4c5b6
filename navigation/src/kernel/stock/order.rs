//! Puts tracks of like direction on neighbouring threads.
//!
//! They then meet the same volumes and surfaces: a warp stays in step and shares its loads, and a
//! CPU predicts its branches. This is a counting sort into cells of theta and phi. The order depends
//! on the threads' timing, but no result does, since each track writes to its own place.

use navray_core::algebra::perp_squared;
use navray_core::{DeviceCopy, Kernel, Real, View, ViewMut};
use navray_geometry::flat::pseudo_angle;

use super::Start;

navray_device::kernels! {
    count_directions<R> = Count<'_, R>;
    claim_places = Claim<'_>;
    take_places = Take<'_>;
}

/// The cells whose places one thread claims, and which therefore stay together.
pub const RUN: u32 = 32;

/// Finds each track's cell, and counts the tracks in each.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Count<'a, R: Real> {
    pub starts: View<'a, Start<R>>,
    pub cells: ViewMut<'a, u32>,
    pub counts: ViewMut<'a, u32>,
    /// Of theta, in each half of the sphere.
    pub bands: u32,
    /// Of phi, in each band.
    pub sectors: u32,
}

impl<R: Real> Kernel for Count<'_, R> {
    #[inline(always)]
    fn run(&self, track: u32) {
        let heading = self.starts.at(track).heading();
        // Any measures that rise steadily with the angles will do.
        let across = perp_squared(heading).moderate_sqrt();
        let rise = across * (across + heading.z.abs()).moderate_recip();
        let band = bin(rise, self.bands);
        let sector = bin(pseudo_angle(heading).mul_add(R::of(0.25), R::of(0.25)), self.sectors);
        // Forward tracks are the longest, so they go first.
        let cell = (2 * band + u32::from(heading.z < R::ZERO)) * self.sectors + sector;
        self.cells.set(track, cell);
        self.counts.fetch_add(cell, 1);
    }
}

/// Which of `bins` equal parts of the unit interval is nearest to `share`; the first for NaN.
#[inline(always)]
fn bin<R: Real>(share: R, bins: u32) -> u32 {
    (share * R::of_i32(bins as i32)).to_i32().max(0).min(bins as i32 - 1) as u32
}

/// Replaces each cell's count by its first place. Runs take their places as they come, which is
/// nearly in order, and spares a scan its further launches.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Claim<'a> {
    /// After the cells' comes the number of places that are claimed.
    pub counts: ViewMut<'a, u32>,
}

impl Kernel for Claim<'_> {
    const BLOCK_THREADS: u32 = 32;

    #[inline(always)]
    fn run(&self, run: u32) {
        let cells = self.counts.slice(run * RUN..(run + 1) * RUN);
        let mut counts = [0; RUN as usize];
        for cell in 0..RUN {
            counts[cell as usize] = cells.at(cell);
        }
        let mut place = self.counts.fetch_add(self.counts.len() - 1, counts.iter().sum());
        for cell in 0..RUN {
            cells.set(cell, place);
            place += counts[cell as usize];
        }
    }
}

/// Puts each track in its cell's next place.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Take<'a> {
    pub cells: View<'a, u32>,
    pub places: ViewMut<'a, u32>,
    pub order: ViewMut<'a, u32>,
}

impl Kernel for Take<'_> {
    #[inline(always)]
    fn run(&self, track: u32) {
        self.order.set(self.places.fetch_add(self.cells.at(track), 1), track);
    }
}
